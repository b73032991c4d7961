"""When the controller manager and the scheduler last showed that they work."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ...api import CONFIG_MAPS, ENDPOINTS, LEASES, OPENSHIFT3, OPENSHIFT4, Cluster, Json, Part, Pod, Ref, annotations_of
from ...api import dig, is_platform_namespace, ref_of
from ...common.pods.components import CONTROLLER_MANAGER, SCHEDULER

LOCK_KINDS = (LEASES, CONFIG_MAPS, ENDPOINTS)
_CONTROLLERS, _SCHEDULER, _OPENSHIFT3 = "kube-controller-manager", "kube-scheduler", "openshift-master-controllers"
# ConfigMaps can hold secrets, so the ClusterRole grants these alone.
LOCKS = (
    LEASES,
    ENDPOINTS,
    *(CONFIG_MAPS.where(name=name).require() for name in (_CONTROLLERS, _SCHEDULER, _OPENSHIFT3)),
)
# From here on, no platform keeps the record in an annotation.
ONLY_LEASES_SINCE = (1, 25)
# Far more than the clocks of a leader and of the API server can differ by.
ABANDONED_SECONDS = 3600
# Long enough for a restart and an election.
LEADER_PATIENCE = 180
WITHOUT = {
    CONTROLLER_MANAGER: "Without a controller manager no rollout moves and no pod is replaced.",
    SCHEDULER: "Without a scheduler new pods stay Pending.",
}


@dataclass(frozen=True)
class Leader:
    component: Part
    subject: Ref
    holder: str
    # Seconds since the last renewal, and for which a renewal holds.
    age: float
    term: int


def leaders(cluster: Cluster) -> list[Leader]:
    """A lock moved from one kind to another leaves its old record behind, so the newest counts."""
    # The time is taken before the records, or a slow read would make them look old.
    _ = cluster.now
    kinds = LOCK_KINDS if cluster.kubernetes_version.series < ONLY_LEASES_SINCE else (LEASES,)
    records = [
        leader
        for component, namespace, name in _locks(cluster.platform)
        for kind in kinds
        for item in cluster.optional(kind.where(namespace=namespace, name=name)) or []
        if (leader := _leader(cluster, component, kind.kind, item))
    ]
    oldest_first = sorted(records, key=lambda leader: -leader.age)
    return list({leader.component: leader for leader in oldest_first}.values())


def is_abandoned(cluster: Cluster, leader: Leader, pods: Iterable[Pod]) -> bool:
    """Whether the component went on working long after the last renewal, as when leader election is turned off."""
    for pod in pods:
        # Add-ons have controllers for kinds named DaemonSet and StatefulSet too.
        if not pod.owner or pod.owner.kind != "ReplicaSet":
            continue
        # Users' pods may have a scheduler of their own.
        if leader.component == SCHEDULER and not (pod.node and is_platform_namespace(pod.namespace)):
            continue
        age = cluster.age(pod.created)
        if age is not None and leader.age - age > ABANDONED_SECONDS:
            return True
    return False


def is_about_to_lead(cluster: Cluster, leader: Leader, pod: Pod) -> bool:
    """A process that has just started, as after a reboot, lets a whole term pass before it takes an old lease."""
    ready_for = cluster.age(pod.ready_changed)
    return pod.ready and ready_for is not None and ready_for < min(2 * leader.term, leader.age)


def _locks(platform: str) -> list[tuple[Part, str, str]]:
    scheduler_namespace = "openshift-kube-scheduler" if platform == OPENSHIFT4 else "kube-system"
    locks = [
        (CONTROLLER_MANAGER, "kube-system", _CONTROLLERS),
        (SCHEDULER, scheduler_namespace, _SCHEDULER),
    ]
    if platform == OPENSHIFT3:
        locks.append((CONTROLLER_MANAGER, "kube-system", _OPENSHIFT3))
    return locks


def _leader(cluster: Cluster, component: Part, kind: str, item: Json) -> Leader | None:
    record = dig(item, "spec", {})
    if kind != LEASES.kind:
        try:
            record = json.loads(annotations_of(item).get("control-plane.alpha.kubernetes.io/leader", "{}"))
        except (ValueError, RecursionError):
            return None
    age = cluster.age(dig(record, "renewTime"))
    if age is None:
        return None
    holder = dig(record, "holderIdentity", "").partition("_")[0]
    return Leader(component, ref_of(kind, item), holder, age, max(15, dig(record, "leaseDurationSeconds", 0)))
