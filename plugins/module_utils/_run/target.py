"""Work out which version the upgrade aims at."""

from __future__ import annotations

from typing import Any, TypedDict

from .._model.errors import BadInput
from .._model.plan import BASELINE, CURRENT, DESIRED, GIVEN, MOVED, NEXT_MINOR, PRE, BaselineRef, Target
from .._model.text import bounded
from .._model.versions import LAST_OPENSHIFT3, Version, parse_version

# The minors that can be a target, for each major that is supported.
_PLAUSIBLE_MINORS = {1: range(6, 70), 3: range(5, 12), 4: range(2, 40), 5: range(70)}


class Recorded(TypedDict, total=False):
    """What a check module is told of the baseline: the upgrade, and the record of its own host or cluster."""

    ref: BaselineRef
    target: str | None
    target_assumed: bool
    closed: bool
    # Whether a pre-check has seen the control plane at the target.
    reached: bool
    ids: dict[str, str]
    machine_id: str | None
    version: str | None
    observations: dict[str, Any]
    # For a gate: what each check observed before this node, and the Nodes that are done.
    before_node: dict[str, Any]
    done_nodes: list[str]


class UnclearTarget(BadInput):
    """A number that may have lost its final zero. The running version may yet settle it."""


def given_target(value: Any, current: Version | None) -> Version | None:
    if value is None or value == "":
        return None
    version = parse_version(str(value))
    if version is None or version.major not in _PLAUSIBLE_MINORS:
        raise BadInput(
            f"target_version '{bounded(str(value), 60)}' is not a version of OpenShift or Kubernetes.",
            'Give a minor such as "4.16" or a release such as "1.34.3", in quotes.',
        )
    if version.patch is not None or not 0 < version.minor < 10:
        return version
    return _restore_zero(version, current, is_number=isinstance(value, float))


def choose_target(
    value: Any, phase: str, current: Version | None, desired: Version | None, recorded: Recorded
) -> Target:
    """The one place in which a target is chosen. `value` is the one that was given, if any."""
    if given := given_target(value, current):
        return Target(given, GIVEN)
    return _before(current, recorded) if phase == PRE else _after(current, desired, recorded)


def is_outlived(recorded: Recorded, current: Version | None) -> bool:
    """Whether the baseline is of an earlier upgrade: a check saw that one arrive, and another has followed."""
    target = parse_version(recorded.get("target"))
    return bool((recorded.get("closed") or recorded.get("reached")) and target and current and current.is_after(target))


def has_advanced(started_from: Version | None, now: Version | None) -> bool:
    """Sources differ in how much of a version they show, and that is no move."""
    if started_from is None or now is None:
        return False
    return not (started_from.takes(now) or now.takes(started_from) or started_from.is_after(now))


def _before(current: Version | None, recorded: Recorded) -> Target:
    target, started_from = parse_version(recorded.get("target")), parse_version(recorded.get("version"))
    is_pending = target and not recorded.get("target_assumed") and not recorded.get("closed")
    went_back = started_from and current and started_from.is_after(current)
    if target and is_pending and not went_back and (current is None or target.is_after(current)):
        return Target(target, BASELINE)
    if current and current.series == LAST_OPENSHIFT3:
        return Target(Version(*LAST_OPENSHIFT3), CURRENT)
    return Target(current.next_minor(), NEXT_MINOR) if current else Target()


def _after(current: Version | None, desired: Version | None, recorded: Recorded) -> Target:
    target, started_from = parse_version(recorded.get("target")), parse_version(recorded.get("version"))
    now, outlived = desired or current, is_outlived(recorded, desired or current)
    # A guess gives way once the cluster has set out for something else, such as a patch release.
    gives_way = outlived or (
        has_advanced(started_from, now) and (recorded.get("target_assumed") or recorded.get("closed"))
    )
    if target and not gives_way:
        return Target(target, BASELINE)
    if desired:
        return Target(desired, DESIRED)
    since = target if outlived else started_from
    if current and since and gives_way:
        # After a step to another minor, a provider's nodes need not have the control plane's patch release.
        return Target(current if current.series == since.series else Version(*current.series), MOVED)
    return Target(current, CURRENT) if current else Target()


def _restore_zero(version: Version, current: Version | None, is_number: bool) -> Version:
    """Unquoted, 3.10 reaches us as 3.1, and a template may have made text of that since."""
    with_zero = Version(version.major, version.minor * 10)
    candidates = [v for v in (version, with_zero) if v.minor in _PLAUSIBLE_MINORS[v.major]]
    if current and current.major == version.major:
        near = [v for v in candidates if 0 <= v.minor - current.minor <= 3]
        candidates = near or candidates
    if not is_number and candidates != [with_zero]:
        return version
    if len(candidates) == 1:
        return candidates[0]
    raise UnclearTarget(
        f"target_version arrived as {version}. Unquoted, {with_zero} is read as the number {version}, "
        "so it is not clear which is meant.",
        f'Put it in quotes, as in "{with_zero}", or give the whole release, as in {version}.0.',
    )
