"""Why a Deployment, StatefulSet or DeploymentConfig has not finished rolling out."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace

from ...api import FAIL, WARN, Finding, Pod, Run, annotations_of, by_hand, condition, condition_is, counted, dig
from ...api import excerpt, number_in, risk, sentence, verify
from ...common.pods.workloads import Workload, in_scope
from ..rollout_codes import PARTITIONED, PAUSED, STALLED
from ..rollouts import Rollout

# How far apart in time the lists of one pass can be.
LISTING_SECONDS = 60
_COMPLETE = ("NewReplicaSetAvailable", "NewReplicationControllerAvailable")


def rollout_finding(rollout: Rollout, run: Run, platform: bool) -> Finding | None:
    """Old pods fail wherever they are. A user's own choices, and trouble with no rollout behind it, only warn."""
    workload, mild = rollout.workload, FAIL if platform else WARN
    if not workload.observed:
        return rollout.not_observed()
    if dig(workload.item, "spec.paused"):
        return replace(_paused(rollout), status=mild) if rollout.old or _counts_old_pods(workload) else None
    if workload.on_delete:
        if old := in_scope(rollout.cluster, run, rollout.old):
            return rollout.on_delete(old)
    elif held := [pod for pod in rollout.old if _is_behind_partition(workload, pod)]:
        if len(held) == len(rollout.old) and not rollout.terminating and all(pod.ready for pod in rollout.current):
            return replace(_partitioned(rollout), status=WARN)
        return _unfinished(rollout)
    elif _is_unfinished(rollout):
        never_changed = not rollout.old and _is_first_revision(workload)
        return _unfinished(rollout) if platform or not never_changed else _softened(_unfinished(rollout))
    elif rollout.old:
        return rollout.in_progress(rollout.old) if _just_finished(rollout) else _not_replaced(rollout)
    # The health of pods whose rollout is over is the business of pod_health.
    finding = replace(rollout, current=[]).stuck(stopping_old_pods(rollout)) or _short_of_pods(rollout)
    finding = finding or rollout.coming_back(run)
    return finding if platform or finding is None else _softened(finding)


def old_revisions(workload: Workload, pods: Sequence[Pod]) -> set[str]:
    """The names of the pods of an earlier revision. A Deployment's pods do not say; its counters do."""
    if workload.kind == "StatefulSet":
        # Not currentRevision, which OnDelete leaves behind for good.
        label, newest = "controller-revision-hash", dig(workload.item, "status.updateRevision", "")
    else:
        number = workload.counter("latestVersion")
        label, newest = "deployment", f"{workload.name}-{number}" if number else ""
    return {pod.name for pod in pods if newest and pod.labels.get(label, newest) != newest}


def _is_first_revision(workload: Workload) -> bool:
    """The generation also rises when a workload is scaled."""
    return (
        dig(workload.item, "metadata.generation", 0) <= 1
        or annotations_of(workload.item).get("deployment.kubernetes.io/revision") == "1"
        or workload.counter("latestVersion") == 1
    )


def _softened(finding: Finding) -> Finding:
    return replace(finding, status=WARN, patience=0)


def _counts_old_pods(workload: Workload) -> bool:
    return workload.counter("replicas") > workload.counter("updatedReplicas")


def _is_unfinished(rollout: Rollout) -> bool:
    workload = rollout.workload
    if workload.kind == "StatefulSet":
        revisions = {dig(workload.item, f"status.{name}Revision", "") for name in ("current", "update")}
        return len(revisions) > 1 or (bool(rollout.old) and _counts_old_pods(workload))
    progressing = condition(workload.item, "Progressing")
    if _counts_old_pods(workload):
        return True
    short = min(workload.counter("updatedReplicas"), workload.ready) < workload.desired
    # A Deployment with no progress deadline has no such condition, so only its old pods can tell.
    return short and progressing.get("reason") not in _COMPLETE and bool(progressing or rollout.old)


def _unfinished(rollout: Rollout) -> Finding:
    workload = rollout.workload
    stuck = rollout.stuck(rollout.terminating) or rollout.stuck_on_old()
    if stuck := stuck or (rollout.refused() if workload.is_short else None):
        return stuck
    if not condition_is(workload.item, "Progressing", "False"):
        return rollout.in_progress(rollout.old + [pod for pod in rollout.current if not pod.ready])
    status = sentence(excerpt(dig(condition(workload.item, "Progressing"), "message", "")))
    message = f"The rollout has stopped making progress. {status} {rollout.old_pods_sentence(rollout.old)}"
    fix = by_hand("Its events say why.") + rollout.shell("describe")
    if workload.kind == "DeploymentConfig":
        fix += by_hand(f"When that is fixed: {rollout.shell('rollout latest')}")
    finding = rollout.finding(STALLED, message, fix, rollout.old)
    return replace(finding, depends_on={pod.ref for pod in rollout.current})


def _just_finished(rollout: Rollout) -> bool:
    """Whether the old pods may have been listed a moment before the status was."""
    if not rollout.cluster.live:
        return False
    if rollout.workload.kind == "StatefulSet":
        return bool(old_revisions(rollout.workload, rollout.old))
    age = rollout.cluster.age(condition(rollout.workload.item, "Progressing").get("lastUpdateTime"))
    return age is not None and age < LISTING_SECONDS


def _not_replaced(rollout: Rollout) -> Finding:
    finding, workload = rollout.not_replaced(rollout.old), rollout.workload
    if workload.kind != "DeploymentConfig":
        return finding
    # With no trigger the template changes and nothing follows; a deleted pod would come back as it was.
    return replace(finding, fix=rollout.shell("rollout latest"))


def stopping_old_pods(rollout: Rollout) -> list[Pod]:
    """The counters leave out terminating pods, even those that run on for hours."""
    return rollout.differing(rollout.terminating)


def _short_of_pods(rollout: Rollout) -> Finding | None:
    workload = rollout.workload
    have = max(workload.counter("replicas"), len(rollout.current + rollout.old))
    # A test DeploymentConfig is scaled down after each rollout.
    if have >= workload.desired or dig(workload.item, "spec.test"):
        return None
    message = f"It has {have} of its {counted(workload.desired, 'pod')}."
    return rollout.refused() or rollout.stuck() or rollout.pods_missing(message, workload.desired - have)


def _paused(rollout: Rollout) -> Finding:
    message = f"{rollout.old_pods_sentence(rollout.old)} The rollout is paused, so waiting will not help."
    return rollout.finding(PAUSED, message, rollout.shell("rollout resume") + verify(rollout.follow()), rollout.old)


def _partition(workload: Workload) -> int:
    return dig(workload.item, "spec.updateStrategy.rollingUpdate.partition", 0)


def _is_behind_partition(workload: Workload, pod: Pod) -> bool:
    ordinal = number_in(pod.name.rpartition("-")[2])
    first = dig(workload.item, "spec.ordinals.start", 0)
    return ordinal is not None and 0 <= ordinal - first < _partition(workload)


def _partitioned(rollout: Rollout) -> Finding:
    workload = rollout.workload
    message = f"{rollout.old_pods_sentence(rollout.old)} The partition of {_partition(workload)} holds them back."
    patch = json.dumps({"spec": {"updateStrategy": {"rollingUpdate": {"partition": 0}}}})
    fix = risk("Someone may be trying the new template on a few pods first. This gives it to all of them.")
    fix += rollout.shell("patch", "-p", patch) + verify(rollout.follow())
    return rollout.finding(PARTITIONED, message, fix, rollout.old)
