import pytest

from plugins.module_utils._checks.network.service_endpoints.check import service_endpoints
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.workload_builders import only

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
    "scaled to zero": [service("kube-dns", DNS_PORTS), pod(app="b")],
    "pods that are down": [service("s", [WEB_PORT]), pod(ready="False"), endpoint_slice("s", ready=False, https=1)],
    "a pod that has just become Ready": [service("s", [WEB_PORT]), pod(since=ago(seconds=5)), endpoint_slice("s")],
    "a metrics port": [service("s", [{"name": "http-metrics", "port": 9153, "targetPort": "m"}]), pod()],
    "a Service for metrics": [service("s-metrics", [WEB_PORT]), pod()],
    "a user's Service": [service("s", [WEB_PORT], "shop"), pod(namespace="shop")],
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
