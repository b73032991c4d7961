"""Whether a cluster is before, in or after an upgrade, going by what it shows now."""

from __future__ import annotations

import contextlib
from datetime import datetime, timedelta

from .._formats.images import parse_image
from .._formats.objects import condition, condition_is, dig, entries, parse_time
from .._model.errors import NotCarried, Unreadable
from .._model.plan import OPENSHIFT4
from .._model.versions import parse_version
from .identity import Identity
from .kinds import CLUSTER_VERSIONS, MACHINE_CONFIG_POOLS, NODES, PODS
from .nodes import is_control_plane, is_virtual, kubelet_version
from .snapshot import Snapshot
from .source import BOOTSTRAP_BUNDLE

BEFORE, DURING, AFTER = "before", "during", "after"
# For this long after an update completes, the question is still whether it went well.
AFTERMATH = timedelta(hours=24)
_CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")


def upgrade_state(snapshot: Snapshot, identity: Identity) -> str | None:
    """None if the API server does not answer."""
    if identity.problem:
        return None
    if snapshot.source.layout == BOOTSTRAP_BUNDLE:
        return DURING
    # What cannot be read here is reported by the checks that need it.
    with contextlib.suppress(NotCarried, Unreadable):
        return (
            _openshift4_state(snapshot) if identity.platform == OPENSHIFT4 else _state_by_versions(snapshot, identity)
        )
    return BEFORE


def _openshift4_state(snapshot: Snapshot) -> str:
    cluster_version = next(iter(snapshot.objects(CLUSTER_VERSIONS)), {})
    history = entries(cluster_version, "status.history")
    if not history:
        return BEFORE
    request = dig(cluster_version, "spec.desiredUpdate", {})
    asked_for = None if request.get("mode") == "Preflight" else parse_version(request.get("version"))
    if history[0].get("state") != "Completed" or asked_for not in (None, parse_version(history[0].get("version"))):
        return DURING
    if len(history) == 1:
        return BEFORE
    completed = parse_time(history[0].get("completionTime"))
    with contextlib.suppress(NotCarried, Unreadable):
        if _workers_are_following(snapshot, completed):
            return DURING
    now = snapshot.now
    return AFTER if completed and now - completed < AFTERMATH else BEFORE


def _workers_are_following(snapshot: Snapshot, completed: datetime | None) -> bool:
    """A pool is also Updating for any new machine config, and while someone has one of its nodes cordoned."""
    updating = [pool for pool in snapshot.objects(MACHINE_CONFIG_POOLS) if condition_is(pool, "Updating")]
    for pool in updating:
        since = parse_time(condition(pool, "Updating").get("lastTransitionTime"))
        if not since or not completed or since - completed < AFTERMATH:
            return True
    # The pools of an EUS update may be unpaused weeks later.
    return bool(updating) and len(_kubelet_minors(snapshot)) > 1


def _state_by_versions(snapshot: Snapshot, identity: Identity) -> str:
    """These platforms keep no history, so a finished upgrade looks like the time before the next one."""
    server = {identity.kubernetes_version.series} if identity.kubernetes_version else set()
    minors_differ = len(server | _kubelet_minors(snapshot)) > 1
    return DURING if minors_differ or _masters_are_ahead(snapshot) or _static_pods_differ(snapshot) else BEFORE


def _masters_are_ahead(snapshot: Snapshot) -> bool:
    """Half a patch upgrade. A node that merely joined later has a newer kubelet than the masters, not an older one."""
    kubelets = [(node, v) for node in snapshot.objects(NODES) if not is_virtual(node) and (v := kubelet_version(node))]
    masters = {version for node, version in kubelets if is_control_plane(node)}
    return any(master.is_after(version) for master in masters for _node, version in kubelets)


def _static_pods_differ(snapshot: Snapshot) -> bool:
    """kubeadm upgrades the control plane one node at a time, before any kubelet."""
    pods = (pod for pod in snapshot.objects(PODS.where(namespace="kube-system")) if pod.mirror)
    images = (parse_image(one.image) for pod in pods for one in pod.containers if one.name in _CONTROL_PLANE)
    versions = (parse_version(image.tag) for image in images if image)
    return len({version.release for version in versions if version}) > 1


def _kubelet_minors(snapshot: Snapshot) -> set[tuple[int, int]]:
    versions = (kubelet_version(node) for node in snapshot.objects(NODES) if not is_virtual(node))
    return {version.series for version in versions if version}
