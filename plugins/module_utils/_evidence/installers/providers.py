"""Clusters whose control plane a provider runs. Their fixes go through the provider."""

from __future__ import annotations

from ..._model.fixes import Fix, by_hand
from ..._model.refs import Part
from ..._model.versions import Version
from .profile import Installer


class _Provider(Installer):
    managed = replaces_nodes = True
    proxy_config = ""

    def read_kubelet_log(self, node: str) -> Fix:
        return by_hand("Look at the machine in the provider's console, or have its pool replace it.")

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        return by_hand(f"The provider upgrades {addon}: open a support case if this lasts.")

    def renew_certificates(self) -> Fix:
        return by_hand("Rotate the cluster's credentials with the provider's tools, and fetch a new kubeconfig.")

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        return by_hand(f"{change} in the settings or the launch template of the node's pool, and replace the node.")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(f"The provider runs the {part.value}: open a support case with this line.")


class Eks(_Provider):
    name, node_mark, host_marks = "EKS", r"^v.*-eks-|^eks\.amazonaws\.com/", ("/etc/eks",)
    proxy_config = "kube-proxy-config"
    node_upgrade = "Update the node's group (aws eks update-nodegroup-version), or replace a self-managed node."

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        how = "with aws eks update-addon or, if it is self-managed, by its image"
        return by_hand(f"Bring {addon} to 1.{server.minor}: {how}.")


class Gke(_Provider):
    name, node_mark, host_marks = "GKE", r"^cloud\.google\.com/gke-nodepool$", ("/home/kubernetes/kube-env",)
    may_serve_dns = True
    node_upgrade = "Upgrade the node's pool (gcloud container clusters upgrade --node-pool)."


class Aks(_Provider):
    name, node_mark, host_marks = "AKS", r"^kubernetes\.azure\.com/cluster$", ("/opt/azure/containers",)
    node_upgrade = "Upgrade the node's pool (az aks nodepool upgrade)."


class OtherProvider(_Provider):
    name = "the provider"
    node_mark = (
        r"\+IKS|-aliyun|^(doks\.digitalocean\.com|lke\.linode\.com|oke\.oraclecloud\.com|k8s\.scaleway\.com"
        r"|worker\.gardener\.cloud)/"
    )
    upgrades_addons = True
    node_upgrade = "Upgrade the node's pool with the provider's tools."
