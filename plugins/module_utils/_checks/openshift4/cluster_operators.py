"""The health and the versions of OpenShift 4's cluster operators."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import Any

from ..api import CLUSTER_OPERATORS, CLUSTER_VERSIONS, DAEMON_SETS, DEPLOYMENTS, FAIL, FOREVER, NODES, OPENSHIFT4, POST
from ..api import STATEFUL_SETS, WARN, WHOLE_CLUSTER, Area, Cluster, Code, Effect, Events, Every, Examined, Finding, Fix
from ..api import Gap, Json, NotCarried, Option, Part, Ref, Run, Status, Version, by_hand, cluster_check, command
from ..api import condition, condition_is, dig, entries, excerpt, is_control_plane, listed, name_of, ref_of, shell
from ..api import verify
from ..common.explanation.explainer import POD_EVIDENCE, Explainer
from ..common.openshift import update
from ..common.openshift.conditions import (
    blamed_in,
    is_recent,
    lasting,
    message_of,
    nodes_named,
    quoted,
    seconds_in,
    workloads_named,
)
from ..common.openshift.fixes import awaits
from ..common.target.versions import is_numbered_for, reaches, stated_target

# With more operators than this behind, the cause is the update itself and not any one of them.
MOST_NAMED_SINGLY = 5
# `oc adm upgrade status` says nothing of a fault this young: operators have them as their pods are replaced.
ROUTINE_MINUTES = 5
# Of the workloads that one operator may mean.
MOST_FOLLOWED = 10
_SHORT_OF_A_MASTER = re.compile("NodeInstaller|NodeController|nodes are failing|requested instances are unavailable")
# Nearly every operator lists these among its related objects, so they tell nothing about any.
_SHARED_NAMESPACES = frozenset(("openshift", "openshift-config", "openshift-config-managed", "kube-system"))
_CAUSES = (
    Effect.OPERATOR_DOWN,
    Effect.NODE_STUCK,
    Every(Effect.ETCD_DEGRADED),
    Effect.POD_DOWN,
    Effect.WEBHOOK_DOWN,
    Effect.NODE_DOWN,
    Effect.POOL_BEHIND,
    Effect.ROLLOUT_UNFINISHED,
)

_operator_down = partial(Code, effects=[Effect.OPERATOR_DOWN], explained_by=_CAUSES)
UNAVAILABLE = _operator_down(
    "unavailable",
    "The operator's component is not available, and an update stops at it. That only warns while it is recent.",
    severity=[FAIL, WARN],
    fix="Repair the pod, the node or the other operator that its message names.",
)
DEGRADED = _operator_down(
    "degraded",
    "The operator is degraded, or cannot tell whether it is, and an update stops at it in both cases. That only "
    "warns while it is recent, or if the operator has no such condition at all.",
    severity=[FAIL, WARN],
    fix="Repair the pod, the node or the other operator that its message names.",
)
PROGRESSING = Code(
    "progressing",
    "The operator has been rolling something out for longer than expected. That fails where an update waits on it.",
    effects=[Effect.OPERATOR_BEHIND],
    explained_by=[Effect.NODE_STUCK, Effect.POD_DOWN, Effect.NODE_DOWN, Effect.ROLLOUT_UNFINISHED],
    severity=[FAIL, WARN],
    fix="Find the workload or the node that its message names, and repair that.",
)
NOT_UPDATED = Code(
    "not_updated",
    "The operator does not report the target version, so its part of the update has not ended.",
    effects=[Effect.OPERATOR_BEHIND],
    explained_by=[Effect.OPERATOR_DOWN, Effect.NODE_STUCK, Effect.POD_DOWN, Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Wait for the update to reach it. If the update has stopped, start with the operator that it waits on.",
)


@cluster_check(
    codes=[UNAVAILABLE, DEGRADED, PROGRESSING, NOT_UPDATED],
    platforms=(OPENSHIFT4,),
    needs=[CLUSTER_OPERATORS],
    part_is_enough=[CLUSTER_VERSIONS, DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS, *POD_EVIDENCE],
    options={
        "unavailable_minutes": Option(int, 20, "For how long an unavailable operator only warns."),
        "degraded_minutes": Option(int, 40, "For how long a degraded operator only warns."),
        "progressing_minutes": Option(int, 30, "For how long an operator may progress while no update runs."),
    },
)
def cluster_operators(cluster: Cluster, run: Run) -> Events:
    """Every cluster operator is available, not degraded and not stuck progressing; after an upgrade, at the target."""
    operators = cluster.objects(CLUSTER_OPERATORS)
    if not operators:
        raise NotCarried("No ClusterOperator was found, though every OpenShift 4 cluster has some.")
    yield Examined(len(operators))
    cluster_version = update.optional_cluster_version(cluster)
    moving = bool(update.update_under_way(cluster_version) or update.requested_release(cluster_version))
    slow, progressing = update.slow_operators(cluster, cluster_version, operators), []
    followed = partial(_followed, Explainer(cluster, run))
    for operator in operators:
        faults = [_fault(cluster, run, operator, code, moving) for code in _fault_codes(operator)]
        if not faults and _lacks_degraded(operator):
            faults = [_silent(operator, moving)]
        if run.diagnosing and moving:
            faults = [fault for fault in faults if not _is_routine(cluster, operator, fault)]
        if faults:
            yield followed(operator, next((fault for fault in faults if fault.status == FAIL), faults[0]))
        if name_of(operator) in slow and not any(fault.status == FAIL for fault in faults):
            progressing.append(name_of(operator))
            yield followed(operator, _progressing(cluster, operator, moving))
        elif not moving and not faults and _is_long_progressing(cluster, run, operator):
            yield followed(operator, _progressing(cluster, operator, moving))
    if run.phase == POST:
        yield from _versions(operators, _expected_version(run, cluster_version), moving, reported=progressing)


def _followed(explainer: Explainer, operator: Json, finding: Finding) -> Finding:
    """With why the workload that the operator waits for is not up."""
    for workload in sorted(_awaited(operator))[:MOST_FOLLOWED]:
        if why := explainer.workload(workload):
            return replace(
                finding,
                message=f"{finding.message} It waits for {workload}. {why.message}",
                fix=why.fix + _recovers(finding.code, name_of(operator)),
                details={**finding.details, "waits_for": str(workload), **why.details},
                depends_on={*(finding.depends_on or ()), why.subject},
            )
    return finding


def _fault_codes(operator: Json) -> list[Code]:
    faults = {UNAVAILABLE: not condition_is(operator, "Available"), DEGRADED: _is_degraded(operator)}
    return [code for code, present in faults.items() if present]


def _is_degraded(operator: Json) -> bool:
    """The cluster-version operator stops at Unknown too."""
    return bool(condition(operator, "Degraded")) and not condition_is(operator, "Degraded", "False")


def _lacks_degraded(operator: Json) -> bool:
    """The cluster-version operator waits only for the release's own operators, and 4.1's could say Failing instead."""
    version = update.operator_version(operator)
    is_own = version is not None and is_numbered_for(version, OPENSHIFT4)
    return is_own and not (condition(operator, "Degraded") or condition(operator, "Failing"))


def _silent(operator: Json, moving: bool) -> Finding:
    """It only warns: nothing says since when, and the cluster's version reports it once it stops there."""
    message = f"The {name_of(operator)} operator has no Degraded condition. An update waits until it says False."
    return _finding(DEGRADED, WARN, operator, message, may_clear=moving)


