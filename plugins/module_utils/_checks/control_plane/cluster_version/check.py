"""Whether the control plane has arrived at the target."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...api import CLUSTER_VERSIONS, CURRENT, FAIL, FOREVER, INFRASTRUCTURES, KUBERNETES, OPENSHIFT4, ORIGINS, PODS
from ...api import POST, WARN, WHOLE_CLUSTER, Area, Cluster, Code, Effect, Events, Examined, Finding, Json
from ...api import NotApplicable, Note, Option, Part, Ref, Run, Version, by_hand, cluster_check, command, condition
from ...api import condition_is, counted, dig, entries, excerpt, listed, parse_version, risk, shell, verify, way_back
from ...common.openshift.conditions import (
    is_recent,
    lasting,
    message_of,
    operator_refs,
    operators_named,
    quoted,
    seconds_in,
    workloads_named,
)
from ...common.openshift.fixes import awaits
from ...common.openshift.topology import update_fix
from ...common.openshift.update import (
    CLUSTER_VERSION,
    desired_version,
    read_cluster_version,
    refusal,
    requested_release,
    update_under_way,
)
from ...common.target.versions import (
    WRONG_NUMBERING,
    is_newer,
    is_numbered_for,
    reaches,
    skips_a_minor,
    stated_target,
    version_subject,
    wrong_numbering,
)
from .findings import OPERATOR_LOG, REFUSALS, STALLED, UPDATING, look_at, update_finding, way_on
from .log import LOG_EVIDENCE, with_operator_log
from .progress import PROGRESS_EVIDENCE, Progress

# The operator tries again by itself, so a complaint this young may be gone at its next attempt.
RETRY_MINUTES = 5
# How long kubeadm waits for one static pod.
STEP_MINUTES = 5
STATIC_PODS = PODS.where(namespace="kube-system", label_selector="tier=control-plane")


NOT_AT_TARGET = Code(
    "not_at_target",
    "The cluster does not run the target, and is not on its way there.",
    effects=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Run the upgrade, or find in its output where it stopped. If the target is wrong, correct it.",
)
UNCHANGED = Code(
    "unchanged",
    "The target names only a minor, and the cluster runs the same release as in the baseline, so nothing shows "
    "that an upgrade took place.",
    area=Area.PROGRESS,
    severity=[WARN],
    fix="Run the patch update, and give the whole release as the target.",
)
UPDATE_REQUESTED = Code(
    "update_requested",
    "An update was requested, and the cluster-version operator has not taken it up yet.",
    effects=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Wait a few minutes while it fetches and verifies the release. Until then, the request can be withdrawn.",
)
FAILING = Code(
    "failing",
    "The cluster-version operator cannot keep the cluster at its release, and would not finish an update either.",
    explained_by=[Effect.OPERATOR_DOWN, Effect.NODE_STUCK, *REFUSALS],
    severity=[FAIL],
    fix="Repair the operator or the object that its message names. It tries again by itself.",
)
RELEASE_NOT_ACCEPTED = Code(
    "release_not_accepted",
    "The cluster-version operator refuses the requested release, so no update starts and nothing has changed.",
    effects=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    severity=[FAIL],
    fix="Mend what its message names, or withdraw the request with oc adm upgrade --clear.",
)
PARTIAL_HISTORY = Code(
    "partial_history",
    "An earlier update was left for another before it completed, so a step of that release may have been missed.",
    severity=[WARN],
    fix="If every operator is healthy, there is nothing to repair, and the finding can be waived. The history cannot "
    "be changed.",
)

_finding = partial(Finding, subject=CLUSTER_VERSION)
# A fault for which the whole cluster is not where it should be.
_unfinished = partial(_finding, affects={WHOLE_CLUSTER})


@cluster_check(
    codes=[
        NOT_AT_TARGET,
        UNCHANGED,
        WRONG_NUMBERING,
        UPDATE_REQUESTED,
        UPDATING,
        STALLED,
        FAILING,
        RELEASE_NOT_ACCEPTED,
        PARTIAL_HISTORY,
    ],
    part_is_enough=[CLUSTER_VERSIONS, INFRASTRUCTURES, STATIC_PODS, *PROGRESS_EVIDENCE, *LOG_EVIDENCE],
    options={
        "start_seconds": Option(int, 90, "How long a wait allows for an upgrade that shows no sign of starting."),
        "stalled_minutes": Option(int, 180, "After how long an OpenShift 4 control-plane update counts as stalled."),
    },
)
def cluster_version(cluster: Cluster, run: Run) -> Events:
    """After an upgrade the control plane runs the target; on OpenShift 4, the ClusterVersion reports no failure."""
    if cluster.platform == OPENSHIFT4:
        yield from _openshift4(cluster, run)
    elif run.phase == POST:
        yield from _arrival(cluster, run, cluster.version, run.options["start_seconds"])
        yield Examined(1)
    else:
        raise NotApplicable("Before an upgrade, only OpenShift 4 reports on its own version.")


def _openshift4(cluster: Cluster, run: Run) -> Events:
    found = read_cluster_version(cluster)
    yield Examined(1)
    under_way, requested, refused = update_under_way(found), requested_release(found), refusal(found)
    # Only diagnose speaks of the workers here: after an upgrade, machine_config waits for them.
    progress = Progress.read(cluster, found) if run.phase == POST and (under_way or run.diagnosing) else None
    if progress and (under_way or progress.pools_to_go):
        finding = update_finding(progress, run)
        if finding.fix == OPERATOR_LOG:
            finding = with_operator_log(cluster, found, finding)
        yield replace(finding, fix=finding.fix + way_on(progress)) if finding.code == STALLED else finding
    elif condition_is(found, "Failing"):
        finding = with_operator_log(cluster, found, _failing(cluster, found))
        mend = by_hand("Repair what it names. The cluster-version operator tries again by itself.")
        yield replace(finding, fix=finding.fix + mend + awaits("Failing=False", "clusterversion/version"))
    if refused:
        yield _refused(cluster, refused, requested)
    if run.phase == POST and requested and not refused:
        message = f"The update to {excerpt(requested)} is requested; the cluster-version operator has yet to begin it."
        status = WARN if run.diagnosing else FAIL
        fix = by_hand("It first fetches and verifies the release. If that takes over ten minutes, its log says why.")
        fix += OPERATOR_LOG + way_back(update_fix(cluster, shell("oc adm upgrade --clear")))
        yield _unfinished(UPDATE_REQUESTED, status=status, message=message, fix=fix, patience=FOREVER)
    elif run.phase == POST and (heading_for := desired_version(found) if under_way else cluster.version):
        patience = 0 if under_way or refused else run.options["start_seconds"]
        yield from _arrival(cluster, run, heading_for, patience, "is updating to" if under_way else "runs")
    yield from _partial_history(found)


def _arrival(cluster: Cluster, run: Run, actual: Version, patience: float, verb: str = "runs") -> Events:
    target, subject = stated_target(run), version_subject(cluster)
    if target is None:
        if run.target_origin in (CURRENT, None):
            yield Note(f"The cluster {verb} {actual}. With no target and no baseline, nothing shows that it moved.")
    elif not is_numbered_for(target, cluster.platform):
        yield wrong_numbering(cluster, target)
    elif not reaches(actual, target) or _went_back_within(run, actual, target):
        yield _not_at_target(cluster, run, actual, patience, verb)
    elif target.patch is None and actual == run.started_from:
        message = f"The cluster runs {actual}, which is a {target}, but its control plane ran that before the upgrade."
        fix = by_hand(
            "If a patch update was meant, run it, and give the whole release as upgrade_guard_target_version."
        )
        details = {"version": str(actual)}
        yield Finding(
            UNCHANGED, status=WARN, subject=subject, message=message, fix=fix, details=details, patience=patience
        )
    elif actual.patch is None and target.patch is not None:
        yield Note(f"The source shows only the minor, {actual}, so the patch release of {target} was not checked.")


def _went_back_within(run: Run, actual: Version, target: Version) -> bool:
    """A minor as the target, as on 3.11, would take a patch release that is older than the baseline's."""
    before = run.started_from
    return bool(before and target.patch is None and target.takes(before) and before.is_after(actual))


