"""Whether a cluster is before, in or after an upgrade, going by what it shows now."""

from __future__ import annotations

import contextlib

from .._engine.check import OPENSHIFT4
from .._engine.errors import NotCarried, Unreadable
from .._formats.objects import condition_is, dig, entries, parse_time
from .._formats.versions import parse_version
from .evidence import Snapshot
from .identity import Identity
from .kinds import CLUSTER_VERSIONS, MACHINE_CONFIG_POOLS, NODES
from .nodes import kubelet_version
from .source import BOOTSTRAP_BUNDLE

BEFORE, DURING, AFTER = "before", "during", "after"
# For this long after an update completes, the question is still whether it went well.
AFTERMATH_SECONDS = 24 * 3600


def upgrade_state(snapshot: Snapshot, identity: Identity) -> str:
    if snapshot.source.layout == BOOTSTRAP_BUNDLE:
        return DURING
    # What cannot be read here is reported by the checks that need it.
    with contextlib.suppress(NotCarried, Unreadable):
        return (
            _openshift4_state(snapshot) if identity.platform == OPENSHIFT4 else _state_by_kubelets(snapshot, identity)
        )
    return BEFORE


def _openshift4_state(snapshot: Snapshot) -> str:
    cluster_version = next(iter(snapshot.objects(CLUSTER_VERSIONS)), {})
    history = entries(cluster_version, "status.history")
    if not history:
        return BEFORE
    asked_for = parse_version(dig(cluster_version, "spec.desiredUpdate.version"))
    if history[0].get("state") != "Completed" or asked_for not in (None, parse_version(history[0].get("version"))):
        return DURING
    if len(history) == 1:
        return BEFORE
    with contextlib.suppress(NotCarried, Unreadable):
        if any(condition_is(pool, "Updating") for pool in snapshot.objects(MACHINE_CONFIG_POOLS)):
            return DURING
    completed = parse_time(history[0].get("completionTime"))
    now = snapshot.once("now", snapshot.source.now)
    return AFTER if completed and (now - completed).total_seconds() < AFTERMATH_SECONDS else BEFORE


def _state_by_kubelets(snapshot: Snapshot, identity: Identity) -> str:
    """These platforms keep no history, so a finished upgrade looks like the time before the next one."""
    versions = [identity.kubernetes_version, *map(kubelet_version, snapshot.objects(NODES))]
    return DURING if len({version.series for version in versions if version}) > 1 else BEFORE
