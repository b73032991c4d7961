"""Clusters whose control plane a provider runs. Their fixes go through the provider, a pool at a time."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..._formats.objects import Json, dig, labels_of, name_of
from ..._model.fixes import Fix, by_hand, risk, shell, verify
from ..._model.refs import Part
from ..._model.text import command
from ..._model.versions import Version
from .profile import Installer


class _Provider(Installer):
    managed = replaces_nodes = True
    takes_kubelet_gates = False
    proxy_config = ""
    settings = "in the settings of the node's pool, and have the pool replace its nodes"

    def read_kubelet_log(self, node: str) -> Fix:
        return by_hand("Look at the machine in the provider's console, or have its pool replace it.")

    def upgrade_node(self, node: str = "") -> Fix:
        return self.upgrade_nodes([node])

    def upgrade_nodes(self, names: Collection[str]) -> Fix:
        wanted = set(names)
        one_of_each = {self.pool_of(node): node for node in self.nodes if name_of(node) in wanted}
        fixes = (
            self._upgrade_pool(pool, node) if pool else by_hand(self.node_upgrade) for pool, node in one_of_each.items()
        )
        return sum(dict.fromkeys(fixes), Fix()) or by_hand(self.node_upgrade)

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        return by_hand(f"The provider upgrades {addon}: open a support case if this lasts.")

    def renew_certificates(self) -> Fix:
        return by_hand("Rotate the cluster's credentials with the provider's tools, and fetch a new kubeconfig.")

    def _upgrade_pool(self, pool: str, node: Json) -> Fix:
        return by_hand(f"Upgrade the pool {pool} with the provider's tools.")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(f"The provider runs the {part.value}: open a support case with this line.")


def _replacing(label: str, pool: str, show_version: str, upgrade: str) -> Fix:
    """`show_version` prints the control plane's. Without a version, a pool may get only a new image of its old one."""
    script = f'to=$({show_version}) && {upgrade} --kubernetes-version "$to"'
    nodes = shell(command("kubectl", "get", "nodes", "-l", f"{label}={pool}"), purpose="Look again as it goes on.")
    return (
        risk("The provider drains and replaces each node of the pool. What pods keep on its disks is lost.")
        + shell(script, purpose=f"Bring the pool {pool} to the control plane's version.")
        + verify(nodes)
    )


class Eks(_Provider):
    name, node_mark, host_marks = "EKS", r"^v.*-eks-|^eks\.amazonaws\.com/", ("/etc/eks",)
    pool_labels = ("eks.amazonaws.com/nodegroup", "karpenter.sh/nodepool", "alpha.eksctl.io/nodegroup-name")
    proxy_config = "kube-proxy-config"
    takes_kubelet_gates = True
    # From amazon-eks-ami's nodeadm.
    own_settings = ("KubeletCredentialProviders",)
    settings = "in the user data of the pool's launch template, or in its EC2NodeClass, and replace its nodes"
    node_upgrade = (
        "Update the node's group (aws eks update-nodegroup-version --kubernetes-version), or replace a self-managed "
        "node. On Fargate, restart the node's pod."
    )

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        how = "with aws eks update-addon or, if it is self-managed, by its image"
        return by_hand(f"Bring {addon} to 1.{server.minor}: {how}.")

    def _upgrade_pool(self, pool: str, node: Json) -> Fix:
        labels, (managed, karpenter, _) = labels_of(node), self.pool_labels
        if labels.get("eks.amazonaws.com/compute-type") == "auto":
            return by_hand(
                f"EKS Auto Mode replaces the nodes of the NodePool {pool} by itself. See that its disruption budgets, "
                "and those of its pods, allow it."
            )
        if karpenter in labels and managed not in labels:
            return by_hand(
                f"Karpenter replaces the nodes of the NodePool {pool} once they have drifted. See that the "
                "amiSelectorTerms of its EC2NodeClass take the new version's image, and that its budgets allow it."
            )
        if managed not in labels:
            return by_hand(f"Replace the self-managed group {pool} with one of the new version, and drain the old.")
        # Only eksctl writes the cluster's name on a Node.
        cluster, region = labels.get("alpha.eksctl.io/cluster-name"), labels.get("topology.kubernetes.io/region")
        own_image = by_hand(
            f"If the group {pool} has your own image, give it a new version of its launch template, and stop here."
        )
        if not cluster or not region:
            return own_image + by_hand(
                f"Run aws eks update-nodegroup-version --nodegroup-name {pool} with your --cluster-name, and the "
                "cluster's version as --kubernetes-version."
            )
        eks = command("aws", "--no-cli-pager", "--region", region, "eks")
        show = command("describe-cluster", "--name", cluster, "--query", "cluster.version", "--output", "text")
        upgrade = command("update-nodegroup-version", "--cluster-name", cluster, "--nodegroup-name", pool)
        account = by_hand("See that aws uses this cluster's account: another may have a cluster of the same name.")
        return own_image + account + _replacing(managed, pool, f"{eks} {show}", f"{eks} {upgrade}")


