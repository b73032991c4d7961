"""When the controller manager and the scheduler last showed that they work."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ..._cluster.evidence import Cluster
from ..._cluster.kinds import CONFIG_MAPS
from ..._cluster.needs import Kind, trimmed
from ..._engine.check import OPENSHIFT3, OPENSHIFT4
from ..._formats.objects import Json, annotations_of, dig, subject_of
from .components import CONTROLLER_MANAGER, SCHEDULER

LEASES = Kind("Lease", "leases", ("coordination.k8s.io/v1",), True, trimmed)
ENDPOINTS = Kind("Endpoints", "endpoints", ("v1",), True, trimmed)
LOCK_KINDS = (LEASES, CONFIG_MAPS, ENDPOINTS)
_CONTROLLERS, _SCHEDULER, _OPENSHIFT3 = "kube-controller-manager", "kube-scheduler", "openshift-master-controllers"
# ConfigMaps can hold secrets, so the ClusterRole grants these alone.
LOCKS = (LEASES, ENDPOINTS, *(CONFIG_MAPS.where(name=name) for name in (_CONTROLLERS, _SCHEDULER, _OPENSHIFT3)))
# From here on, no platform keeps the record in an annotation.
ONLY_LEASES_SINCE = (1, 25)


@dataclass(frozen=True)
class Leader:
    component: str
    subject: str
    holder: str
    # Seconds since the last renewal, and for which a renewal holds.
    age: float
    term: int


def leaders(cluster: Cluster) -> list[Leader]:
    """A lock moved from one kind to another leaves its old record behind, so the newest counts."""
    # The time is taken before the records, or a slow read would make them look old.
    _ = cluster.now
    kinds = LOCK_KINDS if cluster.kubernetes_version.series < ONLY_LEASES_SINCE else (LEASES,)
    found = []
    for component, namespace, name in _locks(cluster.platform):
        records = [
            leader
            for kind in kinds
            for item in cluster.optional(kind.where(namespace=namespace, name=name)) or []
            if (leader := _leader(cluster, component, kind.kind, item))
        ]
        found += sorted(records, key=lambda leader: leader.age)[:1]
    return found


def _locks(platform: str) -> list[tuple[str, str, str]]:
    scheduler_namespace = "openshift-kube-scheduler" if platform == OPENSHIFT4 else "kube-system"
    locks = [
        (CONTROLLER_MANAGER, "kube-system", _CONTROLLERS),
        (SCHEDULER, scheduler_namespace, _SCHEDULER),
    ]
    if platform == OPENSHIFT3:
        locks.append((CONTROLLER_MANAGER, "kube-system", _OPENSHIFT3))
    return locks


def _leader(cluster: Cluster, component: str, kind: str, item: Json) -> Leader | None:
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
    return Leader(component, subject_of(kind, item), holder, age, max(15, dig(record, "leaseDurationSeconds", 0)))
