import json

import pytest

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.workloads.regressions.check import regressions as CHECK
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model import errors
from plugins.module_utils._run.runner import evaluate
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.workload_builders import NEW, daemon_set, node, with_each_field_nulled, workload

OPENSHIFT4 = {"kind": "ClusterVersion", "metadata": {"name": "version"}, "status": {"desired": {"version": "4.16.1"}}}


def inventory(objects, **source):
    return json.loads(json.dumps(run_check(CHECK, MemorySource(objects, **source)).observation))


def compare(before, now, phase="post"):
    observed = Observed(phase, None, {}, now, before, {})
    return evaluate(CHECK, lambda: CHECK.compare(observed))


def web(ready=2, desired=2, namespace="shop"):
    return workload("Deployment", "web", namespace, NEW, {"replicas": desired}, {"readyReplicas": ready})


CASES = {
    "unchanged": ([node("a"), web(), daemon_set()], [node("a"), web(), daemon_set()], None, "pass"),
    "broken before": ([node("a", False), web(0)], [node("a", False), web(0)], None, "pass"),
    "node down": ([node("a")], [node("a", False)], "node_not_ready", "fail"),
    "node left cordoned": ([node("a")], [node("a", unschedulable=True)], "node_cordoned", "warn"),
    "node gone": ([node("a")], [], "node_gone", "fail"),
    "node replaced": ([node("a")], [node("b")], None, "pass"),
    "a worker is no master": ([node("a", master=True)], [node("b")], "node_gone", "fail"),
    "cloud node gone": ([node("a", providerID="aws:///i-1")], [], "node_gone", "warn"),
    "autoscaled away": ([node("a", labels={"karpenter.sh/nodepool": "p"})], [], None, "pass"),
    "workload gone": ([web()], [], "workload_gone", "fail"),
    "add-on gone": ([web(namespace="kube-system")], [], "workload_gone", "warn"),
    "retired by an operator": ([OPENSHIFT4, web(namespace="openshift-x")], [OPENSHIFT4], None, "pass"),
    "fewer ready": ([web()], [web(1)], "workload_unhealthy", "fail"),
    "short before, dead now": ([web(1)], [web(0)], "workload_unhealthy", "fail"),
    "scaling up": ([web()], [web(2, 5)], None, "pass"),
    "scaled down": ([web()], [web(1, 1)], None, "pass"),
    "matches no node now": ([daemon_set()], [daemon_set(nodes=0)], "workload_scaled_to_zero", "warn"),
}


@pytest.mark.parametrize(("before", "now", "code", "status"), CASES.values(), ids=CASES)
def test_changes(before, now, code, status):
    outcome = compare(inventory(before), inventory(now))
    assert (outcome.status, codes(outcome)) == (status, [(code, status)] if code else [])
    assert outcome.examined


def test_nothing_is_compared_before_an_upgrade_or_without_a_baseline():
    assert run_check(CHECK, [web()], phase="pre").status == "skip"
    assert compare(inventory([web()]), inventory([]), "pre").status == "skip"
    assert compare(None, inventory([web()])).status == "skip"
    assert compare(inventory([web()]), None).status == "unknown"


@pytest.mark.parametrize(
    "source",
    [
        {"gaps": dict.fromkeys(("Node", "Deployment"), Coverage("Some.", frozenset(["kube-system"])))},
        {"faults": dict.fromkeys(("Node", "Deployment"), errors.NotCarried("None."))},
        {"faults": dict.fromkeys(("Node", "Deployment"), errors.Unreadable("403"))},
    ],
)
def test_what_a_source_does_not_show_is_not_gone(source):
    outcome = compare(inventory([node("a"), web()]), inventory([], **source))
    assert codes(outcome) == [("not_carried", "unknown")] * 2


def test_a_damaged_inventory_never_raises():
    whole = inventory([node("a"), web()])
    for variant in with_each_field_nulled(whole):
        assert "error" not in (compare(variant, whole).status, compare(whole, variant).status)
