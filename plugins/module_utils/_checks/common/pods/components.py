"""Which part of the platform a pod is, and where each platform runs its control plane."""

from __future__ import annotations

import re

from ...._evidence.installers.openshift import MASTER_ENV
from ...api import KUBERNETES, OPENSHIFT3, OPENSHIFT4, Cluster, Fix, NotCarried, Part, Place, Pod, Unreadable, command
from ...api import shell

API_SERVER, CONTROLLER_MANAGER, SCHEDULER, ETCD = Part.API_SERVER, Part.CONTROLLER_MANAGER, Part.SCHEDULER, Part.ETCD

# A static pod is named after its manifest and its node.
_STATIC_PODS = {
    ("kube-system", "kube-apiserver"): API_SERVER,
    ("kube-system", "kube-controller-manager"): CONTROLLER_MANAGER,
    ("kube-system", "kube-scheduler"): SCHEDULER,
    ("kube-system", "etcd"): ETCD,
    ("kube-system", "master-api"): API_SERVER,
    ("kube-system", "master-controllers"): CONTROLLER_MANAGER,
    ("kube-system", "master-etcd"): ETCD,
    ("openshift-kube-apiserver", "kube-apiserver"): API_SERVER,
    ("openshift-kube-controller-manager", "kube-controller-manager"): CONTROLLER_MANAGER,
    ("openshift-kube-scheduler", "openshift-kube-scheduler"): SCHEDULER,
    ("openshift-etcd", "etcd"): ETCD,
    ("openshift-etcd", "etcd-member"): ETCD,
}
_NETWORK_AGENT = re.compile(
    r"sdn|ovs|ovnkube-node|multus|calico-node|(rke2-)?canal|kube-flannel[\w-]*|cilium|weave-net|kube-router|kindnet"
    r"|antrea-agent|kube-ovn-cni|aws-node|anetd|azure-cns"
)


def component_of(pod: Pod) -> Part | None:
    """The part of the control plane that this static pod is, if any."""
    if not pod.node or (pod.owner and pod.owner.kind != "Node"):
        return None
    manifest = pod.name.removesuffix(f"-{pod.node}")
    if "openshift.io/component" in pod.labels:
        manifest = f"master-{pod.labels['openshift.io/component']}"
    elif pod.labels.get("tier") == "control-plane":
        manifest = pod.labels.get("component", manifest)
    return _STATIC_PODS.get((pod.namespace, manifest))


def platform_of(cluster: Cluster) -> str:
    """For wording, where not knowing is no reason to give up."""
    try:
        return cluster.platform
    except (NotCarried, Unreadable):
        return KUBERNETES


def revive(cluster: Cluster, component: Part) -> Fix:
    """The fix for a controller manager or scheduler that does no work."""
    platform = platform_of(cluster)
    if platform == OPENSHIFT3:
        return shell(
            "master-logs controllers controllers 2>&1 | tail -n 20",
            "master-restart controllers",
            on=Place.MASTERS,
            purpose=f"Read why the controllers stopped, fix that (often {MASTER_ENV}), "
            "and restart them. Before 3.10 they are the systemd unit *-master-controllers.",
        )
    program = "kube-scheduler" if component == SCHEDULER else "kube-controller-manager"
    namespace, selector = "kube-system", f"component={program}"
    if platform == OPENSHIFT4:
        namespace = f"openshift-{program}"
        selector = f"app={namespace if component == SCHEDULER else program}"
    return shell(
        command(cluster.cli, "get", "pods", "-n", namespace, "-l", selector, "-o", "wide"),
        command(cluster.cli, "logs", "-n", namespace, "-l", selector, "-c", program, "--tail=20"),
        purpose=f"Get the {component.value} running again; its log says why. If it is managed, ask the provider.",
    )


def is_network_plugin(pod: Pod) -> bool:
    """Whether the pod is the agent that gives its node's pods their network."""
    workload = pod.workload
    return workload.kind == "DaemonSet" and _NETWORK_AGENT.fullmatch(workload.name) is not None


def is_service_proxy(pod: Pod) -> bool:
    return pod.namespace == "kube-system" and pod.name.startswith("kube-proxy-")


def is_csi_driver(pod: Pod) -> bool:
    return "csi" in pod.workload.name.split("-")


def is_cluster_dns(pod: Pod) -> bool:
    return pod.labels.get("k8s-app") in ("kube-dns", "coredns") or pod.namespace == "openshift-dns"
