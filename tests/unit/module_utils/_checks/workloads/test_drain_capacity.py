import pytest

from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.workloads.drain_capacity import drain_capacity
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks.readiness_builders import MASTER, archive, node, pod

A, B = node("a"), node("b")
TAINT = [{"key": "dedicated", "effect": "NoSchedule"}]


def cpu(name, on, amount, **more):
    return pod(name, on, requests={"cpu": amount}, **more)


def judge(*objects, **intent):
    return run_check(drain_capacity, list(objects), "pre", **intent)


def test_an_exact_fit_passes():
    assert judge(A, B, *(cpu(f"p{n}", "ab"[n % 2], "100m") for n in range(40))).status == "pass"


def test_a_shortage_is_one_warning_about_the_largest_node():
    (finding,) = judge(A, node("b", allocatable={"cpu": "5"}), cpu("p", "a", 3), cpu("q", "b", "2500m")).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == ("no_room", "warn", "Node/b")
    assert "request 2.5 CPU, and the nodes that may take them have 1 CPU free" in finding.message
    assert finding.details["nodes"] == ["a", "b"]


@pytest.mark.parametrize("requests", [{"memory": "17Gi"}, {"nvidia.com/gpu": "1"}])
def test_every_resource_counts(requests):
    large = node("a", allocatable={"memory": "64Gi", "nvidia.com/gpu": "1"})
    assert codes(judge(large, B, pod("p", requests=requests))) == [("no_room", "warn")]


def test_one_pod_must_fit_on_one_node():
    (finding,) = judge(A, B, node("c"), cpu("p", "a", 3), cpu("q", "b", 2), cpu("r", "c", 2)).findings
    assert "one of its pods requests 3 CPU" in finding.message