def _not_at_target(cluster: Cluster, run: Run, actual: Version, patience: float, verb: str) -> Finding:
    target = run.require_target()
    message = f"The cluster {verb} {actual}, but the target is {target} ({ORIGINS[str(run.target_origin)]})."
    fix = by_hand("Run the upgrade, or find in its output where it stopped. If the target is wrong, correct it.")
    if is_newer(actual, target):
        message += " The cluster is past the target."
        fix, patience = by_hand("Set upgrade_guard_target_version to the release that was meant."), 0
    elif run.started_from and run.started_from.is_after(actual):
        message += f" It ran {run.started_from} at the pre-check, so it has gone back, or this is an old capture."
    elif restarted := _restarted_lately(cluster):
        message += f" The upgrade may be on its way: {listed(restarted)} started a short while ago."
        patience = FOREVER
    elif actual == run.started_from:
        message += " That is the version from before the upgrade, so the control plane was never upgraded."
    if patience and cluster.platform == OPENSHIFT4:
        is_one_step = target.patch is not None and not skips_a_minor(actual, target)
        start = shell(command("oc", "adm", "upgrade", f"--to={target}")) + verify(
            shell("oc get clusterversion version")
        )
        start += risk(
            "This starts the update, which reboots every node and cannot be undone. Take an etcd backup first."
        )
        fix = update_fix(cluster, start if is_one_step else shell("oc adm upgrade", purpose="See what is offered."))
    subject, details = version_subject(cluster), {"version": str(actual), "target": str(target)}
    return _unfinished(
        NOT_AT_TARGET, status=FAIL, subject=subject, message=message, fix=fix, details=details, patience=patience
    )


