import pytest

from plugins.module_utils._checks.workloads.workload_rollouts.check import workload_rollouts as CHECK
from tests.fixtures.openshift import clusterversion
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.workload_builders import (
    NEW,
    OLD,
    condition,
    crashing,
    only,
    pod,
    unready,
    unschedulable,
    waiting,
    with_each_field_nulled,
    workload,
)

COMPLETE = [condition("Progressing", True, reason="NewReplicaSetAvailable")]
MOVING = [condition("Progressing", True, reason="ReplicaSetUpdated")]
GIVEN_UP = [condition("Progressing", False, reason="ProgressDeadlineExceeded", message="It has timed out.")]


def check(*objects, **intent):
    return run_check(CHECK, MemorySource(objects, "3.11.0"), **intent)


def replicated(kind, spec=None, want=1, **status):
    status = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas"), want) | status
    return workload(kind, "web", "brokers", NEW, {"replicas": want, **(spec or {})}, status)


def deployment(spec=None, conditions=COMPLETE, **status):
    return replicated("Deployment", spec, conditions=conditions, **status)


def stateful_set(strategy, current="web-1", **status):
    return replicated(
        "StatefulSet", {"updateStrategy": strategy}, currentRevision=current, updateRevision="web-2", **status
    )


def web_pod(image=NEW, suffix="a", **more):
    return pod(f"web-{suffix}", image, owner=("ReplicaSet", "web-abc"), labels={"pod-template-hash": "abc"}, **more)


def member(ordinal, revision):
    return pod(f"web-{ordinal}", owner=("StatefulSet", "web"), labels={"controller-revision-hash": f"web-{revision}"})


def config_pod(image, number):
    labels = {"deploymentconfig": "web", "deployment": f"web-{number}"}
    return pod("web-x", image, owner=("ReplicationController", f"web-{number}"), labels=labels)


REFUSED = [*MOVING, condition("ReplicaFailure", True, message="exceeded quota")]
ON_DELETE, PARTITION = {"type": "OnDelete"}, {"rollingUpdate": {"partition": 1}}
CASES = {
    "finished": ([deployment(), web_pod()], None, "pass"),
    "scaled to zero": ([deployment(want=0)], None, "pass"),
    "crashing long after its rollout": ([deployment(readyReplicas=0), crashing(web_pod())], None, "pass"),
    "dead controller": ([deployment(observedGeneration=1), web_pod(OLD)], "not_observed", "fail"),
    "moving": ([deployment(conditions=MOVING, replicas=2), web_pod(), web_pod(OLD, "b")], "in_progress", "fail"),
    "moving, same image": (
        [deployment(conditions=MOVING, replicas=2), web_pod(), web_pod(NEW, "b")],
        "in_progress",
        "fail",
    ),
    "bad image": (
        [deployment(conditions=GIVEN_UP, replicas=2), waiting(web_pod(), "ImagePullBackOff"), web_pod(OLD, "b")],
        "stuck_image_pull",
        "fail",
    ),
    "no room for the new pod": (
        [deployment(conditions=MOVING, replicas=2), unschedulable(web_pod()), web_pod(OLD, "b")],
        "stuck_scheduling",
        "fail",
    ),
    "new pod never ready": (
        [deployment(conditions=MOVING, replicas=2), unready(web_pod()), web_pod(OLD, "b")],
        "stuck_not_ready",
        "fail",
    ),
    "given up": ([deployment(conditions=GIVEN_UP, updatedReplicas=0), web_pod(OLD)], "stalled", "fail"),
    "refused": ([deployment(conditions=REFUSED, updatedReplicas=0), web_pod(OLD)], "pods_missing", "fail"),
    "short": ([deployment(want=2, replicas=1), web_pod()], "pods_missing", "warn"),
    "green over an old image": ([deployment(), web_pod(OLD)], "not_replaced", "fail"),
    "pods listed before the end": (
        [deployment(conditions=[COMPLETE[0] | {"lastUpdateTime": ago(seconds=1)}]), web_pod(OLD)],
        "in_progress",
        "fail",
    ),
    "members listed before the end": ([stateful_set({}, current="web-2"), member(0, 1)], "in_progress", "fail"),
    "rewritten": ([deployment(), web_pod(NEW.replace(".com", ".net"))], "image_rewritten", "warn"),
    "paused": ([deployment({"paused": True}, updatedReplicas=0), web_pod(OLD)], "paused", "warn"),
    "paused with nothing to do": ([deployment({"paused": True}), web_pod()], None, "pass"),
    "old pod leaving": ([deployment(), web_pod(), web_pod(OLD, "b", deletionTimestamp=ago(seconds=5))], None, "pass"),
    "old pod lingering": (
        [deployment(), web_pod(), web_pod(OLD, "b", deletionTimestamp=ago(hours=1))],
        "stuck_terminating",
        "warn",
    ),
    "OnDelete": ([stateful_set(ON_DELETE, updatedReplicas=0), member(0, 1)], "on_delete", "fail"),
    "OnDelete, done": ([stateful_set(ON_DELETE), member(0, 2)], None, "pass"),
    "partition": (
        [stateful_set(PARTITION, want=2, updatedReplicas=1), member(0, 1), member(1, 2)],
        "partitioned",
        "warn",
    ),
    "above the partition": (
        [stateful_set(PARTITION, want=2, updatedReplicas=0), member(0, 1), member(1, 1)],
        "in_progress",
        "fail",
    ),
    "last member crashes": ([stateful_set({}, readyReplicas=0), crashing(member(0, 2))], "stuck_crashing", "fail"),
    "members current": ([stateful_set({}, current="web-2"), member(0, 2)], None, "pass"),
    "config deployed": ([replicated("DeploymentConfig", latestVersion=2), config_pod(NEW, 2)], None, "pass"),
    "config rolled back": (
        [replicated("DeploymentConfig", latestVersion=2, updatedReplicas=0, conditions=GIVEN_UP), config_pod(NEW, 1)],
        "stalled",
        "fail",
    ),
}


