"""Installers that keep all settings in one place, and so need no recipes of their own."""

from __future__ import annotations

from ..._model.fixes import Fix, by_hand
from .profile import Installer

# What some release of kubeadm wrote. A new machine gets the new release's files.
_KUBEADMS_FLAGS = (
    "--container-runtime",
    "--insecure-port",
    "--network-plugin",
    "--pod-infra-container-image",
    "--port",
)


class Unknown(Installer):
    rewrites_manifests = False


class Rke1(Installer):
    name, node_mark, host_marks = "RKE", r"^rke\.cattle\.io/", ("/etc/kubernetes/ssl/kubecfg-kube-node.yaml",)
    brings_runtime = True
    settings = "under services in cluster.yml, and run rke up"
    node_upgrade = "Run rke up again."


class K0s(Installer):
    name, node_mark, host_marks = "k0s", r"\+k0s", ("/var/lib/k0s",)
    brings_runtime = True
    settings = "in /etc/k0s/k0s.yaml or the arguments of its unit, and restart k0s"
    node_upgrade = "Run k0sctl apply again, or replace the k0s binary on the node and restart it."


class MicroK8s(Installer):
    name, node_mark, host_marks = "MicroK8s", r"^microk8s\.io/", ("/var/snap/microk8s/current/args",)
    brings_runtime = True
    settings = "in /var/snap/microk8s/current/args, and run snap restart microk8s"
    node_upgrade = "Drain the node, and run snap refresh microk8s there with the new channel."


class Talos(Installer):
    name, node_mark = "Talos", r"^Talos\b"
    brings_runtime = upgrades_proxy = True
    settings = "in the machine configuration, with talosctl edit machineconfig"
    node_upgrade = "Run talosctl upgrade-k8s again."

    def read_kubelet_log(self, node: str) -> Fix:
        return by_hand("If the machine is up, read talosctl logs kubelet.")


class Kops(Installer):
    name, node_mark, host_marks = "kOps", r"^kops\.k8s\.io/", ("/opt/kops",)
    pool_labels = ("kops.k8s.io/instancegroup",)
    replaces_nodes = upgrades_addons = True
    # From its pkg/model/components and nodeup/pkg/model.
    own_settings = (
        *("--cni-bin-dir", "--cni-conf-dir", "--network-plugin", "--network-plugin-mtu", "--non-masquerade-cidr"),
        *("--container-runtime", "--pod-infra-container-image", "--register-schedulable"),
        *("--cloud-config", "--cloud-provider", "CSIMigrationAWS", "InTreePluginAWSUnregister"),
        *("--alsologtostderr", "--insecure-port", "--log-file", "--logtostderr"),
    )
    settings = "with kops edit cluster, then update the cluster and roll its nodes"
    node_upgrade = "Replace the node with kops rolling-update cluster."

    def renew_certificates(self) -> Fix:
        return by_hand(
            "A node gets its certificates when it first boots, so replace it: kops rolling-update cluster --force "
            "--yes, with its --instance-group. For a new kubeconfig, run kops export kubeconfig --admin."
        )


class Minikube(Installer):
    name, node_mark, host_marks = "minikube", r"^minikube\.k8s\.io/", ("/var/lib/minikube",)
    replaces_nodes = upgrades_addons = True
    own_settings = _KUBEADMS_FLAGS
    settings = "in the options of minikube start"
    node_upgrade = "Run minikube start with the new --kubernetes-version."


class ClusterApi(Installer):
    name, node_mark, host_marks = "Cluster API", r"^cluster\.x-k8s\.io/machine$", ("/run/cluster-api",)
    replaces_nodes = upgrades_proxy = True
    own_settings = _KUBEADMS_FLAGS
    settings = "in the KubeadmControlPlane or the KubeadmConfigTemplate, so that the machines are replaced"
    node_upgrade = "Set the version in the node's MachineDeployment or control plane, which replaces it."
