"""Facts about Nodes and namespaces that many checks share."""

from __future__ import annotations

from .._formats.objects import Json, dig, entries, labels_of
from .._model.versions import Version, parse_version

_CONTROL_PLANE_LABELS = ("node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane")
_SCALE_DOWN_TAINTS = {"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}
# Network plugins that are installed outside kube-system.
_NETWORK_NAMESPACES = ("calico-system", "tigera-operator", "cilium")


def is_control_plane(node: Json) -> bool:
    labels = labels_of(node)
    return any(label in labels for label in _CONTROL_PLANE_LABELS)


def is_cordoned(node: Json) -> bool:
    return dig(node, "spec.unschedulable") is True


def kubelet_version(node: Json) -> Version | None:
    return parse_version(dig(node, "status.nodeInfo.kubeletVersion"))


def is_virtual(node: Json) -> bool:
    """A virtual kubelet stands for a service, and reports a version of its own choosing."""
    return labels_of(node).get("type") == "virtual-kubelet"


def is_windows(node: Json) -> bool:
    return "windows" in (labels_of(node).get("kubernetes.io/os"), dig(node, "status.nodeInfo.operatingSystem"))


def is_platform_namespace(namespace: str) -> bool:
    return namespace in ("openshift", *_NETWORK_NAMESPACES) or namespace.startswith(("openshift-", "kube-"))


def is_leaving(node: Json) -> bool:
    """Whether the node is being deleted, or an autoscaler is taking it away."""
    taints = {dig(taint, "key", "") for taint in entries(node, "spec.taints")}
    return bool(dig(node, "metadata.deletionTimestamp") or taints & _SCALE_DOWN_TAINTS)