def _condition_of(operator: Json, code: Code) -> Json:
    return condition(operator, "Available" if code == UNAVAILABLE else "Degraded")


def _is_routine(cluster: Cluster, operator: Json, fault: Finding) -> bool:
    found = _condition_of(operator, fault.code)
    return fault.status == WARN and (not found or is_recent(seconds_in(cluster, found), ROUTINE_MINUTES))


def _is_long_progressing(cluster: Cluster, run: Run, operator: Json) -> bool:
    seconds = seconds_in(cluster, condition(operator, "Progressing")) or 0
    return condition_is(operator, "Progressing") and not is_recent(seconds, run.options["progressing_minutes"])


def _progressing(cluster: Cluster, operator: Json, moving: bool) -> Finding:
    found = condition(operator, "Progressing")
    why = "and the update waits on it" if moving else "though no update runs. The next one would wait on it"
    message = f"The {name_of(operator)} operator has been progressing{lasting(seconds_in(cluster, found))}, {why}: "
    nodes = nodes_named(message_of(found), map(name_of, cluster.optional(NODES) or []))
    return _finding(PROGRESSING, FAIL if moving else WARN, operator, message + quoted(found), moving, nodes=nodes)


def _finding(code: Code, status: Status, operator: Json, message: str, may_clear: bool, **details: Any) -> Finding:
    """It may follow from what is wrong with what it waits for, in its namespaces, or on the `nodes` in the details."""
    subject, namespaces = ref_of("ClusterOperator", operator), _namespaces(operator)
    places = {*Ref.nodes(details.get("nodes", ())), *(Ref("Namespace", name=name) for name in namespaces)}
    return Finding(
        code,
        status=status,
        subject=subject,
        message=message,
        fix=_look_at(subject.name, namespaces) + _recovers(code, subject.name),
        details={"operator": subject.name, "namespaces": namespaces, **details},
        patience=FOREVER if may_clear else 0,
        depends_on={subject, *_awaited(operator), *places},
    )


def _awaited(operator: Json) -> set[Ref]:
    """The workloads that it names in its complaints, or as what it is rolling out."""
    said = [_condition_of(operator, code) for code in _fault_codes(operator)]
    if condition_is(operator, "Progressing"):
        said.append(condition(operator, "Progressing"))
    return workloads_named("\n".join(map(message_of, said)), _namespaces(operator))


