"""The baseline's life as a state machine: where its upgrade stands, and what a pre-check or a post-check then does."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from datetime import datetime, timedelta

from ...module_utils._checks.common.target.versions import reaches
from ...module_utils._formats.objects import parse_time
from ...module_utils._model.plan import GIVEN, KUBERNETES, MASTER, NODE, POST, Target
from ...module_utils._model.versions import Version, kubernetes_series, parse_version
from ...module_utils._run.target import choose_target, has_advanced, is_outlived
from .baseline import Baseline, entries_of
from .joining import Joined
from .recall import record_of
from .recording import is_from_here
from .signs import misses_a_sign, shows_upgrade, states_of

# For this long after a run found the upgrade unfinished, a pre-check is taken for another attempt at the same upgrade.
RETRY_PERIOD = timedelta(days=7)


class Stage(enum.Enum):
    """Each value completes "The earlier baseline ..."."""

    FOREIGN = "was from another cluster"
    OUTLIVED = "was of an earlier upgrade"
    CLOSED = "was closed"
    WENT_BACK = "was of a later version than the cluster now runs"
    WAITING = "was of an upgrade that had not begun"
    UNDER_WAY = "was of an upgrade that had begun"
    ARRIVED = "was of an upgrade that has reached every node"


def stage_of(baseline: Baseline, joined: Joined, inventory: Sequence[str]) -> Stage:
    if not is_from_here(baseline, joined, inventory):
        return Stage.FOREIGN
    running = _running(joined)
    if any(is_outlived(record_of(baseline, place), now) for place, now in running.items()):
        return Stage.OUTLIVED
    if baseline["closed_at"]:
        return Stage.CLOSED
    if _went_back(baseline, joined):
        return Stage.WENT_BACK
    if not (baseline["unfinished_at"] or shows_upgrade(baseline, joined)):
        return Stage.WAITING
    return Stage.ARRIVED if _has_advanced(baseline, joined) and _has_arrived(baseline, joined) else Stage.UNDER_WAY


def is_being_retried(baseline: Baseline, now: datetime) -> bool:
    unfinished_at = parse_time(baseline["unfinished_at"])
    return bool(unfinished_at and not baseline["closed_at"] and now - unfinished_at < RETRY_PERIOD)


def starts_anew(stage: Stage, baseline: Baseline, joined: Joined, now: datetime) -> bool:
    """Whether a pre-check is of another upgrade than the baseline's."""
    if stage not in (Stage.UNDER_WAY, Stage.ARRIVED):
        return stage is not Stage.WAITING
    if _was_undone(baseline, joined):
        return not is_being_retried(baseline, now)
    wanted = joined.plan.target
    if wanted.version and wanted.origin == GIVEN:
        is_over = stage is Stage.ARRIVED or runs_target(baseline, joined)
        return is_over and all(map(wanted.version.is_after, _running(joined).values()))
    return stage is Stage.ARRIVED and not is_being_retried(baseline, now)


def runs_target(baseline: Baseline, joined: Joined) -> bool:
    """Whether the control plane has moved to the baseline's target."""
    target = parse_version(baseline["target"])
    return target is not None and _has_advanced(baseline, joined) and is_running(target, joined)


def is_running(version: Version, joined: Joined) -> bool:
    running = _running(joined).values()
    return bool(running) and all(reaches(now, version) for now in running)


def held_target(baseline: Baseline, joined: Joined, place: str | None = None) -> Target:
    """What a post-check that is given no target holds the cluster, or a host, to."""
    seen = joined.hosts[place] if place else joined.cluster
    desired = joined.cluster["desired_version"] if joined.cluster and not place else None
    current = parse_version(seen.get("version")) if seen else None
    return choose_target(None, POST, current, parse_version(desired), record_of(baseline, place))


def _running(joined: Joined) -> dict[str | None, Version]:
    """The cluster's version, under None. Where that is not known, those of its masters and nodes."""
    if joined.cluster and (version := parse_version(joined.cluster["version"])):
        return {None: version}
    versions = {name: parse_version(host.get("version")) for name, host in joined.hosts.items()}
    return {name: v for name, v in versions.items() if v and {MASTER, NODE} & set(joined.hosts[name]["roles"])}


def _moves(baseline: Baseline, joined: Joined) -> list[tuple[Version, Version]]:
    recorded = {place: parse_version(entry["state"]["version"]) for place, entry in entries_of(baseline).items()}
    return [(before, now) for place, now in _running(joined).items() if (before := recorded.get(place))]


def _has_advanced(baseline: Baseline, joined: Joined) -> bool:
    return any(has_advanced(before, now) for before, now in _moves(baseline, joined))


def _went_back(baseline: Baseline, joined: Joined) -> bool:
    """The version may come from a master that is still old, so no other API server may be further on."""
    servers = [parse_version(tag) for pod, tag in joined.static_pods.items() if pod.startswith("kube-apiserver")]
    moves = _moves(baseline, joined)
    return bool(moves) and all(before.is_after(v) for before, now in moves for v in (now, *filter(None, servers)))


def _was_undone(baseline: Baseline, joined: Joined) -> bool:
    """Whether this run sees every sign, and each is as it was before the upgrade."""
    states = states_of(joined)
    is_blind = any(misses_a_sign(entry["state"], states.get(place)) for place, entry in entries_of(baseline).items())
    return not (is_blind or shows_upgrade(baseline, joined))


def _has_arrived(baseline: Baseline, joined: Joined) -> bool:
    """What this run did not see has not arrived."""
    running = _running(joined)
    goals = [goal for place in running if (goal := held_target(baseline, joined, place).version)]
    goal = max(goals, key=lambda version: version.release)
    if any(goal.is_after(version) for version in running.values()):
        return False
    if None not in running or joined.cluster is None:
        return all(name in joined.hosts and "version" in joined.hosts[name] for name in baseline["hosts"])
    if joined.nodes is None:
        return not baseline["identity"]["nodes"]
    kubelet_goal = goal if joined.cluster["platform"] == KUBERNETES else Version(*kubernetes_series(goal))
    kubelets = filter(None, (parse_version(node["kubelet"]) for node in joined.nodes.values()))
    return not any(map(kubelet_goal.is_after, kubelets))
