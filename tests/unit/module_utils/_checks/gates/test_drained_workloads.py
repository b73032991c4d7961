import pytest

from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from plugins.module_utils._checks.gates.drained_workloads import drained_workloads as CHECK
from plugins.module_utils._checks.workloads.pod_health import pod_health
from tests.unit.harness import codes, links
from tests.unit.module_utils._checks.gates.builders import after, before, master
from tests.unit.module_utils._checks.workload_builders import NEW, crashing, node, only, pod, unschedulable, workload

W1, CORDONED = node("w1"), node("w1", unschedulable=True)


def web(ready, replicas=2):
    return workload("Deployment", "web", "brokers", NEW, {"replicas": replicas}, {"readyReplicas": ready})


def replica(name, on="w1", namespace="brokers", owner=("ReplicaSet", "web-1"), **spec):
    item = pod(name, namespace=namespace, on=on, owner=owner, labels={"app": "web", "pod-template-hash": "1"})
    item["spec"] |= spec
    return item


WAS = [W1, web(2), replica("a"), replica("b", "w2")]


@pytest.mark.parametrize(
    ("objects", "found"),
    [
        (WAS, []),
        ([W1, web(1, 1), replica("a")], [("only_replica", "warn")]),
        ([W1, web(2), replica("a"), replica("b")], [("only_replica", "warn")]),
        ([W1, web(1, 1), replica("a", "w2")], []),
    ],
)
def test_a_workload_that_the_drain_takes_down_warns(objects, found):
    assert codes(before(CHECK, "w1", *objects)) == found


@pytest.mark.parametrize(
    ("volume", "where", "warns"),
    [
        ({"name": "uploads", "emptyDir": {}}, {}, True),
        ({"name": "db", "emptyDir": {}}, {"namespace": "openshift-monitoring", "owner": ("StatefulSet", "p")}, True),
        ({"name": "uploads", "emptyDir": {"medium": "Memory"}}, {}, False),
        ({"name": "istio-data", "emptyDir": {}}, {}, False),
        ({"name": "tmp-dir", "emptyDir": {}}, {}, False),
        ({"name": "state", "emptyDir": {}}, {"namespace": "kube-system"}, False),
        ({"name": "state", "emptyDir": {}}, {"owner": ("DaemonSet", "agent")}, False),
    ],
)
def test_data_in_an_empty_dir_warns_and_scratch_space_does_not(volume, where, warns):
    outcome = before(CHECK, "w1", W1, web(2), replica("a", volumes=[volume], **where))
    assert codes(outcome) == ([("local_data", "warn")] if warns else [])


def test_a_workload_that_never_came_up_elsewhere_stops_the_play():
    finding = only(after(CHECK, "w1", CORDONED, web(1), replica("b", "w2"), crashing(replica("c", "w3")), was=WAS))
    assert (finding.code.name, finding.status) == ("not_back", "fail")
    assert "Pod c on w3 is in a crash loop" in finding.message


@pytest.mark.parametrize("now", [[web(2)], [web(1, replicas=1)], [web(2, replicas=5)], []])
def test_one_that_is_back_scaled_or_deleted_passes(now):
    assert after(CHECK, "w1", CORDONED, *now, was=WAS).status == "pass"


@pytest.mark.parametrize(
    ("own", "selector", "status"), [(CORDONED, {}, "pass"), (W1, {}, "fail"), (CORDONED, {"lost": "label"}, "fail")]
)
def test_a_pod_may_wait_for_the_uncordon_if_the_node_will_then_take_it(own, selector, status):
    waiting = unschedulable(replica("c", nodeSelector=selector))
    assert after(CHECK, "w1", own, web(1), replica("b", "w2"), waiting, was=WAS).status == status


def test_without_a_gate_before_the_drain_nothing_is_claimed():
    assert after(CHECK, "w1", CORDONED, web(0)).status == "skip"


def test_its_pod_or_the_scheduler_is_the_cause():
    objects = [W1, web(1), crashing(replica("c"))]
    assert links(*(after(check, "w1", *objects, was=WAS) for check in (CHECK, pod_health))) == {
        "drained_workloads:not_back": "pod_health:crash_loop"
    }
    *objects, scheduler = master("w1")
    objects += [web(1), crashing(scheduler), unschedulable(replica("c"), message="")]
    assert links(*(after(check, "w1", *objects, was=WAS) for check in (CHECK, control_plane))) == {
        "drained_workloads:not_back": "control_plane:crash_loop"
    }
