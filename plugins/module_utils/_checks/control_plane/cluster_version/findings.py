"""The one finding about an OpenShift 4 update that has not ended."""

from __future__ import annotations

from dataclasses import replace

from ...api import FAIL, FOREVER, WARN, WHOLE_CLUSTER, Area, Code, Effect, Finding, Fix, Json, Part, Ref, Run, Status
from ...api import by_hand, command, condition, condition_is, counted, dig, listed, shell, verify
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
from ...common.openshift.fixes import NO_WAY_BACK, later_patch
from ...common.openshift.topology import update_fix
from ...common.openshift.update import CLUSTER_VERSION, is_installing, release_named, slow_operators, update_under_way
from .log import refused_object
from .progress import Progress

OPERATOR_LOG = shell("oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=50")
_FOLLOW = shell("oc get clusterversion,clusteroperators,machineconfigpools")

# What keeps the operator from applying a manifest, or its workload from coming up.
REFUSALS = (Effect.API_DOWN, Effect.POD_DOWN, Effect.WEBHOOK_DOWN)

UPDATING = Code(
    "updating",
    "The update, or the installation, is under way and nothing holds it up. In diagnose that only warns.",
    effects=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Let it finish. With upgrade_guard_wait_timeout, post_upgrade waits for it.",
)
STALLED = Code(
    "stalled",
    "The update has begun, but is failing, is held up or has taken too long.",
    effects=[Effect.UPGRADE_UNFINISHED],
    explained_by=[
        Effect.OPERATOR_DOWN,
        *REFUSALS,
        Effect.NODE_STUCK,
        Effect.NODE_DOWN,
        Effect.POOL_BEHIND,
        Effect.OPERATOR_BEHIND,
    ],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Repair what holds it up, and it goes on by itself. If the release is at fault, update to a later patch "
    "release: there is no supported way back but a restore of etcd.",
)


def update_finding(progress: Progress, run: Run) -> Finding:
    cluster, found = progress.cluster, progress.cluster_version
    entry, progressing = update_under_way(found), condition(found, "Progressing")
    running = cluster.age(entry.get("startedTime"))
    failing = condition(found, "Failing") if condition_is(found, "Failing") else {}
    slow, holds = slow_operators(cluster, found, progress.operators), progress.holds()
    operators = slow or operators_named(f"{message_of(failing)}\n{message_of(progressing)}")
    if refused := refused_object(message_of(failing)):
        operators = operators_named(message_of(failing))
    opening = _opening(found, running)
    if failing:
        trouble = f"{opening}, and failing{lasting(seconds_in(cluster, failing))}: {quoted(failing)}"
    elif slow:
        trouble = f"{opening}, and has waited on {listed(slow)} for longer than expected. {quoted(progressing)}"
    elif holds:
        trouble, operators = f"{opening}, but {listed(holds.values())}.", []
    elif running is not None and not is_recent(running, run.options["stalled_minutes"]):
        trouble = f"{opening}, which is long. {quoted(progressing)}"
    else:
        return _on_its_way(progress, run, running, operators)
    fix = _FOLLOW if holds and not operators and not refused else look_at(operators)
    stalled = _finding(progress, STALLED, FAIL, f"{trouble} {progress.summary()}", fix, operators)
    held_by = {*operator_refs(operators), *workloads_named(message_of(failing))}
    # A pool that will hold the update up later is not why it waits for something else now.
    if not refused and (not slow or "machine-config" in slow):
        held_by |= {Ref.part(Part.MASTERS), *holds}
    return replace(stalled, depends_on=held_by)


def look_at(operators: list[str]) -> Fix:
    return shell(command("oc", "describe", "clusteroperator", *operators)) if operators else OPERATOR_LOG


def way_on(progress: Progress) -> Fix:
    """How a half-done update goes on, and whether it can be undone."""
    found = progress.cluster_version
    fix = by_hand("Repair what holds it up. It then goes on by itself, and needs no new request and no --force.")
    if not is_installing(found):
        fix += update_fix(progress.cluster, later_patch(found)) + NO_WAY_BACK
    return fix + verify(shell("oc get clusterversion version"))


def _opening(found: Json, running: float | None) -> str:
    if not update_under_way(found):
        return f"The update to {release_named(found)} is done on the control plane and running on the other nodes"
    what = "installation of" if is_installing(found) else "update to"
    return f"The {what} {release_named(found)} has been running{lasting(running)}"


def _on_its_way(progress: Progress, run: Run, running: float | None, operators: list[str]) -> Finding:
    found = progress.cluster_version
    message = f"{_opening(found, running)}."
    if update_under_way(found):
        verb = "Installing" if is_installing(found) else "Updating to"
        message = f"{verb} {release_named(found)}{lasting(running)}. {quoted(condition(found, 'Progressing'))}"
    if (minutes := progress.minutes_left()) is not None:
        left = counted(minutes, "minute") if minutes < 180 else counted(round(minutes / 60), "hour")
        message += f" {progress.summary()} About {left} left."
    fix = by_hand("Let it finish: post_upgrade waits for it if upgrade_guard_wait_timeout is set.") + _FOLLOW
    finding = _finding(progress, UPDATING, WARN if run.diagnosing else FAIL, message, fix, operators)
    details = {**finding.details, "minutes_left": minutes}
    return replace(finding, details=details, affects={WHOLE_CLUSTER, *progress.disturbed()})


def _finding(progress: Progress, code: Code, status: Status, message: str, fix: Fix, operators: list[str]) -> Finding:
    details = {
        "operators": operators,
        "version": release_named(progress.cluster_version),
        "started": dig(update_under_way(progress.cluster_version), "startedTime"),
        "phase": progress.phase,
        "working_on": [machine.name for machine in progress.working],
    }
    return Finding(
        code,
        status=status,
        subject=CLUSTER_VERSION,
        message=message,
        fix=fix,
        details=details,
        patience=FOREVER,
        affects={WHOLE_CLUSTER},
        depends_on={WHOLE_CLUSTER},
    )