def _restarted_lately(cluster: Cluster) -> list[str]:
    """kubeadm replaces etcd first, and the API server tells of the upgrade only minutes later."""
    pods = cluster.detail(STATIC_PODS) if cluster.live and cluster.platform == KUBERNETES else []
    return sorted(pod.name for pod in pods if is_recent(cluster.age(pod.created), STEP_MINUTES))


def _failing(cluster: Cluster, found: Json) -> Finding:
    failing = condition(found, "Failing")
    seconds, operators = seconds_in(cluster, failing), operators_named(message_of(failing))
    message = f"The cluster-version operator has been failing{lasting(seconds)}: {quoted(failing)}"
    patience = FOREVER if update_under_way(found) or is_recent(seconds, RETRY_MINUTES) else 0
    details = {"operators": operators, "reason": dig(failing, "reason", "")}
    fix, held_by = (
        look_at(operators),
        {Ref.part(Part.MASTERS), *operator_refs(operators), *workloads_named(message_of(failing))},
    )
    return _finding(
        FAILING, status=FAIL, message=message, fix=fix, details=details, patience=patience, depends_on=held_by
    )


def _refused(cluster: Cluster, refused: Json, requested: str) -> Finding:
    release = excerpt(requested) or "the release"
    message = f"The cluster-version operator does not accept {release}, so no update to it starts: {quoted(refused)}"
    advice = by_hand("Mend what it names, and it tries again by itself. Do not use --force, which skips every guard.")
    withdraw = shell("oc adm upgrade --clear", purpose="Nothing has changed yet, so the request can be withdrawn.")
    fix = update_fix(cluster, advice + verify(shell("oc adm upgrade")) + way_back(withdraw))
    patience = FOREVER if is_recent(seconds_in(cluster, refused), RETRY_MINUTES) else 0
    details = {"operators": operators_named(message_of(refused)), "reason": dig(refused, "reason", "")}
    return _unfinished(RELEASE_NOT_ACCEPTED, status=FAIL, message=message, fix=fix, details=details, patience=patience)


def _partial_history(found: Json) -> Events:
    left = [entry for entry in entries(found, "status.history")[1:] if entry.get("state") == "Partial"]
    if left:
        versions = [str(parse_version(entry.get("version")) or "an unnamed release") for entry in left]
        message = (
            f"The history shows {counted(len(left), 'release')} that the cluster left before it was complete: "
            f"{listed(versions)}. "
            "A step that belongs to such a release alone may have been missed."
        )
        fix = shell("oc get clusterversion version -o jsonpath='{.status.history}'", "oc get clusteroperators")
        fix += by_hand(
            "The history cannot be changed. If every operator is healthy and at one version, waive this finding."
        )
        yield _finding(PARTIAL_HISTORY, status=WARN, message=message, fix=fix, details={"count": len(left)})
