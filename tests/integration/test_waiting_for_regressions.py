"""A wait holds for what only the baseline shows to be lost. The API server is real; only pauses move the clock."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._checks.workloads.regressions.traffic import PATIENCE
from plugins.module_utils._run import polling, waiting
from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._report.recall import recall
from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import NOT_READY, RUNNING, Kubelet
from tests.unit.plugin_utils._report.conftest import Gate

WEB = "/apis/apps/v1/namespaces/default/deployments/web"
SLICE = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/web"
FOUND = {
    "workload": "regressions:workload_unhealthy:Deployment/default/web",
    "node": "regressions:node_not_ready:Node/spare",
    "service": "regressions:endpoints_lost:Service/default/web",
}


class Shop:
    """Each method breaks one thing, or mends it."""

    def __init__(self, plane):
        self.plane, self.kubelet = plane, Kubelet(plane)
        self.kubelet.add_node("worker")
        plane.kubectl("create", "deployment", "web", "--image=web:v1", "--replicas=2")
        self.kubelet.roll_out(WEB)
        self.node(True)
        # The lab's pods have no address, so the test keeps an EndpointSlice of its own.
        metadata = {"name": "web", "namespace": "default", "labels": {"kubernetes.io/service-name": "web"}}
        plane.kubectl("expose", "deployment", "web", "--port=80")
        kind = {"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice"}
        plane.create({**kind, "metadata": metadata, "addressType": "IPv4", "ports": [{"port": 80}], "endpoints": []})
        self.service(True)

    def workload(self, is_well):
        self.kubelet.fate = lambda pod: RUNNING if is_well else NOT_READY
        self.kubelet.settle(lambda: self.plane.get(WEB)["status"].get("readyReplicas", 0) == (2 if is_well else 0))

    def node(self, is_well):
        self.kubelet.add_node("spare", ready=is_well)

    def service(self, is_well):
        self.plane.patch(SLICE, {"endpoints": [{"addresses": ["10.1.0.5"], "conditions": {"ready": is_well}}]})


@pytest.fixture(scope="module")
def shop():
    with ControlPlane() as plane:
        yield Shop(plane)


@pytest.fixture
def post_check(shop, tmp_path, monkeypatch):
    """Records the baseline. The function breaks something, and gives the seconds waited and the report's findings."""
    gate = Gate(tmp_path)
    # A pre-check that examines nothing records nothing. The second check sees none of these faults.
    params = {"kubeconfig": str(shop.plane.kubeconfig), "only": ["regressions", "api_services"], "wait_timeout": 600}
    gate.report(check_cluster(params | {"phase": "pre"}, environ={}))

    def run(what, mended_at=float("inf"), is_told=True):
        clock, set_well = SimpleNamespace(now=0.0), getattr(shop, what)

        def sleep(seconds):
            if clock.now < mended_at <= clock.now + seconds:
                set_well(True)
            clock.now += seconds

        for module in (waiting, polling):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
        set_well(False)
        result = check_cluster(params | {"phase": "post"}, recall(gate.path, "post")[0] if is_told else None, {})
        set_well(True)
        return clock.now, [one["id"] for one in gate.report(result)["findings"] if one["check"] == "regressions"]

    return run


@pytest.mark.parametrize("what", FOUND)
def test_what_comes_back_is_waited_for(post_check, what):
    waited, found = post_check(what, mended_at=45)
    assert found == []
    assert 45 <= waited <= 60


@pytest.mark.parametrize("what", FOUND)
def test_what_stays_lost_has_its_patience_and_is_reported_once(post_check, what):
    waited, found = post_check(what)
    assert found == [FOUND[what]]
    assert PATIENCE <= waited <= PATIENCE + 15


def test_a_baseline_that_only_the_report_has_still_finds_it(post_check):
    assert post_check("workload", is_told=False) == (0, [FOUND["workload"]])