class Gke(_Provider):
    name, node_mark, host_marks = "GKE", r"^cloud\.google\.com/gke-nodepool$", ("/home/kubernetes/kube-env",)
    pool_labels = ("cloud.google.com/gke-nodepool",)
    may_serve_dns = True
    settings = "in the pool's system configuration (gcloud container node-pools update --system-config-from-file)"
    node_upgrade = "Upgrade the node's pool (gcloud container clusters upgrade --node-pool)."

    def _upgrade_pool(self, pool: str, node: Json) -> Fix:
        """A node's name has only the start of the cluster's, and nothing says whether the cluster is regional."""
        project = re.match(r"gce://([\w.:-]+)/", dig(node, "spec.providerID", ""))
        options = f"--node-pool {pool}" + (f" --project {project[1]}" if project else "")
        return by_hand(f"Run gcloud container clusters upgrade {options} with the cluster's name and --location.")


class Aks(_Provider):
    name, node_mark, host_marks = "AKS", r"^kubernetes\.azure\.com/cluster$", ("/opt/azure/containers",)
    pool_labels = ("kubernetes.azure.com/agentpool", "agentpool")
    settings = "in a new pool (az aks nodepool add --kubelet-config), and move the pods there"
    node_upgrade = "Upgrade the node's pool (az aks nodepool upgrade)."

    def _upgrade_pool(self, pool: str, node: Json) -> Fix:
        labels = labels_of(node)
        # The nodes' resource group is MC_GROUP_CLUSTER_REGION, unless it was named by hand or cut to fit a label.
        match = re.fullmatch(r"MC_([^_]+)_([^_]+)_([^_]+)", labels.get("kubernetes.azure.com/cluster", ""))
        # The default subscription may be another, with a cluster of the same name.
        subscription = re.match(r"azure:///subscriptions/([\w-]+)/", dig(node, "spec.providerID", ""))
        if not subscription or not match or match[3] != labels.get("topology.kubernetes.io/region"):
            return by_hand(f"Run az aks nodepool upgrade --name {pool} with your cluster, its group and its version.")
        where, cluster = command("--subscription", subscription[1], "-g", match[1]), match[2]
        show = f"az aks show {where} {command('-n', cluster)} --query currentKubernetesVersion -o tsv"
        upgrade = f"az aks nodepool upgrade {where} {command('--cluster-name', cluster, '-n', pool)} --yes --no-wait"
        return _replacing(next(label for label in self.pool_labels if label in labels), pool, show, upgrade)


class OtherProvider(_Provider):
    name = "the provider"
    node_mark = (
        r"\+IKS|-aliyun|^(doks\.digitalocean\.com|lke\.linode\.com|oke\.oraclecloud\.com|k8s\.scaleway\.com"
        r"|worker\.gardener\.cloud)/"
    )
    pool_labels = (
        "doks.digitalocean.com/node-pool",
        "lke.linode.com/pool-id",
        "k8s.scaleway.com/pool-name",
        "worker.gardener.cloud/pool",
    )
    upgrades_addons = True
    node_upgrade = "Upgrade the node's pool with the provider's tools."
