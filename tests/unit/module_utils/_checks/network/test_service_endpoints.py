import pytest

from plugins.module_utils._checks.network.service_endpoints.check import service_endpoints
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.workloads.pod_health import pod_health
from plugins.module_utils._evidence.source import Coverage
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.module_utils._checks.workload_builders import crashing, daemon_pod, node, only, unready, unschedulable

DNS_PORTS = [
    {"name": "dns", "port": 53, "protocol": "UDP", "targetPort": "dns-tcp"},
    {"name": "dns-tcp", "port": 53, "protocol": "TCP", "targetPort": 53},
]
WEB_PORT = {"name": "https", "port": 443, "targetPort": "web"}


def service(name, ports, namespace="kube-system", **spec):
    spec = {"selector": {"app": "a"}, "ports": ports, **spec}
    return {"kind": "Service", "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def pod(workload="backend", app="a", ready="True", since=None, namespace="kube-system"):
    owner = {"kind": "DaemonSet", "name": workload, "controller": True}
    metadata = {"name": f"{workload}-1", "namespace": namespace, "labels": {"app": app}, "ownerReferences": [owner]}
    conditions = [{"type": "Ready", "status": ready, "lastTransitionTime": since or ago(hours=1)}]
    return {"kind": "Pod", "metadata": metadata, "status": {"phase": "Running", "conditions": conditions}}


def endpoint_slice(name, ready=True, **ports):
    metadata = {"name": f"{name}-x", "namespace": "kube-system", "labels": {"kubernetes.io/service-name": name}}
    ports = [{"name": port.replace("_", "-"), "port": number} for port, number in ports.items()]
    endpoints = [{"conditions": {"ready": ready}}]
    return {"kind": "EndpointSlice", "metadata": metadata, "ports": ports or None, "endpoints": endpoints}


def dns_without_udp():
    return [service("kube-dns", DNS_PORTS), pod(), endpoint_slice("kube-dns", dns_tcp=5353)]


@pytest.mark.parametrize("phase", ["pre", "post"])
def test_dns_without_udp_fails_and_the_fix_aims_it_at_the_port_that_answers(phase):
    outcome = run_check(service_endpoints, dns_without_udp(), phase)
    assert codes(outcome) == [("port_unserved", "fail")]
    assert "53/UDP" in only(outcome).message
    assert '"path": "/spec/ports/0/targetPort", "value": 5353' in only(outcome).remedy


def test_an_old_cluster_is_judged_by_its_endpoints():
    subsets = [{"addresses": [{"ip": "203.0.113.2"}], "ports": [{"name": "dns-tcp", "port": 53}]}]
    endpoints = {"kind": "Endpoints", "metadata": {"name": "kube-dns", "namespace": "kube-system"}, "subsets": subsets}
    source = MemorySource([service("kube-dns", DNS_PORTS), pod(), endpoints], version="1.17.5")
    assert codes(run_check(service_endpoints, source)) == [("port_unserved", "fail")]


def test_another_port_fails_only_if_it_may_have_worked_before():
    working = [service("gateway", [WEB_PORT]), pod(), endpoint_slice("gateway", https=8443)]
    broken = [service("gateway", [WEB_PORT]), pod(), endpoint_slice("gateway")]
    was_working, was_broken = (run_check(service_endpoints, objects, "pre") for objects in (working, broken))
    assert (was_working.status, was_broken.status) == ("pass", "warn")
    befores = was_working.observation, was_broken.observation, None
    assert [run_check(service_endpoints, broken, before=one).status for one in befores] == ["fail", "warn", "fail"]


def test_pods_whose_labels_the_upgrade_changed_are_missed():
    gateway = service("gateway", [WEB_PORT])
    before = run_check(service_endpoints, [gateway, pod(), endpoint_slice("gateway", https=8443)], "pre").observation
    assert codes(run_check(service_endpoints, [gateway, pod(app="b")], before=before)) == [("pods_unselected", "fail")]
    assert run_check(service_endpoints, [gateway], before=before).status == "pass"


def test_coredns_outside_its_service_needs_no_baseline():
    objects = [service("kube-dns", DNS_PORTS), pod("coredns", app="b")]
    assert codes(run_check(service_endpoints, objects)) == [("pods_unselected", "fail")]


QUIET = {
    "no selector": [service("s", [WEB_PORT], selector=None), pod()],
    "an external name": [service("s", [WEB_PORT], type="ExternalName"), pod()],
    "scaled to zero": [service("s", [WEB_PORT]), pod(app="b")],
    "pods that are down": [service("s", [WEB_PORT]), pod(ready="False"), endpoint_slice("s", ready=False, https=1)],
    "a pod that has just become Ready": [service("s", [WEB_PORT]), pod(since=ago(seconds=5)), endpoint_slice("s")],
    "a metrics port": [service("s", [{"name": "http-metrics", "port": 9153, "targetPort": "m"}]), pod()],
    "a Service for metrics": [service("s-metrics", [WEB_PORT]), pod()],
    "a namesake that is not Ready": [service("cart", [WEB_PORT], "shop"), pod("cart", "b", "False", namespace="shop")],
    "a namesake elsewhere": [service("cart", [WEB_PORT], "shop"), pod("cart", "b")],
    "a port that only the new pods have": [
        *(service("s", [WEB_PORT]), pod(), endpoint_slice("s"), endpoint_slice("s", https=8443))
    ],
}


@pytest.mark.parametrize("objects", QUIET.values(), ids=QUIET)
def test_what_is_in_order_passes(objects):
    assert run_check(service_endpoints, objects).status == "pass"


def test_a_capture_without_endpoints_is_unknown():
    source = MemorySource([service("kube-dns", DNS_PORTS), pod()], layout="saved")
    assert run_check(service_endpoints, source).status == "unknown"


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([service("cart", [WEB_PORT], "shop"), pod(namespace="shop")], "port_unserved"),
        ([service("cart-svc", [WEB_PORT], "shop"), pod("cart", "b", namespace="shop")], "pods_unselected"),
    ],
)
def test_an_applications_service_that_misses_its_pods_warns(objects, code):
    assert codes(run_check(service_endpoints, objects)) == [(code, "warn")]


