import pytest

from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from plugins.module_utils._checks.gates.node_return import node_return
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.workloads.pod_health import pod_health
from tests.unit.harness import ago, codes, links
from tests.unit.module_utils._checks.gates.builders import after, creating, event, master
from tests.unit.module_utils._checks.nodes.test_host_services import DOWN, UP, running
from tests.unit.module_utils._checks.workload_builders import crashing, daemon_pod, daemon_set, node, only, pod, unready

W1 = node("w1", unschedulable=True)
NO_SANDBOX = event("web", "FailedCreatePodSandBox", "Failed to create pod sandbox: no such image")


def started(name, **spec):
    item = pod(name, on="w1")
    item["spec"] |= spec
    item["status"]["containerStatuses"][0]["state"] = {"running": {"startedAt": ago(seconds=2)}}
    return item


def lease(seconds):
    metadata = {"name": "w1", "namespace": "kube-node-lease"}
    return {"kind": "Lease", "metadata": metadata, "spec": {"renewTime": ago(seconds=seconds)}}


@pytest.mark.parametrize(("pods", "words"), [([], "No pod has had to start"), ([started("new")], "started 1 pod")])
def test_it_is_said_whether_a_pod_has_started_since_the_restart(pods, words):
    restart = event("w1", "Starting", "Starting kubelet.", "Node", "default", "Normal")
    outcome = after(node_return, "w1", W1, pod("old", on="w1"), lease(5), restart, *pods)
    assert (outcome.status, words in outcome.advice[0]) == ("pass", True)


@pytest.mark.parametrize(
    ("objects", "stops"),
    [
        ([], True),
        ([NO_SANDBOX], True),
        ([NO_SANDBOX, started("proxy", hostNetwork=True)], True),
        ([NO_SANDBOX, started("later")], False),
        ([event("web", "FailedMount", "secret not found")], False),
    ],
)
def test_a_pod_that_waits_stops_the_play_unless_the_fault_is_its_own(objects, stops):
    outcome = after(node_return, "w1", W1, pod("old", on="w1"), creating("web"), *objects)
    assert codes(outcome) == ([("starts_no_pod", "fail")] if stops else [])


def test_pods_that_start_elsewhere_are_not_this_nodes():
    assert after(node_return, "w1", W1, node("w2"), creating("web", "w2"), NO_SANDBOX).status == "pass"


def test_a_static_pod_gets_no_grace():
    finding = only(after(node_return, "cp1", *master("cp1", down=["kube-scheduler"]), *master("cp2")))
    assert (finding.code.name, finding.patience > 0) == ("static_pod_down", True)


@pytest.mark.parametrize(("others", "was"), [(master("cp2"), None), ([], master("cp1"))])
def test_a_static_pod_that_is_gone_is_missed(others, was):
    outcome = after(node_return, "cp1", *master("cp1", gone=["kube-scheduler"]), *others, was=was)
    assert only(outcome).message == "The scheduler on cp1 has no pod."


def test_a_node_that_still_shows_as_ready_must_renew_its_lease():
    assert codes(after(node_return, "w1", W1, lease(45))) == [("lease_lapsed", "fail")]


@pytest.mark.parametrize(
    ("nodes", "ready", "was_ready", "stops"),
    [(4, 3, None, True), (4, 3, True, True), (4, 3, False, False), (4, 0, True, False), (1, 0, True, True)],
)
def test_an_agent_is_compared_with_the_other_nodes_and_with_itself(nodes, ready, was_ready, stops):
    agent = unready(daemon_pod(on="w1"), ago(seconds=30))
    was = {None: None, True: [W1, daemon_pod(on="w1")], False: [W1, agent]}[was_ready]
    outcome = after(node_return, "w1", W1, agent, daemon_set(nodes=nodes, numberReady=ready), was=was)
    assert codes(outcome) == ([("agent_down", "fail")] if stops else [])


@pytest.mark.parametrize(("gpus", "found"), [("2", []), ("0", [("devices_lost", "fail")])])
def test_devices_come_back(gpus, found):
    def offering(**amounts):
        return W1 | {"status": {**W1["status"], "allocatable": amounts}}

    was = offering(**{"example.com/gpu": "2", "attachable-volumes-aws-ebs": "25"})
    assert codes(after(node_return, "w1", offering(**{"example.com/gpu": gpus}), was=[was])) == found


def test_a_node_that_is_down_explains_the_rest():
    agent = unready(daemon_pod(on="w1"), ago(seconds=30))
    objects = [node("w1", ready=False), *master("w1", down=["etcd"])[1:], lease(90), creating("web"), agent]
    outcomes = [
        after(check, "w1", *objects, daemon_set(nodes=3, numberReady=2)) for check in (node_health, node_return)
    ]
    symptoms = ("static_pod_down", "lease_lapsed", "starts_no_pod", "agent_down")
    assert links(*outcomes) == {f"node_return:{code}": "node_health:not_ready" for code in symptoms}


def test_a_crash_explains_a_static_pod_and_an_agent():
    *objects, scheduler = master("w1")
    objects += [crashing(scheduler), crashing(daemon_pod(on="w1")), daemon_set(nodes=3, numberReady=2)]
    checks = (control_plane, pod_health, node_return)
    assert links(*(after(check, "w1", *objects, was=[W1, daemon_pod(on="w1")]) for check in checks)) == {
        "node_return:static_pod_down": "control_plane:crash_loop",
        "node_return:agent_down": "pod_health:crash_loop",
    }


def test_a_dead_kubelet_explains_its_lease_and_the_pods_that_wait(tmp_path):
    dead = running(tmp_path, kubelet=DOWN, containerd=UP).check("host_services", name="w1")
    assert links(dead, after(node_return, "w1", W1, lease(50), creating("web"))) == {
        "node_return:lease_lapsed": "host_services:inactive",
        "node_return:starts_no_pod": "host_services:inactive",
    }


def test_a_network_plugin_that_crashes_explains_the_pods_that_wait():
    objects = [W1, crashing(daemon_pod(on="w1", of="calico-node", namespace="kube-system")), creating("web")]
    assert links(*(after(check, "w1", *objects) for check in (pod_health, node_return))) == {
        "node_return:starts_no_pod": "pod_health:crash_loop"
    }
