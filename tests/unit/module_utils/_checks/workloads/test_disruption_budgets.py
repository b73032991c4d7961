import pytest

from plugins.module_utils._checks.workloads.disruption_budgets.check import disruption_budgets
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import MASTER, archive, node, pod, thing

NODES = [node("a"), node("b")]
CORDONED = [node("a", unschedulable=True), node("b")]
PODS = [pod("web-1", "a"), pod("web-2", "b")]
WEB = {"matchLabels": {"app": "web"}}


def budget(name="web", *, healthy=2, wanted=2, expected=2, condition=None, metadata=None, **spec):
    status = {
        "currentHealthy": healthy,
        "desiredHealthy": wanted,
        "expectedPods": expected,
        "disruptionsAllowed": max(healthy - wanted, 0) if expected else 0,
        "conditions": [{"type": "DisruptionAllowed", **(condition or {})}],
    }
    return thing("PodDisruptionBudget", name, "shop", metadata, spec={"selector": WEB, **spec}, status=status)


def before(*objects, **intent):
    return run_check(disruption_budgets, [*NODES, *objects], "pre", **intent)


def test_a_budget_with_room_passes():
    outcome = before(budget(wanted=1), *PODS)
    assert (outcome.status, outcome.examined) == ("pass", 1)


def test_a_budget_that_never_allows_names_its_pods_and_nodes():
    (finding,) = before(budget(minAvailable=2), *PODS).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == (
        "never_allows",
        "fail",
        "PodDisruptionBudget/shop/web",
    )
    assert (finding.details["nodes"], finding.details["pods"]) == (["a", "b"], ["web-1", "web-2"])
    assert '"minAvailable": 1' in finding.remedy
    assert finding.patience == 0


def test_a_budget_that_waits_for_pods_warns_and_holds_only_the_ready_ones():
    (finding,) = before(budget(healthy=1, wanted=1), pod("web-1"), pod("web-2", "b", ready=False)).findings
    assert (finding.code.name, finding.status, finding.details["pods"]) == ("awaits_pods", "warn", ["web-1"])
    assert finding.details["unready_pods"] == ["web-2"]


@pytest.mark.parametrize(("policy", "status"), [(None, "warn"), ("AlwaysAllow", "pass")])
def test_an_unready_pod_is_held_unless_the_policy_lets_it_go(policy, status):
    crashing = budget(healthy=0, wanted=0, expected=1, unhealthyPodEvictionPolicy=policy)
    assert before(crashing, pod("web-1", ready=False)).status == status


def test_zero_expected_pods_is_fine():
    assert before(budget(healthy=0, wanted=1, expected=0)).status == "pass"


@pytest.mark.parametrize(
    "unheld",
    [
        pod("p", owner="DaemonSet"),
        pod("p", phase="Succeeded"),
        pod("p", phase="Pending", ready=False),
        pod("p", metadata={"deletionTimestamp": ago(seconds=5)}),
        pod("p", metadata={"annotations": {"kubernetes.io/config.mirror": "x"}}),
    ],
)
def test_pods_that_a_drain_need_not_ask_about_are_not_held(unheld):
    assert before(budget(healthy=1, wanted=1, expected=1), unheld).status == "pass"


