import pytest

from plugins.module_utils._checks.nodes.node_health import node_health as CHECK
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.workload_builders import condition, node, only, with_each_field_nulled


def check(*objects, **intent):
    return run_check(CHECK, list(objects), **intent)


def managed(state="Done", desired="old", **more):
    values = {"state": state, "currentConfig": "old", "desiredConfig": desired}
    annotations = {f"machineconfiguration.openshift.io/{key}": value for key, value in values.items()}
    return node("n1", annotations=annotations, unschedulable=True, **more)


def test_healthy_and_empty_clusters():
    assert check(node("n1", conditions=[condition("DiskPressure", False)])).status == "pass"
    assert check().status == "skip"


@pytest.mark.parametrize(
    ("item", "code"),
    [
        (node("n1", ready=False), "not_ready"),
        (node("n1", ready="Unknown", conditions=[condition("DiskPressure", True)]), "not_ready"),
        (node("n1") | {"status": None}, "not_ready"),
        (node("n1", conditions=[condition("DiskPressure", True), condition("PIDPressure", True)]), "pressure"),
        (node("n1", conditions=[condition("NetworkUnavailable", True)]), "network_unavailable"),
    ],
)
def test_conditions(item, code):
    finding = only(check(item))
    assert (finding.code.name, finding.status, finding.details["nodes"]) == (code, "fail", ["n1"])
    assert finding.details.get("since") == ("2026-03-01T10:00:00Z" if code == "not_ready" and item["status"] else None)
    assert finding.patience > 0


def test_a_persons_cordon():
    finding = only(check(managed(), node("n2")))
    assert (finding.code.name, finding.status) == ("cordoned", "warn")
    assert finding.fix.steps[-1].command == "kubectl uncordon n1"


@pytest.mark.parametrize(
    ("item", "intent", "status"),
    [
        (managed("Working", "new"), {}, "fail"),
        (managed("Working", "new"), {"phase": "pre"}, "warn"),
        (managed("Working", "new"), {"scope": "control_plane"}, "warn"),
        (managed("Working", "new", master=True), {"scope": "control_plane"}, "fail"),
        (managed("Degraded", "new"), {"phase": "pre"}, "fail"),
    ],
)
def test_the_operators_cordon(item, intent, status):
    finding = only(check(item, **intent))
    assert (finding.code.name, finding.status) == ("cordoned_for_update", status)
    assert "Do not uncordon" in finding.remedy


def test_a_hooks_node_is_cordoned_on_purpose_but_must_exist():
    nodes = [node("n1", unschedulable=True), node("n2", ready=False)]
    assert check(*nodes, node="n1").status == "pass"
    assert codes(check(*nodes, node="n3")) == [("not_found", "fail")]


def test_a_node_that_the_autoscaler_removes():
    leaving = node("n2", ready=False, unschedulable=True, taints=[{"key": "ToBeDeletedByClusterAutoscaler"}])
    assert check(node("n1"), leaving).status == "pass"


@pytest.mark.parametrize(("minor", "status"), [(7, "pass"), (9, "warn")])
def test_masters_were_unschedulable_before_3_9(minor, status):
    master = node("n1", master=True, unschedulable=True)
    master["status"]["nodeInfo"] = {"kubeletVersion": f"v1.{minor}.1+a0ce1bc"}
    assert run_check(CHECK, MemorySource([master, node("n2")], f"3.{minor}.0")).status == status


def test_null_fields_never_raise():
    for variant in with_each_field_nulled(managed("Working", "new", ready=False, taints=[{"key": "a"}])):
        assert ("internal_error", "error") not in codes(check(variant))


@pytest.mark.parametrize(("phase", "minutes", "status"), [("pre", 1, "warn"), ("pre", 9, "fail"), ("post", 1, "fail")])
def test_a_node_that_an_autoscaler_has_just_added(phase, minutes, status):
    joining = node("n1", ready=False, since=ago(minutes=minutes))
    joining["metadata"]["creationTimestamp"] = ago(minutes=minutes)
    assert codes(check(joining, phase=phase)) == [("not_ready", status)]


CLOUD_TAINT = [{"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"}]


@pytest.mark.parametrize(
    ("taints", "addresses", "minutes", "found"),
    [
        (CLOUD_TAINT, ["Hostname"], 30, [("uninitialized", "fail")]),
        (CLOUD_TAINT, ["Hostname"], 1, []),
        ([], ["Hostname"], 30, [("no_address", "warn")]),
        ([], ["Hostname", "InternalIP"], 30, []),
        ([], [], 30, []),
    ],
)
def test_a_ready_node_that_its_cloud_never_set_up(taints, addresses, minutes, found):
    item = node("n1", taints=taints)
    item["metadata"]["creationTimestamp"] = ago(minutes=minutes)
    item["status"]["addresses"] = [{"type": kind} for kind in addresses]
    assert codes(check(item)) == found


def master(repels=True, **more):
    item = node("m", labels={"node-role.kubernetes.io/control-plane": ""}, **more)
    item["spec"]["taints"] = (
        [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}] if repels else []
    )
    return item


CLOSED = [node(name, unschedulable=True) for name in "ab"]


@pytest.mark.parametrize(
    ("nodes", "intent", "status"),
    [
        ([master(), *CLOSED], {}, "fail"),
        ([master(repels=False, unschedulable=True)], {}, "fail"),
        ([master(), *CLOSED], {"diagnosing": True}, "fail"),
        ([master(), CLOSED[0]], {"diagnosing": True}, "warn"),
        ([master(), *CLOSED], {"phase": "pre"}, "warn"),
        ([master(repels=False), *CLOSED], {}, "warn"),
        ([master(), *CLOSED, node("c")], {}, "warn"),
    ],
)
def test_cordons_fail_once_they_leave_no_node_for_pods(nodes, intent, status):
    assert set(codes(check(*nodes, **intent))) == {("cordoned", status)}


@pytest.mark.parametrize(("labels", "status"), [({}, "warn"), ({"vcluster.loft.sh/fake-node": "true"}, "pass")])
def test_a_virtual_clusters_node_needs_no_address(labels, status):
    item = node("n1", labels=labels)
    item["metadata"]["creationTimestamp"] = ago(days=1)
    item["status"]["addresses"] = [{"type": "Hostname", "address": "n1"}]
    assert check(item).status == status
