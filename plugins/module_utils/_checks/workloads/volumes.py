"""The volumes that a cluster uses, by their type, and the CSI drivers that it has."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..._releases.volumes import IN_TREE_VOLUMES
from ..api import CLAIMS, NODES, PODS, Cluster, Json, Kind, Pod, annotations_of, command, dig, entries, name_of, trimmed

STORAGE_VERSIONS = ("storage.k8s.io/v1", "storage.k8s.io/v1beta1")
# The kubelet lists here, as JSON, the drivers that have registered with it.
_REGISTERED = "csi.volume.kubernetes.io/nodeid"


@dataclass(frozen=True, slots=True)
class Volume:
    name: str
    # A key of IN_TREE_VOLUMES, or the name of its CSI driver. Empty for what every cluster can mount.
    in_tree: str
    driver: str
    # Namespace and name.
    claim: tuple[str, str]
    bound: bool
    deleted: bool


@dataclass
class Use:
    """The PersistentVolumes of one type, and the pods that mount them or have such a volume inline."""

    volumes: list[Volume] = field(default_factory=list)
    pods: list[Pod] = field(default_factory=list)


def _parse_volume(item: Json) -> Volume:
    spec = dig(item, "spec", {})
    claim = dig(spec, "claimRef.namespace", ""), dig(spec, "claimRef.name", "")
    return Volume(
        name=name_of(item),
        in_tree=next((key for key in IN_TREE_VOLUMES if spec.get(key)), ""),
        driver=dig(spec, "csi.driver", ""),
        claim=claim,
        bound=all(claim) and dig(item, "status.phase", "Bound") == "Bound",
        deleted=bool(dig(item, "metadata.deletionTimestamp")),
    )


def _parse_csi_node(item: Json) -> tuple[str, ...]:
    return tuple(dig(driver, "name", "") for driver in entries(item, "spec.drivers"))


VOLUMES = Kind("PersistentVolume", "persistentvolumes", ("v1",), False, _parse_volume)
STORAGE_CLASSES = Kind("StorageClass", "storageclasses", STORAGE_VERSIONS, False, trimmed, required=True)
CSI_DRIVERS = Kind("CSIDriver", "csidrivers", STORAGE_VERSIONS, False, name_of)
CSI_NODES = Kind("CSINode", "csinodes", STORAGE_VERSIONS, False, _parse_csi_node)


def claim_users(cluster: Cluster) -> dict[tuple[str, str], list[Pod]]:
    """By each claim's namespace and name, the pods that use it and have not finished."""
    users = defaultdict(list)
    for pod in cluster.optional(PODS) or ():
        for claim in () if pod.finished else pod.claims:
            users[pod.namespace, claim].append(pod)
    return dict(users)


def may_have_volumes(cluster: Cluster) -> bool:
    claims = cluster.optional(CLAIMS) or ()
    return not cluster.covers(CLAIMS, "") or any(dig(claim, "spec.volumeName") for claim in claims)


def bound_volumes(cluster: Cluster) -> dict[Volume, list[Pod]]:
    """Each with the pods that use it. A cluster without claims is not asked, since an older role may not list them."""
    volumes = cluster.optional(VOLUMES) if not cluster.live or may_have_volumes(cluster) else None
    users = claim_users(cluster)
    return {volume: users.get(volume.claim, []) for volume in volumes or () if volume.bound}


def uses_by(key: Callable[[Volume], str], volumes: Mapping[Volume, list[Pod]]) -> dict[str, Use]:
    """Volumes whose key is empty are left out."""
    uses: dict[str, Use] = defaultdict(Use)
    for volume in filter(key, volumes):
        uses[key(volume)].volumes.append(volume)
        uses[key(volume)].pods += volumes[volume]
    return dict(uses)


def in_tree_uses(cluster: Cluster, volumes: Mapping[Volume, list[Pod]]) -> dict[str, Use]:
    uses = uses_by(lambda volume: volume.in_tree, volumes)
    for pod in cluster.optional(PODS) or ():
        for name in () if pod.finished else IN_TREE_VOLUMES.keys() & pod.volume_types:
            uses.setdefault(name, Use()).pods.append(pod)
    return uses


def is_installed(cluster: Cluster, driver: str) -> bool:
    """A driver need not have a CSIDriver object, and one for serverless nodes has nothing else."""
    quoted = json.dumps(driver)
    return (
        any(quoted in annotations_of(node).get(_REGISTERED, "") for node in cluster.optional(NODES) or ())
        or driver in (cluster.optional(CSI_DRIVERS) or ())
        or any(driver in drivers for drivers in cluster.optional(CSI_NODES) or ())
    )


def retain(cluster: Cluster, volume: str) -> str:
    """The command that keeps a volume's data when its claim goes."""
    return command(cluster.cli, "patch", "pv", volume, "-p", '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}')
