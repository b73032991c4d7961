"""What a check at a gate reads of its own node, and of another."""

from __future__ import annotations

from typing import TypeVar

from ...api import NODES, Cluster, Json, Kind, NotApplicable, Run

T = TypeVar("T")


def gated_node(cluster: Cluster, run: Run) -> Json:
    if not run.node or not run.moments:
        raise NotApplicable("Runs only at a node's gate.")
    nodes = cluster.objects(NODES.where(name=run.node).beyond_node())
    if not nodes:
        raise NotApplicable(f"There is no Node named {run.node}, which is for node_health to report.")
    return nodes[0]


def pods_on(cluster: Cluster, node: str, kind: Kind[T]) -> list[T]:
    selector = ",".join(filter(None, (kind.field_selector, f"spec.nodeName={node}")))
    return cluster.objects(kind.where(field_selector=selector).beyond_node())