@pytest.mark.parametrize(
    ("version", "selector", "status"),
    [
        ("policy/v1", {}, "fail"),
        ("policy/v1beta1", {}, "pass"),
        ("policy/v1", None, "pass"),
        ("policy/v1", {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}, "fail"),
        ("policy/v1", {**WEB, "matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]}, "pass"),
    ],
)
def test_selectors_decide_which_budgets_overlap(version, selector, status):
    second = budget("zz", wanted=1, selector=selector) | {"apiVersion": version}
    outcome = before(budget(wanted=1), second, *PODS)
    assert outcome.status == status
    assert [f.details["budgets"] for f in outcome.findings] == [["web", "zz"]] * (status == "fail")


def test_a_budget_selects_only_in_its_namespace():
    assert before(budget(wanted=1), budget("other", wanted=1), pod("p", namespace="elsewhere")).status == "pass"


@pytest.mark.parametrize("condition", [None, {"reason": "SyncFailed", "message": "no scale subresource"}])
def test_pods_that_cannot_be_counted_block(condition):
    assert codes(before(budget(wanted=0, expected=0, condition=condition), *PODS)) == [("uncountable", "fail")]


def test_a_budget_that_no_controller_has_seen_warns():
    unseen = budget(metadata={"generation": 1}) | {"status": None}
    assert codes(before(unseen, *PODS)) == [("not_observed", "warn")]


def test_a_virtual_machine_that_migrates_itself_only_warns():
    owned = budget(metadata={"ownerReferences": [{"apiVersion": "kubevirt.io/v1"}]})
    assert codes(before(owned, *PODS)) == [("never_allows", "warn")]


def test_a_single_node_is_not_drained():
    assert run_check(disruption_budgets, [node("a"), budget(), *PODS], "pre").status == "skip"


def test_a_budget_that_cannot_count_or_that_overlaps_only_warns_on_a_worker_that_is_not_drained():
    budgets = budget(wanted=0, expected=0), budget("other", wanted=0, expected=0)
    found = codes(before(node("m", labels=MASTER), *budgets, *PODS, scope="control_plane"))
    assert set(found) == {("overlapping", "warn"), ("uncountable", "warn")}


def test_workers_only_warn_when_the_scope_is_the_control_plane():
    master = node("m", labels=MASTER)
    assert before(master, budget(), *PODS, scope="control_plane").status == "warn"
    assert before(master, budget(), pod("web-1", "m"), scope="control_plane").status == "fail"


def test_afterwards_only_pods_on_cordoned_nodes_count():
    assert run_check(disruption_budgets, [*NODES, budget(), *PODS]).status == "skip"
    assert run_check(disruption_budgets, [*CORDONED, budget(), pod("web-2", "b")]).status == "pass"
    (finding,) = run_check(disruption_budgets, [*CORDONED, budget(), *PODS]).findings
    assert (finding.status, finding.details["nodes"]) == ("fail", ["a"])


@pytest.mark.parametrize(("minutes", "status"), [(1, "warn"), (60, "fail")])
def test_a_drain_may_wait_a_while_for_pods(minutes, status):
    waiting = budget(healthy=1, wanted=1, condition={"lastTransitionTime": ago(minutes=minutes)})
    assert codes(run_check(disruption_budgets, [*CORDONED, waiting, pod("web-1")])) == [("awaits_pods", status)]


def test_an_old_server_cannot_patch_a_budget():
    (finding,) = run_check(disruption_budgets, MemorySource([*NODES, budget(), *PODS], "3.11.0"), "pre").findings
    assert finding.fix.steps[-1].command.endswith('"$old_pdb_shop_web" && oc delete pdb -n shop web --timeout=2m')
    assert finding.fix.way_back[0].command == 'oc create -f "$old_pdb_shop_web"'


def test_an_archive_without_user_namespaces_is_unknown():
    assert run_check(disruption_budgets, archive(NODES, partial=["PodDisruptionBudget"]), "pre").status == "unknown"


def test_without_pods_the_counters_decide():
    outcome = run_check(disruption_budgets, archive([*NODES, budget()], absent=["Pod"]), "pre")
    assert codes(outcome) == [("never_allows", "fail"), ("not_carried", "unknown")]


def test_a_node_that_the_archive_lacks_may_be_draining():
    assert run_check(disruption_budgets, archive(NODES, partial=["Node"])).status == "unknown"


def test_for_one_node_only_the_budgets_of_its_pods_count():
    objects = [budget(minAvailable=2), pod("web-1", "b"), pod("web-2", "b")]
    assert before(*objects, node="a").status == "pass"
    (finding,) = before(budget(minAvailable=2), *PODS, node="a").findings
    assert (finding.code.name, finding.details["pods"]) == ("never_allows", ["web-1"])
    assert '"minAvailable": 1' in finding.remedy


def test_longhorns_budgets_are_left_to_longhorn():
    labels = {"longhorn.io/component": "instance-manager"}
    own = budget(healthy=1, wanted=1, expected=1, selector={"matchLabels": labels})
    (finding,) = before(own, pod("instance-manager", metadata={"labels": labels})).findings
    assert (finding.code.name, finding.status) == ("never_allows", "warn")
    assert "patch" not in finding.remedy


def test_karpenter_drains_without_a_cordon():
    leaving = node("a", taints=[{"key": "karpenter.sh/disrupted", "effect": "NoSchedule"}])
    assert codes(run_check(disruption_budgets, [leaving, node("b"), budget(), *PODS])) == [("never_allows", "fail")]


@pytest.mark.parametrize(("topology", "status"), [("SingleReplica", "skip"), ("HighlyAvailable", "fail")])
def test_single_node_openshift_does_not_drain_its_added_workers(topology, status):
    annotations = {"machineconfiguration.openshift.io/controlPlaneTopology": topology}
    nodes = [thing("Node", name, None, {"annotations": annotations}) for name in "ab"]
    assert run_check(disruption_budgets, [*nodes, budget(), *PODS], "pre").status == status


def replica(name, **state):
    owner = [{"kind": "ReplicaSet", "name": "web-abc", "controller": True}]
    metadata = {"labels": {"app": "web", "pod-template-hash": "abc"}, "ownerReferences": owner}
    return pod(name, metadata=metadata | state.pop("metadata", {}), **state)


def deployment(replicas):
    return thing("Deployment", "web", "shop", spec={"replicas": replicas})


@pytest.mark.parametrize(
    ("others", "code"),
    [
        ([replica("evicted", phase="Failed", ready=False)], "never_allows"),
        ([pod("migration", owner="Job", phase="Succeeded", ready=False)], "never_allows"),
        ([replica("leaving", metadata={"deletionTimestamp": ago(seconds=5)})], "never_allows"),
        ([replica("surge", ready=False), deployment(1)], "never_allows"),
        ([replica("not-yet-replaced", phase="Failed", ready=False), deployment(2)], "awaits_pods"),
        ([pod("db-1", owner="StatefulSet", phase="Failed", ready=False)], "awaits_pods"),
    ],
)
def test_a_pod_that_will_never_count_is_not_waited_for(others, code):
    (finding,) = before(budget(healthy=1, wanted=1, minAvailable=1), replica("web-1"), *others).findings
    assert finding.code.name == code
    assert ('"minAvailable": 0' in finding.remedy) == (code == "never_allows")


def test_replicas_that_the_selector_leaves_out_are_not_waited_for():
    standbys = [pod(name, metadata={"labels": {"app": "standby"}}) for name in ("web-2", "web-3")]
    (finding,) = before(budget(healthy=1, expected=3, maxUnavailable=1), pod("web-1"), *standbys).findings
    assert (finding.code.name, '"minAvailable": 0' in finding.remedy) == ("never_allows", True)


def test_a_failure_to_count_is_not_blamed_on_the_controller_manager():
    failed = {"reason": "SyncFailed", "message": "jobs.batch does not implement the scale subresource"}
    unseen = budget(healthy=0, wanted=0, expected=0, condition=failed, metadata={"generation": 1}, maxUnavailable=1)
    (finding,) = before(unseen, *PODS).findings
    assert (finding.code.name, finding.status, "jobs.batch" in finding.message) == ("uncountable", "fail", True)


def test_a_budget_with_no_limit_allows_nothing():
    assert "neither minAvailable" in before(budget(wanted=0, expected=0), *PODS).findings[0].message


def test_an_allowance_for_an_earlier_spec_does_not_count():
    assert codes(before(budget(wanted=1, metadata={"generation": 2}), *PODS)) == [("not_observed", "warn")]


@pytest.mark.parametrize("wanted", [1, 2])
def test_quoted_numbers_read_as_numbers(wanted):
    plain = budget(wanted=wanted, minAvailable=wanted)
    numbers = {key: str(value) for key, value in plain["status"].items() if isinstance(value, int)}
    quoted = budget(minAvailable=str(wanted)) | {"status": numbers}
    assert before(quoted, *PODS).records() == before(plain, *PODS).records()


@pytest.mark.parametrize(
    ("closed", "started", "found"),
    [(30, 30, []), (900, 30, [("awaits_pods", "warn")]), (30, 900, [("awaits_pods", "warn")])],
)
def test_a_budget_that_a_normal_rollout_has_just_closed_is_no_alarm(closed, started, found):
    waiting = budget(healthy=1, wanted=1, condition={"lastTransitionTime": ago(seconds=closed)}, maxUnavailable=1)
    new = pod("web-2", ready=False, metadata={"creationTimestamp": ago(seconds=started)})
    assert codes(before(waiting, PODS[0], new)) == found


def test_a_budget_that_never_allows_is_not_excused_by_a_rollout():
    strict = budget(healthy=1, condition={"lastTransitionTime": ago(seconds=30)}, maxUnavailable=0)
    new = pod("web-2", ready=False, metadata={"creationTimestamp": ago(seconds=30)})
    assert codes(before(strict, PODS[0], new)) == [("never_allows", "fail")]


@pytest.mark.parametrize(
    ("minutes", "neighbour", "status"), [(40, "Job", "fail"), (5, "Job", "warn"), (40, "ReplicaSet", "warn")]
)
def test_an_operator_that_keeps_its_budget_through_a_drain_holds_it(minutes, neighbour, status):
    cordon = {"key": "node.kubernetes.io/unschedulable", "timeAdded": ago(minutes=minutes)}
    nodes = node("a", unschedulable=True, taints=[cordon]), node("b")
    owned = budget(metadata={"ownerReferences": [{"apiVersion": "postgresql.cnpg.io/v1"}]})
    other = pod("other", namespace="tools", owner=neighbour)
    (finding,) = run_check(disruption_budgets, [*nodes, owned, *PODS, other]).findings
    assert (finding.status, "has not let go" in finding.message) == (status, status == "fail")
    assert "patch" not in finding.remedy
