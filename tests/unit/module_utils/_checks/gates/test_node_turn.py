import pytest

from plugins.module_utils._checks.etcd.etcd_health.check import etcd_health
from plugins.module_utils._checks.gates.node_turn import node_turn
from plugins.module_utils._checks.workloads.drain_capacity import drain_capacity
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks import readiness_builders as sized
from tests.unit.module_utils._checks.gates.builders import after, before, creating, event, master
from tests.unit.module_utils._checks.workload_builders import node, only

W1, W2 = node("w1"), node("w2")


def masters(count=3, **faults):
    return [item for n in range(1, count + 1) for item in master(f"cp{n}", **faults.get(f"cp{n}", {}))]


def test_it_is_only_for_gates():
    assert run_check(node_turn, [W1], "pre").status == "skip"


def test_a_node_may_go_while_pods_still_start_on_the_last_one():
    assert before(node_turn, "w2", *masters(), W1, W2, creating("web"), done_nodes=("cp1", "w1")).status == "pass"


@pytest.mark.parametrize("fault", ["down", "gone"])
def test_no_node_goes_while_a_master_lacks_its_scheduler(fault):
    finding = only(before(node_turn, "w1", *masters(cp2={fault: ["kube-scheduler"]}), W1))
    assert (finding.code.name, finding.status, "scheduler on cp2" in finding.message) == (
        "static_pod_down",
        "fail",
        True,
    )


def test_on_openshift_4_a_static_pod_that_its_operator_may_be_restarting_only_warns():
    objects = sized.openshift("4.18.2"), *masters(cp2={"down": ["kube-scheduler"]}), W1
    assert codes(before(node_turn, "w1", *objects)) == [("static_pod_down", "warn")]


def test_a_master_need_not_have_a_member_of_etcd():
    assert before(node_turn, "w1", *masters(4, cp4={"gone": ["etcd"]}), W1).status == "pass"


@pytest.mark.parametrize(
    ("last", "found"),
    [
        ([node("w1", ready=False)], [("not_back", "fail")]),
        ([node("w1", unschedulable=True)], [("left_cordoned", "warn")]),
        ([W1, creating("web"), event("web", "FailedCreatePodSandBox", "no image")], [("starts_no_pod", "fail")]),
        ([node("w1", ready=False, taints=[{"key": "ToBeDeletedByClusterAutoscaler"}])], []),
        ([], []),
    ],
)
def test_the_last_node_has_come_back(last, found):
    assert codes(before(node_turn, "w2", *last, W2, node("w3", ready=False), done_nodes=("w1",))) == found


@pytest.mark.parametrize(
    ("count", "faults", "found"),
    [
        (1, {}, []),
        (2, {}, [("no_spare_member", "warn")]),
        (3, {}, []),
        (3, {"cp2": {"down": ["etcd"]}}, [("no_spare_member", "fail")]),
        (3, {"cp2": {"gone": ["etcd"]}}, [("no_spare_member", "fail")]),
        (3, {"cp1": {"down": ["etcd"]}}, [("member_unhealthy", "warn")]),
        (5, {"cp2": {"down": ["etcd"]}}, [("member_unhealthy", "warn")]),
        (5, {"cp2": {"down": ["etcd"]}, "cp3": {"down": ["etcd"]}}, [("no_spare_member", "fail")]),
    ],
)
def test_etcd_keeps_its_quorum_without_the_node(count, faults, found):
    assert codes(before(etcd_health, "cp1", *masters(count, **faults))) == found


def test_a_member_must_come_back_even_if_the_quorum_can_spare_it():
    finding = only(after(etcd_health, "cp1", *masters(5, cp1={"down": ["etcd"]})))
    assert (finding.code.name, finding.status, finding.patience > 0) == ("member_unhealthy", "fail", True)


class Counting(MemorySource):
    pod_lists = 0

    def objects(self, kind):
        self.pod_lists += kind.kind == "Pod"
        return super().objects(kind)


@pytest.mark.parametrize(
    ("nodes", "full", "found", "lists"), [(60, 0, [], 3), (60, 5, [], 9), (60, 60, [], 33), (6, 6, ["no_room"], 7)]
)
def test_a_drain_reads_only_as_many_nodes_as_it_takes_to_find_room(nodes, full, found, lists):
    others = [sized.node(f"n{n:02}") for n in range(nodes)]
    busy = [sized.pod(f"p{n}", f"n{n:02}", requests={"cpu": "3"}) for n in range(full)]
    own = [sized.node("a", unschedulable=True), sized.pod("web", "a", requests={"cpu": "2"})]
    source = Counting([*own, *others, *busy])
    outcome = run_check(drain_capacity, source, "pre", node="a")
    assert (codes(outcome), source.pod_lists) == ([(code, "warn") for code in found], lists)
    assert bool(outcome.unchecked) == (full == 60)
