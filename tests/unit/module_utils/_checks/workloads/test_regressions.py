import json

import pytest

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.network.service_endpoints.check import service_endpoints
from plugins.module_utils._checks.workloads.regressions.check import regressions as CHECK
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model import errors
from plugins.module_utils._run.runner import evaluate
from tests.unit.harness import MemorySource, codes, links, run_check
from tests.unit.module_utils._checks.workload_builders import (
    NEW,
    daemon_set,
    node,
    pod,
    with_each_field_nulled,
    workload,
)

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
    whole = inventory([running("a", kernelVersion="6.1.1"), add_on("dns:1.1"), reached_at("10.0.0.1"), *served()])
    for variant in with_each_field_nulled(whole):
        assert "error" not in (compare(variant, whole).status, compare(whole, variant).status)


def running(name, **info):
    item = node(name, labels={"cloud.google.com/gke-nodepool": info.pop("pool", "main")})
    item["status"]["nodeInfo"] = info
    return item


def add_on(image, namespace="kube-system"):
    return workload("Deployment", "dns", namespace, image, {"replicas": 1}, {"readyReplicas": 1})


def etcd(tag):
    return pod("etcd-a", f"registry.k8s.io/etcd:{tag}", "kube-system", "a")


@pytest.mark.parametrize(
    ("before", "now", "words"),
    [
        ([running("a", kubeletVersion="v1.33.10")], [running("a", kubeletVersion="v1.33.9")], "v1.33.10 to v1.33.9"),
        ([running("a", kernelVersion="5.15.0-101-x")], [running("b", kernelVersion="5.15.0-91-x")], "the kernel"),
        ([running("a", kernelVersion="6.8.0-1-x")], [running("a", kernelVersion="6.12.0-1-x")], None),
        (
            [running("a", containerRuntimeVersion="containerd://2.0.1")],
            [running("a", containerRuntimeVersion="containerd://1.7.9")],
            "the runtime",
        ),
        (
            [running("a", containerRuntimeVersion="docker://20.10.1")],
            [running("a", containerRuntimeVersion="containerd://1.7.9")],
            None,
        ),
        (
            [running("a", kernelVersion="6.8.1"), running("g", kernelVersion="5.4.1", pool="gpu")],
            [running("a", kernelVersion="6.8.1"), running("h", kernelVersion="5.4.2", pool="gpu")],
            None,
        ),
        ([add_on("k8s.gcr.io/coredns:1.12.1")], [add_on("registry.k8s.io/x/coredns:v1.11.3")], "1.12.1 to v1.11.3"),
        ([add_on("coredns:1.12.1")], [add_on("coredns:1.12")], None),
        ([add_on("kube-dns:1.22.1")], [add_on("coredns:1.11.3")], None),
        ([add_on("coredns:1.12.1", "shop")], [add_on("coredns:1.11.3", "shop")], None),
        ([etcd("3.6.4-0")], [etcd("3.5.21-0")], "etcd went down"),
    ],
)
def test_a_component_that_went_down_in_version_warns(before, now, words):
    outcome = compare(inventory(before), inventory(now))
    assert codes(outcome) == ([("downgraded", "warn")] if words else [])
    assert all(words in finding.message for finding in outcome.findings)


def served(ready=True, workload_ready=2, name="web", selector=True):
    metadata = {"namespace": "shop", "name": name, "labels": {"kubernetes.io/service-name": name}}
    labels = {"app": "web", "pod-template-hash": "1"}
    return [
        web(workload_ready),
        pod("web-1-a", namespace="shop", owner=("ReplicaSet", "web-1"), labels=labels),
        {"kind": "Service", "metadata": metadata, "spec": {"selector": {"app": "web"} if selector else None}},
        {"kind": "EndpointSlice", "metadata": metadata, "endpoints": [{"conditions": {"ready": ready}}]},
    ]


def reached_at(*addresses, kind="Ingress"):
    status = {"loadBalancer": {"ingress": [{"ip": address} for address in addresses]}}
    metadata = {"namespace": "shop", "name": "web"}
    return {"kind": kind, "metadata": metadata, "spec": {"type": "LoadBalancer"}, "status": status}


def node_at(address):
    item = node(address)
    item["status"]["addresses"] = [{"address": address}]
    return item


TRAFFIC = {
    "still served": (served(), served(), []),
    "never served": (served(False), served(False), []),
    "no endpoint": (served(), served(False), [("endpoints_lost", "fail")]),
    "endpoints kept by hand": (served(selector=False), served(False), [("endpoints_lost", "warn")]),
    "its workload is down": (served(), served(False, 0), [("workload_unhealthy", "fail")]),
    "endpoints not captured": (served(), served()[:3], []),
    "service gone": (served(), served(name="other"), [("service_gone", "warn")]),
    "services not captured": (served(), served()[:2], []),
    "no address": ([reached_at("10.0.0.1")], [reached_at()], [("address_lost", "fail")]),
    "no balancer": ([reached_at("10.0.0.1", kind="Service")], [reached_at(kind="Service")], [("address_lost", "fail")]),
    "another address": ([reached_at("10.0.0.1")], [reached_at("10.0.0.2")], [("address_changed", "warn")]),
    "never had one": ([reached_at()], [reached_at()], []),
    "on new nodes": ([node_at("10.0.0.1"), reached_at("10.0.0.1")], [node_at("10.0.0.2"), reached_at("10.0.0.2")], []),
}


@pytest.mark.parametrize(("before", "now", "found"), TRAFFIC.values(), ids=TRAFFIC)
def test_traffic(before, now, found):
    assert codes(compare(inventory(before), inventory(now))) == found


def test_a_login_that_may_not_list_ingresses_loses_nothing_else():
    source = MemorySource([web()], faults={"Ingress": errors.NotPermitted("403")})
    assert codes(run_check(CHECK, source)) == []


def test_what_is_wrong_with_a_service_explains_its_lost_endpoints():
    def in_system(objects):
        return json.loads(json.dumps(objects).replace('"shop"', '"kube-system"'))

    before, now = in_system(served()), in_system(served(False))
    now[2]["spec"]["selector"] = {"app": "other"}
    selector = run_check(service_endpoints, now, before=run_check(service_endpoints, before).observation)
    found = links(compare(inventory(before), inventory(now)), selector)
    assert found == {"regressions:endpoints_lost": "service_endpoints:pods_unselected"}
