"""Settle the plan from a module's options, the baseline and the version that was found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._model.errors import BadInput
from .._model.plan import ALL, AUTO, POST, Moment, Plan, PlanRecord
from .._model.versions import Version
from .selection import Selection
from .target import Recorded, choose_target


def asked_plan(params: Mapping[str, Any], selection: Selection, recorded: Recorded) -> Plan:
    """As much of the plan as is known before anything is read. Until it knows better, `diagnose` is a post-check."""
    diagnosing = params.get("phase") == AUTO
    return Plan(
        POST if diagnosing else params.get("phase") or POST,
        scope=params.get("scope") or ALL,
        only=tuple(selection.only),
        skip=tuple(selection.skip),
        diagnosing=diagnosing,
        baseline=recorded.get("ref"),
        at_gate=bool(params.get("moments")),
    )


def moments_of(params: Mapping[str, Any]) -> frozenset[Moment]:
    return frozenset(Moment[name.upper()] for name in params.get("moments") or ())


def aimed(plan: Plan, given: Any, current: Version | None, desired: Version | None, recorded: Recorded) -> Plan:
    # At a gate the upgrade is under way: a control plane that has arrived is no reason to aim at the next minor.
    return replace(plan, target=choose_target(given, POST if plan.at_gate else plan.phase, current, desired, recorded))


def following(plan: Plan, settled: PlanRecord) -> Plan:
    """With the target of another task's plan."""
    try:
        return replace(plan, target=Plan.from_record(settled).target)
    except (KeyError, TypeError):
        raise BadInput(
            "The option plan is not the plan of a result.", "Pass it on as it is, or leave it out."
        ) from None


def as_it_stands(plan: Plan, current: Version | None, desired: Version | None) -> Plan:
    """The plan of a post-check that expects no upgrade, and so finds only what is broken now."""
    return aimed(replace(plan, phase=POST), None, current, desired, {})
