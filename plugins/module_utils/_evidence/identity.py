"""Which cluster this is: its platform, its versions and what tells it from another."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._formats.images import version_of
from .._formats.objects import Json, annotations_of, dig, entries
from .._model.errors import NotCarried, Unreadable
from .._model.plan import KUBERNETES, OPENSHIFT3, OPENSHIFT4
from .._model.versions import Version, kubernetes_series, parse_version
from .kinds import CLUSTER_VERSIONS, KUBERNETES_VERSION, NAMESPACES, NODES, OPENSHIFT3_VERSION, PODS
from .needs import Document
from .nodes import is_control_plane, is_virtual, kubelet_version
from .snapshot import Snapshot
from .source import LIVE

T = TypeVar("T")
KUBE_SYSTEM = NAMESPACES.where(name="kube-system").require()
IDENTITY_NEEDS = (KUBERNETES_VERSION, OPENSHIFT3_VERSION, CLUSTER_VERSIONS, KUBE_SYSTEM, NODES)


@dataclass
class Identity:
    platform: str | None = None
    version: Version | None = None
    kubernetes_version: Version | None = None
    # OpenShift 4: what the cluster is moving to, or has reached.
    desired: Version | None = None
    # `cluster_id` on OpenShift 4, and `kube_system_uid` on every platform.
    ids: dict[str, str] = field(default_factory=dict)
    problem: Unreadable | None = None

    def require(self, attribute: str) -> Any:
        value = getattr(self, attribute)
        if value is None:
            raise self.problem or NotCarried(
                f"The source does not show the cluster's {attribute.replace('_version', ' version')}.",
                "Add the Nodes to it, and on OpenShift 4 the ClusterVersion.",
            )
        return value


def identify(snapshot: Snapshot) -> Identity:
    identity = Identity()
    try:
        _detect(snapshot, identity)
    except Unreadable as problem:
        identity.problem = problem
        identity.platform = snapshot.source.platform_hint()
    # A login that is confined to one namespace can still check that namespace.
    with contextlib.suppress(NotCarried, Unreadable):
        for namespace in snapshot.objects(KUBE_SYSTEM):
            identity.ids["kube_system_uid"] = dig(namespace, "metadata.uid", "")
    identity.ids = {name: value for name, value in identity.ids.items() if value}
    return identity


def completed_version(cluster_version: Json) -> Version | None:
    history = entries(cluster_version, "status.history")
    completed = [entry for entry in history if entry.get("state") == "Completed"]
    return parse_version(completed[0].get("version")) if completed else None


def _detect(snapshot: Snapshot, identity: Identity) -> None:
    identity.kubernetes_version = _served_version(snapshot, KUBERNETES_VERSION)
    if cluster_versions := _carried(lambda: snapshot.objects(CLUSTER_VERSIONS)):
        cluster_version = cluster_versions[0]
        identity.platform = OPENSHIFT4
        identity.desired = parse_version(dig(cluster_version, "status.desired.version"))
        identity.version = completed_version(cluster_version) or identity.desired
        identity.ids["cluster_id"] = dig(cluster_version, "spec.clusterID", "")
    elif version := _served_version(snapshot, OPENSHIFT3_VERSION):
        identity.platform, identity.version = OPENSHIFT3, version
    elif snapshot.source.layout == LIVE:
        identity.platform, identity.version = KUBERNETES, identity.kubernetes_version
    if snapshot.source.layout != LIVE:
        _infer_from_nodes(snapshot, identity)
    if identity.kubernetes_version is None and identity.version:
        identity.kubernetes_version = Version(*kubernetes_series(identity.version))


def _infer_from_nodes(snapshot: Snapshot, identity: Identity) -> None:
    """A capture seldom has /version. The masters' kubelets are the nearest thing to it."""
    if identity.platform and identity.version:
        # An update of OpenShift 4 moves the API servers first, and the kubelets last.
        newest_release = identity.desired or identity.version
        identity.kubernetes_version = identity.kubernetes_version or Version(*kubernetes_series(newest_release))
        return
    nodes = [node for node in _carried(lambda: snapshot.objects(NODES)) or [] if not is_virtual(node)]
    versions = [kubelet_version(node) for node in [n for n in nodes if is_control_plane(n)] or nodes]
    newest = max(filter(None, versions), key=lambda version: version.release, default=None)
    identity.kubernetes_version = identity.kubernetes_version or newest or _of_api_servers(snapshot)
    identity.platform = identity.platform or _platform_of(nodes) or snapshot.source.platform_hint() or KUBERNETES
    if identity.version is None and identity.platform == KUBERNETES:
        identity.version = identity.kubernetes_version
    elif identity.version is None and identity.platform == OPENSHIFT3 and identity.kubernetes_version:
        identity.version = Version(3, identity.kubernetes_version.minor)


def _of_api_servers(snapshot: Snapshot) -> Version | None:
    """For a capture without Nodes, such as that of `kubectl get all`."""
    pods = _carried(lambda: snapshot.objects(PODS.where(namespace="kube-system"))) or []
    images = [one.image for pod in pods if pod.mirror for one in pod.containers if one.name == "kube-apiserver"]
    versions = [version for version in map(version_of, images) if version and version.major == 1]
    return max(versions, key=lambda version: version.release, default=None)


def _platform_of(nodes: list[Json]) -> str | None:
    for node in nodes:
        if any(key.startswith("machineconfiguration.openshift.io/") for key in annotations_of(node)):
            return OPENSHIFT4
        version = kubelet_version(node)
        # OpenShift 3 built its kubelets as v1.11.0+d4cacc0.
        if version and version.series <= (1, 11) and "+" in dig(node, "status.nodeInfo.kubeletVersion", ""):
            return OPENSHIFT3
    return None


def _served_version(snapshot: Snapshot, document: Document) -> Version | None:
    text = _carried(lambda: snapshot.document(document))
    if text is None:
        return None
    try:
        version = parse_version(dig(json.loads(text), "gitVersion"))
    except (ValueError, RecursionError):
        version = None
    if version is None:
        raise Unreadable(
            f"{snapshot.source.name} did not answer {document.path} with a version.",
            "Check that the address is that of the API server.",
        )
    return version


def _carried(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except NotCarried:
        return None