@pytest.mark.parametrize(("objects", "code", "status"), CASES.values(), ids=CASES)
def test_causes(objects, code, status):
    outcome = check(*objects)
    assert (outcome.status, codes(outcome)) == (status, [(code, status)] if code else [])


@pytest.mark.parametrize("case", ["paused", "short", "old pod lingering"])
def test_the_platform_is_held_to_more(case):
    assert check(*CASES[case][0], options={"platform_namespaces": ["brokers"]}).status == "fail"


def test_a_config_with_no_trigger_needs_a_rollout_not_a_new_pod():
    finding = only(check(replicated("DeploymentConfig", latestVersion=1), config_pod(OLD, 1)))
    assert (finding.code.name, finding.remedy) == ("not_replaced", "oc rollout latest -n brokers deploymentconfig/web")


def test_progress_is_not_taken_from_green_counters():
    assert check(deployment(), web_pod(OLD)).observation["rollouts"][0]["updated"] == 0


def test_saved_without_pods():
    def saved(item):
        return codes(run_check(CHECK, MemorySource([item], layout="saved")))

    assert saved(deployment()) == [("not_carried", "unknown")]
    assert ("in_progress", "fail") in saved(deployment(conditions=MOVING, replicas=2))


@pytest.mark.parametrize("case", ["bad image", "partition", "config rolled back"])
def test_null_fields_never_raise(case):
    for variant in with_each_field_nulled(CASES[case][0]):
        assert ("internal_error", "error") not in codes(check(*variant))


def test_an_istio_gateway_leaves_its_image_to_the_injector():
    gateway = deployment()
    gateway["spec"]["template"]["spec"]["containers"][0]["image"] = "auto"
    assert check(gateway, web_pod("docker.io/istio/proxyv2:1.27.1")).status == "pass"


@pytest.mark.parametrize(("revision", "status"), [("1", "warn"), ("2", "fail")])
def test_a_users_deployment_that_never_worked_is_no_unfinished_rollout_for_having_been_scaled(revision, status):
    broken = deployment(conditions=GIVEN_UP, readyReplicas=0)
    broken["metadata"]["annotations"] = {"deployment.kubernetes.io/revision": revision}
    assert codes(check(broken, crashing(web_pod()))) == [("stuck_crashing", status)]


@pytest.mark.parametrize(("namespace", "offered"), [("shop", True), ("openshift-dns", False)])
def test_going_back_is_not_offered_where_an_operator_would_undo_it(namespace, offered):
    objects = [item | {"metadata": item["metadata"] | {"namespace": namespace}} for item in CASES["bad image"][0]]
    assert ("rollout undo" in only(run_check(CHECK, [clusterversion(), *objects])).remedy) == offered