def test_every_label_of_a_selector_must_match():
    objects = [service("cart", [WEB_PORT], "shop", selector={"app": "a", "tier": "x"}), pod("cart", namespace="shop")]
    assert codes(run_check(service_endpoints, objects)) == [("pods_unselected", "warn")]


def dns_service():
    return service("kube-dns", [{"name": "dns", "port": 53}], selector={"app": "coredns"})


def dns_pod(on="n1"):
    item = daemon_pod(of="coredns", namespace="kube-system", on=on)
    item["metadata"]["labels"]["k8s-app"] = "kube-dns"
    return item


@pytest.mark.parametrize("phase", ["pre", "post"])
def test_no_dns_fails_with_no_grace_and_is_waited_for(phase):
    starting = [unready(dns_pod(on), ago(seconds=5)) for on in ("n1", "n2")]
    finding = only(run_check(service_endpoints, [dns_service(), *starting], phase))
    assert (finding.code.name, finding.status, finding.patience > 3600) == ("no_dns", "fail", True)
    assert codes(run_check(service_endpoints, [dns_service()], phase)) == [("no_dns", "fail")]
    assert run_check(service_endpoints, [dns_service(), starting[0], dns_pod("n2")], phase).status == "pass"


def test_a_capture_without_the_dns_pods_does_not_show_that_there_are_none():
    source = MemorySource([dns_service()], gaps={"Pod": Coverage("Only some.", frozenset(["shop"]))}, layout="saved")
    assert codes(run_check(service_endpoints, source)) == [("not_carried", "unknown")]


