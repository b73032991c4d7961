"""What belongs to the platform."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from ...api import OPENSHIFT3, Cluster, Option, Pod, Run, is_platform_namespace
from .components import platform_of

PLATFORM_NAMESPACES = Option(
    list,
    [],
    "Namespaces, or globs, to treat as the platform's besides kube-*, openshift-* and those of Calico and Cilium.",
)
_ADD_ON_NAMESPACES = re.compile(
    r".*-(?:system|operator|controller|csi|csi-driver)|argocd|cert-manager|external-dns|external-secrets|ingress-nginx"
    r"|karpenter|keda|kubernetes-dashboard|kubevirt|kyverno|linkerd|monitoring|olm|openebs|rook-ceph|system-upgrade"
    r"|traefik|trident|velero"
)
_HOSTED_IN_DEFAULT = ("router", "docker-registry")
# The client makes these for one command, under the platform's prefix.
_TEMPORARY = ("openshift-must-gather-", "openshift-debug-")


def is_add_on(namespace: str) -> bool:
    """Whether the namespace is by custom that of a cluster's add-on, and not of a user's application."""
    return _ADD_ON_NAMESPACES.fullmatch(namespace) is not None


def served_namespace(namespace: str, labels: Mapping[str, str]) -> str:
    """k3s keeps the pods of every LoadBalancer Service in kube-system."""
    return labels.get("svccontroller.k3s.cattle.io/svcnamespace") or namespace


def is_platform(cluster: Cluster, run: Run, namespace: str, name: str) -> bool:
    """`name` is that of a workload or of its pod."""
    if any(fnmatchcase(namespace, pattern) for pattern in run.options.get("platform_namespaces", ())):
        return True
    if namespace == "default":
        return name.startswith(_HOSTED_IN_DEFAULT) and platform_of(cluster) == OPENSHIFT3
    return is_platform_namespace(namespace) and not namespace.startswith(_TEMPORARY)


def is_platform_pod(cluster: Cluster, run: Run, pod: Pod) -> bool:
    return is_platform(cluster, run, served_namespace(pod.namespace, pod.labels), pod.name)


def may_read_log(cluster: Cluster, run: Run, pod: Pod) -> bool:
    """An application's log is its owner's."""
    return is_platform_pod(cluster, run, pod) or is_add_on(served_namespace(pod.namespace, pod.labels))
