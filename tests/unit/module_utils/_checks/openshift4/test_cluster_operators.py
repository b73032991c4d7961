import math

import pytest

from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.openshift4.cluster_operators import cluster_operators as CHECK
from plugins.module_utils._evidence.source import Coverage
from tests.fixtures.openshift import clusterversion, cond, node, operator
from tests.unit.harness import MemorySource, ago, codes, links, run_check


def check(*objects, cluster=None, **intent):
    return run_check(CHECK, [cluster or clusterversion(), *objects], **intent)


def test_healthy_operators_pass_even_while_progressing():
    outcome = check(operator("dns", cond("Progressing", True, since=ago(minutes=9))), operator("etcd"), target="4.15")
    assert (outcome.status, outcome.examined) == ("pass", 2)


@pytest.mark.parametrize(
    ("kind", "status", "minutes", "expected"),
    [
        ("Available", False, 19, ("unavailable", "warn")),
        ("Available", False, 21, ("unavailable", "fail")),
        ("Available", "Unknown", 21, ("unavailable", "fail")),
        ("Degraded", True, 39, ("degraded", "warn")),
        ("Degraded", True, 41, ("degraded", "fail")),
    ],
)
def test_a_blip_only_warns_and_is_waited_out(kind, status, minutes, expected):
    outcome = check(operator("dns", cond(kind, status, since=ago(minutes=minutes))))
    assert codes(outcome) == [expected]
    assert outcome.findings[0].patience == (math.inf if expected[1] == "warn" else 0)


def test_a_fault_of_unknown_age_fails():
    assert codes(check(operator("dns", cond("Degraded", True, since=None)))) == [("degraded", "fail")]


def test_an_operator_gets_one_finding_its_worst():
    both = operator("dns", cond("Available", False, since=ago(minutes=1)), cond("Degraded", True))
    assert codes(check(both)) == [("degraded", "fail")]


def test_evidence_names_the_nodes_and_the_operators_own_namespaces():
    degraded = operator("etcd", cond("Degraded", True, "pod/etcd-m-1 is down; password=hunter2"))
    (finding,) = check(degraded, node("m-1"), node("m-2")).findings
    assert finding.details["nodes"] == ["m-1"]
    assert finding.details["namespaces"] == ["openshift-etcd", "openshift-etcd-operator"]
    assert "hunter2" not in finding.message


def test_a_new_operator_that_has_yet_to_report_only_warns_during_an_update():
    new = {"kind": "ClusterOperator", "metadata": {"name": "olm"}}
    assert codes(check(new, cluster=clusterversion(to="4.16.2"))) == [("unavailable", "warn")]
    assert codes(check(new)) == [("unavailable", "fail")]


@pytest.mark.parametrize("target", ["4.15", "4.15.3", None])
def test_an_operator_left_at_an_earlier_patch_fails_afterwards(target):
    operators = operator("dns", version="4.15.1"), operator("etcd")
    (finding,) = check(*operators, target=target).findings
    assert (finding.code.name, str(finding.subject)) == ("not_updated", "ClusterOperator/dns")
    assert check(*operators, phase="pre", target=target).status == "pass"


def test_many_operators_behind_are_one_finding():
    (finding,) = check(*(operator(f"o{n}") for n in range(9)), cluster=clusterversion(to="4.16.2")).findings
    assert (finding.code.name, finding.details["count"], finding.patience) == ("not_updated", 9, math.inf)


def test_an_operator_with_a_numbering_of_its_own_is_not_behind():
    assert check(operator("aro", version="v20240321.00"), operator("addon", version="1.2.3")).status == "pass"


def test_missing_operators_are_no_pass():
    some = {"ClusterOperator": Coverage("Only some were collected.")}
    assert check().status == "unknown"
    assert run_check(CHECK, MemorySource([clusterversion(), operator("dns")], gaps=some)).status == "unknown"


def test_the_remedy_looks_first_where_the_operator_itself_runs():
    network = operator("network", cond("Degraded", True))
    others = ("openshift-cloud-network-config-controller", "openshift-host-network")
    network["status"]["relatedObjects"] += [{"resource": "namespaces", "name": name} for name in others]
    assert check(network).findings[0].fix.steps[2].command.endswith("-n openshift-network-operator")


def test_an_operator_that_never_stops_progressing_warns_before_an_update():
    busy = operator("kube-apiserver", cond("Progressing", True, "1 node is at revision 7", since=ago(hours=2)))
    assert codes(check(busy, phase="pre")) == [("progressing", "warn")]
    assert check(busy, phase="pre", options={"progressing_minutes": 180}).status == "pass"


@pytest.mark.parametrize(("since", "status"), [(ago(hours=2), "fail"), (ago(minutes=3), "warn")])
def test_degraded_unknown_counts_as_degraded(since, status):
    outcome = check(operator("storage", cond("Degraded", "Unknown", "no word from the driver", since=since)))
    assert codes(outcome) == [("degraded", status)]
    assert "Degraded=Unknown" in outcome.findings[0].message
    assert "no word from the driver" in outcome.findings[0].message


@pytest.mark.parametrize(("role", "is_cause"), [("master", True), ("worker", False)])
def test_an_operator_that_is_an_instance_short_follows_from_a_master_that_is_down(role, is_cause):
    short = operator("authentication", cond("Degraded", True, "1 of 3 requested instances are unavailable"))
    objects = [clusterversion(), short, node("down", role, ready=False), node("up", "master")]
    found = links(run_check(CHECK, objects), run_check(node_health, objects))
    assert found == ({"cluster_operators:degraded": "node_health:not_ready"} if is_cause else {})


@pytest.mark.parametrize(("version", "expected"), [("4.15.3", [("degraded", "warn")]), ("v20240101.1", [])])
def test_an_operator_of_the_release_must_say_that_it_is_not_degraded(version, expected):
    silent = operator("dns", version=version)
    silent["status"]["conditions"] = [cond("Available", True)]
    assert codes(check(silent)) == expected
