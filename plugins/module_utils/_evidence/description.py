"""What the report is told about the cluster, and how one cluster is told from another."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from .._formats.images import parse_image
from .._formats.objects import Json, dig, entries, format_time, labels_of, name_of
from .._model.errors import GuardError
from .._model.plan import Plan
from .._model.results import ClusterDescription, NodeDescription, Observations
from .focus import on_node
from .identity import Identity
from .kinds import DAEMON_SETS, DEPLOYMENTS, INFRASTRUCTURES, NODES, PODS
from .needs import Kind
from .nodes import is_virtual, kubelet_version
from .pods import Pod
from .snapshot import Snapshot
from .source import LIVE, Source

_UPGRADED_FIRST = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")


def describe(snapshot: Snapshot, identity: Identity) -> ClusterDescription:
    source = snapshot.source
    return {
        "name": _cluster_name(snapshot),
        "source": source.name,
        "layout": source.layout,
        "platform": identity.platform,
        "version": str(identity.version) if identity.version else None,
        "kubernetes_version": str(identity.kubernetes_version) if identity.kubernetes_version else None,
        "desired_version": str(identity.desired) if identity.desired else None,
        "ids": identity.ids,
        "read_at": format_time(snapshot.now),
    }


def describe_nodes(snapshot: Snapshot) -> dict[str, NodeDescription] | None:
    """None where the Nodes are not all there."""
    with contextlib.suppress(GuardError):
        nodes = snapshot.objects(NODES)
        if snapshot.source.coverage(NODES).gap is None:
            return {name_of(node): _describe_node(node) for node in nodes}
    return None


def describe_landmarks(snapshot: Snapshot, plan: Plan) -> Observations:
    """What shows an upgrade before the cluster's version does, and what outlasts the replacement of every node."""
    if plan.node:
        return {}
    pods = PODS.where(namespace="kube-system")
    # A whole run has listed all this already. A narrow one asks a server for little, and knows it by its ids.
    if plan.narrowed and snapshot.source.layout == LIVE:
        return {"static_pods": _image_tags(snapshot, pods.where(label_selector="tier=control-plane"))}
    return {"static_pods": _image_tags(snapshot, pods), "workload_uids": _workload_uids(snapshot)}


class NodeFinder:
    """Tells which Node a machine is: by a whole name, address or machine id, else by a name without its domain."""

    def __init__(self, nodes: Mapping[str, NodeDescription]) -> None:
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._short: dict[str, set[str]] = defaultdict(set)
        for node, known in nodes.items():
            for name in known["names"]:
                self._whole[name].add(node)
                self._short[_without_domain(name)].add(node)

    def find(self, names: Sequence[str]) -> str | None:
        """`names` are the machine's, best first. One that several Nodes have is no use."""
        matches = [self._whole.get(name.lower(), set()) for name in names]
        matches += [self._short.get(_without_domain(name), set()) for name in names]
        return next((min(nodes) for nodes in matches if len(nodes) == 1), None)


def find_node(source: Source, names: Sequence[str]) -> str | None:
    # The usual case costs one small request, however large the cluster is.
    if Snapshot(source, on_node(names[0])).objects(NODES):
        return names[0]
    return NodeFinder({name_of(node): _describe_node(node) for node in source.objects(NODES)}).find(names)


def same_cluster(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Each has `ids`, and `workloads`, `nodes` and `hosts` as names with unique ids. The best shared one decides."""
    if shared := sorted(set(one.get("ids") or {}) & set(other.get("ids") or {})):
        return bool(one["ids"][shared[0]] == other["ids"][shared[0]])
    # A workload can be made anew, so only one that both have proves anything.
    if (one.get("workloads") or {}).items() & (other.get("workloads") or {}).items():
        return True
    for members in ("nodes", "hosts"):
        mine, theirs = one.get(members), other.get(members)
        if mine and theirs:
            common = set(mine) & set(theirs)
            if common or members == "nodes":
                return any(mine[name] == theirs[name] or not (mine[name] and theirs[name]) for name in common)
            # Other hosts of the same inventory, as under --limit, are no sign of another cluster.
            return bool(set(mine) & set(other.get("inventory") or ()) or set(theirs) & set(one.get("inventory") or ()))
    return True


def _image_tags(snapshot: Snapshot, pods: Kind[Pod]) -> dict[str, str]:
    tags = {}
    with contextlib.suppress(GuardError):
        for pod in snapshot.objects(pods):
            for container in pod.containers if pod.mirror else ():
                if container.name in _UPGRADED_FIRST and (image := parse_image(container.image)) and image.tag:
                    tags[pod.name] = image.tag
    return tags


def _workload_uids(snapshot: Snapshot) -> dict[str, str]:
    uids = {}
    for kind in (DAEMON_SETS, DEPLOYMENTS):
        with contextlib.suppress(GuardError):
            for workload in snapshot.objects(kind.where(namespace="kube-system")):
                if uid := dig(workload, "metadata.uid", ""):
                    uids[f"{kind.kind}/{name_of(workload)}"] = uid
    return uids


def _cluster_name(snapshot: Snapshot) -> str:
    """The API server's address, which an OpenShift 4 capture records too. Otherwise the capture's own name."""
    source = snapshot.source
    if source.layout == LIVE:
        return urlsplit(source.name).netloc
    with contextlib.suppress(GuardError, ValueError):
        for infrastructure in snapshot.objects(INFRASTRUCTURES):
            if address := urlsplit(dig(infrastructure, "status.apiServerURL", "")).netloc:
                return address
    return PurePath(source.name).name


def _describe_node(node: Json) -> NodeDescription:
    addresses = [dig(entry, "address", "") for entry in entries(node, "status.addresses")]
    hostname, machine_id = labels_of(node).get("kubernetes.io/hostname"), dig(node, "status.nodeInfo.machineID", "")
    kubelet = None if is_virtual(node) else kubelet_version(node)
    return {
        "uid": dig(node, "metadata.uid", ""),
        "names": list(
            dict.fromkeys(name.lower() for name in (name_of(node), hostname, *addresses, machine_id) if name)
        ),
        "kubelet": str(kubelet) if kubelet else None,
    }


def _without_domain(name: str) -> str:
    is_address = name.replace(".", "").isdigit()
    return name if is_address else name.lower().partition(".")[0]
