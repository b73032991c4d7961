"""The signs of an upgrade: all that one changes in the cluster or on a host, such as versions and images."""

from __future__ import annotations

from typing import Any

from ...module_utils._model.results import Json
from ...module_utils._model.versions import parse_version
from .baseline import Baseline, entries_of
from .joining import Joined


def states_of(joined: Joined) -> dict[str | None, Json]:
    """By host, and the cluster's under None. A sign that the run could not see is None."""
    states: dict[str | None, Json] = {
        name: {
            "version": host["version"],
            "migration": host["migration"],
            "static_pods": host["static_pods"] or None,
            "kubeadm_backups": host["kubeadm_backups"],
        }
        for name, host in joined.hosts.items()
        if "version" in host
    }
    if joined.cluster:
        kubelets = {name: node["kubelet"] for name, node in (joined.nodes or {}).items() if node["kubelet"]}
        states[None] = {
            "version": joined.cluster["version"],
            "desired": joined.cluster["desired_version"],
            "static_pods": joined.static_pods or None,
            "kubelets": kubelets or None,
        }
    return states


def shows_upgrade(baseline: Baseline, joined: Joined) -> bool:
    """Whether this run sees any sign, anywhere, that differs from the baseline's."""
    states = states_of(joined)
    return any(_differs(entry["state"], states.get(place)) for place, entry in entries_of(baseline).items())


def misses_a_sign(recorded: Json, now: Json | None) -> bool:
    return any(value is not None and (now or {}).get(name) is None for name, value in recorded.items())


def _differs(recorded: Any, now: Any) -> bool:
    """Only what both have is compared: nodes come and go, and sources differ in how much of a version they show."""
    if recorded is None or now is None:
        return False
    if isinstance(recorded, dict) and isinstance(now, dict):
        return any(_differs(value, now.get(name)) for name, value in recorded.items())
    if isinstance(recorded, list) and isinstance(now, list):
        # Traces, which an operator may clear away.
        return any(trace not in recorded for trace in now)
    one, other = parse_version(recorded), parse_version(now)
    return not (one.takes(other) or other.takes(one)) if one and other else bool(recorded != now)