def _fault(cluster: Cluster, run: Run, operator: Json, code: Code, moving: bool) -> Finding:
    name, found = name_of(operator), _condition_of(operator, code)
    # An update creates the object of a new operator well before that operator first reports.
    seconds = seconds_in(cluster, found) if found else cluster.age(dig(operator, "metadata.creationTimestamp"))
    blip = is_recent(seconds, run.options[f"{code.name}_minutes"]) or (moving and not found)
    reason = excerpt(dig(found, "reason", ""), 200)
    is_unsure = code == DEGRADED and not condition_is(operator, "Degraded")
    state = "at Degraded=Unknown, which stops an update as True does," if is_unsure else code.name
    message = f"The {name} operator has been {state}{lasting(seconds)}{f' ({reason})' if reason else ''}"
    message += f"{', and may yet recover' if blip else ''}: {quoted(found) if found else 'it has reported nothing.'}"
    complaints = "\n".join(message_of(condition(operator, kind)) for kind in ("Available", "Degraded"))
    nodes, blamed = nodes_named(complaints, map(name_of, cluster.optional(NODES) or [])), blamed_in(complaints)
    if not nodes and _SHORT_OF_A_MASTER.search(message):
        masters = filter(is_control_plane, cluster.optional(NODES) or [])
        blamed |= {
            Ref.part(Part.MASTERS),
            *Ref.nodes(name_of(one) for one in masters if not condition_is(one, "Ready")),
        }
    finding = _finding(code, WARN if blip else FAIL, operator, message, blip or moving, nodes=nodes, reason=reason)
    return replace(finding, depends_on=blamed.union(finding.depends_on or ()))


def _expected_version(run: Run, cluster_version: Json) -> Version | None:
    """The cluster's desired release where it meets the target, since a target may name only the minor."""
    target, desired = stated_target(run), update.desired_version(cluster_version)
    if target is None or not is_numbered_for(target, OPENSHIFT4):
        return desired
    return desired if desired and reaches(desired, target) else target


def _versions(operators: list[Json], expected: Version | None, moving: bool, reported: list[str]) -> Events:
    if expected is None:
        yield Gap("The version that the operators should report is not known.", "Set upgrade_guard_target_version.")
        return
    behind = [operator for operator in operators if _is_behind(operator, expected)]
    if len(behind) > MOST_NAMED_SINGLY:
        # Those that are updating now come first: the rest wait for them.
        names = [name_of(o) for o in sorted(behind, key=lambda o: (not condition_is(o, "Progressing"), name_of(o)))]
        message = f"{len(behind)} of {len(operators)} operators are not at {expected}: {listed(names)}."
        yield Finding(
            NOT_UPDATED,
            status=FAIL,
            subject=update.CLUSTER_VERSION,
            message=message,
            fix=by_hand(
                f"The operators are updated in turn, so the rest wait for {names[0]} or for one that is degraded."
            )
            + shell("oc get clusteroperators"),
            details={"behind": names, "count": len(behind)},
            patience=FOREVER if moving else 0,
            depends_on={WHOLE_CLUSTER},
        )
        return
    for operator in (operator for operator in behind if name_of(operator) not in reported):
        message = f"The {name_of(operator)} operator reports {update.operator_version(operator)}, not {expected}."
        if condition_is(operator, "Progressing"):
            message += f" It is updating: {quoted(condition(operator, 'Progressing'))}"
        finding = _finding(NOT_UPDATED, FAIL, operator, message, moving)
        yield replace(finding, depends_on={finding.subject, *_awaited(operator)})


def _is_behind(operator: Json, expected: Version) -> bool:
    """An operator from outside the release, as managed services add, has a numbering of its own."""
    version = update.operator_version(operator)
    if version is None or not is_numbered_for(version, OPENSHIFT4):
        return False
    return not reaches(version, expected)


def _namespaces(operator: Json) -> list[str]:
    related = entries(operator, "status.relatedObjects")
    names = {dig(entry, "name", "") for entry in related if entry.get("resource") == "namespaces"}
    return sorted(names - _SHARED_NAMESPACES - {""})


def _look_at(name: str, namespaces: list[str]) -> Fix:
    own = [namespace for namespace in namespaces if name in namespace] or namespaces
    own = sorted(own, key=lambda namespace: namespace not in (f"openshift-{name}", f"openshift-{name}-operator"))
    pods = [command("oc", "get", "pods", "-o", "wide", "-n", namespace) for namespace in own[:2]]
    mend = by_hand("Repair the pod, node or setting that its message names. The operator then recovers by itself.")
    return shell(command("oc", "describe", "clusteroperator", name), *pods) + mend


def _recovers(code: Code, name: str) -> Fix:
    goal = {UNAVAILABLE: "Available", DEGRADED: "Degraded=False", PROGRESSING: "Progressing=False"}.get(code)
    return (
        awaits(goal, f"clusteroperator/{name}")
        if goal
        else verify(shell(command("oc", "get", "clusteroperator", name)))
    )