def test_a_dns_service_that_went_with_the_upgrade():
    before = run_check(service_endpoints, [dns_service(), dns_pod()], "pre").observation
    assert codes(run_check(service_endpoints, [dns_pod()], before=before)) == [("no_dns", "fail")]
    assert run_check(service_endpoints, [dns_pod()]).status == "pass"


def test_no_dns_is_a_symptom_of_its_pods_or_their_node():
    for cause, check, more in (
        ("pod_health:crash_loop", pod_health, [crashing(dns_pod())]),
        ("pod_health:unschedulable", pod_health, [unschedulable(dns_pod())]),
        ("node_health:not_ready", node_health, [unready(dns_pod()), node("n1", ready=False)]),
    ):
        outcomes = (run_check(one, [dns_service(), *more]) for one in (service_endpoints, check))
        assert links(*outcomes) == {"service_endpoints:no_dns": cause}


def test_no_dns_is_a_symptom_of_the_network_plugin():
    plugin = crashing(daemon_pod(of="calico-node", namespace="kube-system"))
    objects = [dns_service(), unready(dns_pod(), ago(seconds=30)), plugin]
    found = links(run_check(service_endpoints, objects), run_check(pod_health, objects))
    assert found == {"service_endpoints:no_dns": "pod_health:crash_loop"}


@pytest.mark.parametrize(
    ("age", "diagnosing", "log", "verdict"),
    [
        (10, True, "", "warn"),
        (10, False, "", "fail"),
        (90, True, "", "fail"),
        (10, True, "[ERROR] failed to list *v1.Service: services is forbidden", "fail"),
    ],
)
def test_diagnose_only_warns_while_a_drain_replaces_every_dns_pod(age, diagnosing, log, verdict):
    new = unready(dns_pod(), ago(seconds=age))
    new["metadata"]["creationTimestamp"] = ago(seconds=age)
    source = MemorySource([dns_service(), new], logs={new["metadata"]["name"]: log})
    assert codes(run_check(service_endpoints, source, diagnosing=diagnosing)) == [("no_dns", verdict)]


@pytest.mark.parametrize(
    ("cluster_dns", "namespace", "ready", "verdict"),
    [
        ("198.51.100.3", "kube-system", True, "pass"),
        ("198.51.100.3", "names", True, "pass"),
        ("198.51.100.3", "kube-system", False, "fail"),
        ("198.51.100.10", "kube-system", True, "fail"),
        (None, "kube-system", True, "warn"),
        (None, "names", True, "fail"),
    ],
)
def test_kube_dns_may_be_empty_while_another_dns_serves_the_pods(cluster_dns, namespace, ready, verdict):
    empty, endpoints = dns_service(), endpoint_slice("unbound", ready, dns=53)
    empty["spec"]["clusterIP"], endpoints["metadata"]["namespace"] = "198.51.100.10", namespace
    other = service("unbound", [{"name": "dns", "port": 53, "protocol": "UDP"}], namespace, clusterIP="198.51.100.3")
    objects = [empty, other, endpoints]
    if cluster_dns:
        metadata = {"name": "kubelet-config", "namespace": "kube-system"}
        objects.append({"kind": "ConfigMap", "metadata": metadata, "data": {"kubelet": f"clusterDNS: [{cluster_dns}]"}})
    assert run_check(service_endpoints, objects).status == verdict


def test_on_gke_cloud_dns_may_have_taken_over_unless_the_pods_went_with_the_upgrade():
    gke = node("n1", labels={"cloud.google.com/gke-nodepool": "main"})
    assert codes(run_check(service_endpoints, [gke, dns_service()], "pre")) == [("no_dns", "warn")]
    before = run_check(service_endpoints, [gke, dns_service(), dns_pod()], "pre").observation
    assert codes(run_check(service_endpoints, [gke, dns_service()], before=before)) == [("no_dns", "fail")]
