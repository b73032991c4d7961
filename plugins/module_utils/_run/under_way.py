"""In `diagnose`, an update that is on its way is one finding: what merely comes with it is folded into that one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from .._checks.control_plane.cluster_version.check import cluster_version
from .._checks.control_plane.cluster_version.findings import UPDATING
from .._checks.workloads.rollout_codes import IN_PROGRESS
from .._model.codes import Area, Effect
from .._model.findings import Advice, Finding
from .._model.refs import Ref
from .._model.statuses import FAIL, WARN
from .._model.text import listed
from .runner import Outcome

# What a healthy update does to the things that it is at work on.
_OF_AN_UPDATE = (Effect.NODE_DOWN, Effect.NODE_CORDONED, Effect.COMPONENT_DOWN)
# Whatever brought these about, they can stop the update.
_HOLDS_IT_UP = frozenset((Effect.OPERATOR_DOWN, Effect.DRAIN_BLOCKED, Effect.NODE_STUCK))


def fold_into_update(outcomes: Sequence[Outcome]) -> None:
    """Each check's row still names what was folded."""
    update = next((finding for outcome in outcomes for finding in outcome.findings if finding.code is UPDATING), None)
    if update is None:
        return
    others = [outcome for outcome in outcomes if outcome.check is not cluster_version]
    folded = _consequences(update, [finding for outcome in others for finding in outcome.findings])
    for outcome in others:
        if mine := [finding for finding in outcome.findings if finding in folded]:
            outcome.findings = [finding for finding in outcome.findings if finding not in mine]
            names = (f"{finding.subject} ({finding.code.name})" for finding in mine)
            outcome.add(Advice(f"Part of the update that is under way: {listed(names, 5)}."))


def excuse_moving_rollouts(outcomes: Sequence[Outcome]) -> None:
    """A rollout that is getting on is nothing broken."""
    for outcome in outcomes:
        outcome.findings = [replace(f, status=WARN) if f.code is IN_PROGRESS else f for f in outcome.findings]


def _consequences(update: Finding, findings: Sequence[Finding]) -> list[Finding]:
    suffering = {effect: set(update.affects) for effect in _OF_AN_UPDATE}
    folded = [finding for finding in findings if finding.code.area is Area.PROGRESS]
    left = [finding for finding in findings if finding.code.area is not Area.PROGRESS and _may_be_routine(finding)]
    while following := [finding for finding in left if _follows(finding, suffering)]:
        folded += following
        left = [finding for finding in left if finding not in following]
        for finding in following:
            for effect in finding.code.effects:
                suffering.setdefault(effect, set()).update({finding.subject, *finding.affects})
    return folded


def _may_be_routine(finding: Finding) -> bool:
    transient = finding.status == FAIL and finding.patience > 0
    return finding.status == WARN or (transient and _HOLDS_IT_UP.isdisjoint(finding.code.effects))


def _follows(finding: Finding, suffering: Mapping[Effect, Set[Ref]]) -> bool:
    """A fault that also shows on a node which the update is not at work on is a fault of its own."""
    refs = {ref for effect, some in suffering.items() if finding.code.explanation(effect) for ref in some}
    needs = finding.depends_on or set()
    machines = {ref.machine for ref in needs} - {""}
    return not refs.isdisjoint(needs) and machines <= {ref.machine for ref in refs}
