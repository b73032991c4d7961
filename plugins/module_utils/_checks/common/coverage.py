"""Say what a source lacks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from ..api import NODES, Cluster, Events, Gap, Kind, NotApplicable, NotCarried, annotations_of, listed

T = TypeVar("T")
_TOPOLOGY = "machineconfiguration.openshift.io/controlPlaneTopology"


def gap_in(cluster: Cluster, kind: Kind[Any]) -> str | None:
    try:
        return cluster.coverage(kind).gap
    except NotCarried as absent:
        return absent.message


def add_on_objects(cluster: Cluster, kind: Kind[T], in_use: bool = False) -> list[T]:
    """A kind that few clusters have. A source that lacks it has a gap only where something shows it to be in use."""
    try:
        cluster.coverage(kind)
    except NotCarried:
        if not in_use:
            return []
    return cluster.objects(kind)


def undated(cluster: Cluster, excused: Iterable[str]) -> Events:
    """`excused` names what was let off for being recent. Where the capture's time is a guess, it may be days old."""
    if not cluster.dated and (names := sorted(excused)):
        yield Gap(
            f"The files do not show when they were saved, so {listed(names)} may have been waiting for long.",
            f"# The Nodes date the other objects: save them together.\n{cluster.cli} get nodes -o yaml > nodes.yaml",
        )


def require_several_nodes(cluster: Cluster) -> None:
    nodes = cluster.optional(NODES) or []
    if len(nodes) == 1 and not gap_in(cluster, NODES):
        raise NotApplicable("A single-node cluster is not drained.")
    if nodes and all(annotations_of(node).get(_TOPOLOGY) == "SingleReplica" for node in nodes):
        raise NotApplicable("Single-node OpenShift drains no node, not even the workers that were added to it.")