@pytest.mark.parametrize(
    "staying",
    [
        {"owner": "DaemonSet"},
        {"phase": "Succeeded"},
        {"owner": None, "metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}},
    ],
)
def test_pods_that_do_not_move_need_no_room(staying):
    assert judge(A, B, cpu("p", "a", 3, **staying), cpu("q", "b", 3, **staying)).status == "pass"


def test_pods_that_do_not_move_still_take_room():
    assert judge(A, B, cpu("p", "a", 2), cpu("q", "b", 3, owner="DaemonSet")).status == "warn"


@pytest.mark.parametrize("other", [node("b", taints=TAINT), node("b", unschedulable=True), node("b", ready=False)])
def test_a_node_that_takes_no_pods_is_no_room(other):
    assert judge(A, other, cpu("p", "a", 1)).status == "warn"


def test_a_tolerated_taint_is_no_obstacle():
    assert judge(A, node("b", taints=TAINT), cpu("p", "a", 1, tolerations=[{"key": "dedicated"}])).status == "pass"


@pytest.mark.parametrize(
    ("toleration", "status"),
    [
        ({"key": "tier", "value": "5"}, "pass"),
        ({"key": "tier", "value": "6"}, "warn"),
        ({"key": "tier", "operator": "Exists"}, "pass"),
        ({"key": "tier", "operator": "Exists", "effect": "NoExecute"}, "warn"),
        ({"operator": "Exists"}, "pass"),
        ({"operator": "Exists", "effect": "NoExecute"}, "warn"),
        ({"key": "tier", "operator": "Gt", "value": "4"}, "pass"),
        ({"key": "tier", "operator": "Lt", "value": "4"}, "warn"),
    ],
)
def test_a_toleration_must_fit_the_whole_taint(toleration, status):
    tainted = node("b", taints=[{"key": "tier", "value": "5", "effect": "NoSchedule"}])
    assert judge(A, tainted, cpu("p", "a", 1, tolerations=[toleration])).status == status


@pytest.mark.parametrize(("above", "status"), [("1", "pass"), ("2", "warn"), ("3", "pass")])
def test_node_affinity_narrows_the_room_or_ties_a_pod_to_its_node(above, status):
    terms = [{"matchExpressions": [{"key": "size", "operator": "Gt", "values": [above]}]}, {}]
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    nodes = [node(name, labels={"size": size}) for name, size in zip("abc", "432", strict=True)]
    assert judge(*nodes, cpu("p", "a", 3, affinity=affinity), cpu("q", "b", 3, owner="DaemonSet")).status == status


@pytest.mark.parametrize(
    ("spec", "status"),
    [
        ({"resources": {"requests": {"cpu": "2"}}}, "pass"),
        ({"resources": {"requests": {"cpu": "2001m"}}}, "warn"),
        ({"resources": {"requests": {"memory": "1Gi"}}, "overhead": {"cpu": "1001m"}}, "warn"),
    ],
)
def test_the_pods_own_requests_replace_its_containers_and_overhead_adds(spec, status):
    assert judge(A, B, cpu("p", "a", 1, **spec), cpu("q", "b", 2, owner="DaemonSet")).status == status


@pytest.mark.parametrize("kind", ["ConfigMap", "DaemonSet"])
def test_an_owner_that_is_no_controller_recreates_nothing(kind):
    owned = pod("p", metadata={"ownerReferences": [{"kind": kind, "name": "settings"}]})
    assert codes(judge(A, B, owned)) == [("ownerless_pods", "warn")]


def test_a_node_selector_narrows_the_room_and_a_pinned_pod_is_meant_to_wait():
    ssd = {"disk": "ssd"}
    mover, filler = cpu("p", "a", 3, nodeSelector=ssd), cpu("q", "b", 3, owner="DaemonSet")
    assert judge(node("a", labels=ssd), node("b", labels=ssd), node("c"), mover, filler).status == "warn"
    assert judge(node("a", labels=ssd), B, mover, filler).status == "pass"


@pytest.mark.parametrize(("policy", "status"), [(None, "pass"), ("Always", "warn")])
def test_a_sidecar_adds_to_the_requests_and_an_init_container_does_not(policy, status):
    init = [{"name": "init", "restartPolicy": policy, "resources": {"requests": {"cpu": "3"}}}]
    assert judge(node("a", allocatable={"cpu": "8"}), B, cpu("p", "a", 3, initContainers=init)).status == status


def test_ownerless_pods_are_one_warning_for_each_namespace():
    guard = pod("etcd-guard", namespace="openshift-etcd", owner=None)
    (finding,) = judge(A, B, pod("p", owner=None), pod("q", "b", owner=None), guard).findings
    assert (finding.code.name, finding.status, finding.details["pods"]) == ("ownerless_pods", "warn", ["p", "q"])


def test_workers_are_not_drained_when_the_scope_is_the_control_plane():
    full = [A, B, node("m", labels=MASTER, taints=TAINT), cpu("p", "a", 3), cpu("q", "b", 3)]
    assert (judge(*full).status, judge(*full, scope="control_plane").status) == ("warn", "pass")


def test_a_single_node_is_not_drained():
    assert judge(A, cpu("p", "a", 3)).status == "skip"


@pytest.mark.parametrize("kind", ["Pod", "Node"])
def test_a_partial_archive_is_unknown(kind):
    assert run_check(drain_capacity, archive([A, B, cpu("p", "a", 1)], partial=[kind]), "pre").status == "unknown"


@pytest.mark.parametrize("labels", [{"eks.amazonaws.com/compute-type": "fargate"}, {"type": "virtual-kubelet"}])
def test_serverless_pods_need_no_room_on_the_other_nodes(labels):
    assert judge(A, B, node("f", labels=labels, allocatable={"cpu": "16"}), cpu("p", "f", 16)).status == "pass"


def test_a_cordon_explains_the_shortage():
    objects = [A, node("b"), cpu("p", "a", "100m")]
    objects[1].setdefault("spec", {})["unschedulable"] = True
    found = links(judge(*objects), run_check(node_health, objects, "pre"))
    assert found == {"drain_capacity:no_room": "node_health:cordoned"}
