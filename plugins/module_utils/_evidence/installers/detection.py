"""Tell which tool installed a cluster, or a host, by its marks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from ..._formats.objects import Json, annotations_of, dig, labels_of
from ..._model.fixes import Place
from ..._model.plan import OPENSHIFT3, OPENSHIFT4
from ..nodes import is_control_plane
from ..pods import Pod
from .kubeadm import Kubeadm
from .kubespray import Kubespray
from .openshift import OpenShift4, OpenShiftAnsible
from .others import ClusterApi, K0s, Kops, MicroK8s, Minikube, Rke1, Talos, Unknown
from .profile import Installer
from .providers import Aks, Eks, Gke, OtherProvider
from .rancher import K3s, Rke2

# The first that matches counts: several run kubeadm underneath, and EKS Anywhere, with EKS's versions, is Cluster API.
INSTALLERS: Sequence[type[Installer]] = (
    *(Rke2, K3s, K0s, Talos, Rke1, MicroK8s, Kops, Minikube),
    *(Aks, Gke, ClusterApi, Eks, OtherProvider),
    *(OpenShiftAnsible, OpenShift4, Kubespray, Kubeadm, Unknown),
)
HOST_MARKS = [path for installer in INSTALLERS for path in installer.host_marks]
_OF_PLATFORM: dict[str | None, type[Installer]] = {OPENSHIFT3: OpenShiftAnsible, OPENSHIFT4: OpenShift4}


def installer_of_cluster(
    platform: str | None,
    nodes: Sequence[Json],
    system_pods: Callable[[], Sequence[Pod]],
    kubeadm_config: Callable[[], Sequence[Json]] = tuple,
) -> Installer:
    """The functions give the pods of kube-system and that ConfigMap. Each is called only if need be."""
    if platform in _OF_PLATFORM:
        return _OF_PLATFORM[platform]()
    marks = {mark for node in nodes for mark in _marks_of(node)}
    # A provider shows no Node of its control plane. Its builds of Kubernetes and its labels are used elsewhere too.
    self_run = any(map(is_control_plane, nodes))
    for installer in (one for one in INSTALLERS if not (one.managed and self_run)):
        if installer.node_mark and any(re.search(installer.node_mark, mark) for mark in marks):
            return installer(nodes=nodes)
    pods = system_pods()
    if any(map(_is_kubesprays, pods)) or _has_kubesprays_habits(pods, kubeadm_config):
        return Kubespray()
    by_kubeadm = any(pod.labels.get("tier") == "control-plane" for pod in pods)
    return Kubeadm() if by_kubeadm or "kubeadm.alpha.kubernetes.io/cri-socket" in marks else Unknown()


def installer_of_host(
    platform: str | None, exists: Callable[[str], bool], groups: Collection[str], is_master: bool
) -> Installer:
    """Files count before groups: people borrow Kubespray's group names for clusters that it did not install."""
    by_files = (installer for installer in INSTALLERS if any(map(exists, installer.host_marks)))
    by_groups = (installer for installer in INSTALLERS if set(installer.groups) & set(groups))
    installer = _OF_PLATFORM.get(platform) or next(by_files, None) or next(by_groups, Unknown)
    return installer(control_plane=is_master, place=Place.HOST)


def _marks_of(node: Json) -> list[str]:
    info = [dig(node, f"status.nodeInfo.{field}", "")[:100] for field in ("kubeletVersion", "osImage")]
    return [*info, *labels_of(node), *annotations_of(node)]


def _is_kubesprays(pod: Pod) -> bool:
    """Its load balancer on each worker, or its name for what upstream calls node-local-dns."""
    if pod.name in (f"nginx-proxy-{pod.node}", f"haproxy-{pod.node}"):
        return pod.labels.get("k8s-app") in ("kube-nginx", "kube-haproxy")
    return pod.workload.name == "nodelocaldns"


def _has_kubesprays_habits(pods: Sequence[Pod], kubeadm_config: Callable[[], Sequence[Json]]) -> bool:
    """Others name their autoscaler so, or keep their certificates there. Only Kubespray does both."""
    if not any(pod.workload.name == "dns-autoscaler" for pod in pods):
        return False
    stored = (dig(one, "data.ClusterConfiguration", "") for one in kubeadm_config())
    return any(re.search(r"^certificatesDir: /etc/kubernetes/ssl/?$", text, re.MULTILINE) for text in stored)
