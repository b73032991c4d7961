"""The small record of nodes and workloads that the baseline keeps."""

from __future__ import annotations

from typing import Any

from ...api import DAEMON_SETS, NODES, PODS, Cluster, Json, Kind, annotations_of, condition_is, dig, is_control_plane
from ...api import is_cordoned, is_leaving, is_windows, labels_of, name_of
from ...common.pods.components import platform_of
from ...common.pods.workloads import Workload, replicated_kinds
from .pods import static_pods, troubles
from .systems import system_of
from .traffic import record_traffic

# How likely a node is to go without anything being wrong.
FIXED, CLOUD, ELASTIC = "fixed", "cloud", "elastic"
# Its key in baselines of format 1.
LIFETIME = "tenure"
_NODE_GROUP_LABELS = {
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "eks.amazonaws.com/nodegroup",
    "eks.amazonaws.com/compute-type",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
}


def take_inventory(cluster: Cluster) -> Json:
    """`seen` has each kind that was read: true if all of it was, else the namespaces that are whole."""
    inventory: Json = {"platform": platform_of(cluster), "cli": cluster.cli, "nodes": {}, "workloads": {}, "seen": {}}
    nodes: list[Json] = []
    for kind in (NODES, DAEMON_SETS, *replicated_kinds(cluster)):
        items = cluster.optional(kind)
        if items is None:
            continue
        inventory["seen"][kind.kind] = _extent(cluster, kind)
        if kind == NODES:
            nodes = items
        else:
            workloads = (Workload(kind.kind, item) for item in items)
            inventory["workloads"] |= {str(w.subject): _workload(w) for w in workloads}
    systems: list[Json] = []
    for node in nodes:
        if (system := system_of(node)) not in systems:
            systems.append(system)
        inventory["nodes"][name_of(node)] = {**_node(node), "system": systems.index(system)}
    pods = [pod for pod in cluster.detail(PODS) if not pod.finished]
    return {
        **inventory,
        "systems": systems,
        "static_pods": static_pods(pods, {name_of(node) for node in nodes if is_control_plane(node)}),
        "troubles": troubles(cluster, pods),
        **record_traffic(cluster, nodes, pods),
    }


def would_show(inventory: Json, kind: str, namespace: str = "") -> bool:
    """Whether an object that is not in the inventory really does not exist."""
    extent = dig(inventory, "seen", {}).get(kind)
    return extent is True or (isinstance(extent, list) and namespace in extent)


def _extent(cluster: Cluster, kind: Kind[Any]) -> bool | list[str]:
    coverage = cluster.coverage(kind)
    return coverage.gap is None or sorted(coverage.namespaces)


def _workload(workload: Workload) -> Json:
    """Each kind has its own way to count the changes of its template."""
    annotations = annotations_of(workload.item)
    revision = (
        annotations.get("deployment.kubernetes.io/revision")
        or annotations.get("deprecated.daemonset.template.generation")
        or dig(workload.item, "status.updateRevision")
        or dig(workload.item, "status.latestVersion")
    )
    return {"desired": workload.desired, "ready": workload.ready, "images": workload.images(), "revision": revision}


def _node(node: Json) -> Json:
    elastic = is_leaving(node) or not _NODE_GROUP_LABELS.isdisjoint(labels_of(node))
    pool = next((value for label, value in sorted(labels_of(node).items()) if label in _NODE_GROUP_LABELS), "")
    return {
        "pool": pool,
        "windows": is_windows(node),
        "ready": condition_is(node, "Ready"),
        "cordoned": is_cordoned(node),
        "leaving": is_leaving(node),
        "control_plane": is_control_plane(node),
        LIFETIME: ELASTIC if elastic else CLOUD if dig(node, "spec.providerID") else FIXED,
    }
