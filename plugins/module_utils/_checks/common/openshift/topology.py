"""How an OpenShift 4 cluster is laid out, and who updates it."""

from __future__ import annotations

import enum

from ...api import INFRASTRUCTURES, OPENSHIFT4, Cluster, Fix, Json, by_hand, dig, entries, labels_of, listed

_TAG_LISTS = ("aws.resourceTags", "azure.resourceTags", "gcp.resourceLabels")


class Flavour(enum.Enum):
    SELF_MANAGED = "self-managed"
    OKD = "okd"
    HOSTED = "hosted"
    ROSA = "rosa"
    OSD = "osd"
    ARO = "aro"

    @property
    def is_service(self) -> bool:
        """Whether a provider looks after the platform's own settings."""
        return self in (Flavour.ROSA, Flavour.OSD, Flavour.ARO)


# ARO is not here: its owner updates it with oc, like any cluster.
_UPDATED_ELSEWHERE = {
    Flavour.HOSTED: "Update the HostedCluster, on the management cluster or through the service that hosts it.",
    Flavour.ROSA: "ROSA is updated through its service: use rosa list upgrades and rosa upgrade cluster.",
    Flavour.OSD: "This cluster is updated through its service: use OpenShift Cluster Manager.",
}


def infrastructure(cluster: Cluster) -> Json:
    """An empty mapping where the source has none."""
    return next(iter(cluster.optional(INFRASTRUCTURES) or []), {})


def is_hosted(cluster: Cluster) -> bool:
    """Whether the control plane runs in another cluster, which then manages the nodes too."""
    return cluster.platform == OPENSHIFT4 and dig(infrastructure(cluster), "status.controlPlaneTopology") == "External"


def flavour(cluster: Cluster) -> Flavour:
    status = dig(infrastructure(cluster), "status", {})
    tags = [tag for path in _TAG_LISTS for tag in entries(status, f"platformStatus.{path}")]
    tagged = next((dig(tag, "value", "") for tag in tags if tag.get("key") == "red-hat-clustertype"), "")
    address = dig(status, "apiServerURL", "")
    if tagged == Flavour.ROSA.value:
        return Flavour.ROSA
    if is_hosted(cluster):
        return Flavour.HOSTED
    if tagged == Flavour.ARO.value or ".aroapp.io" in address:
        return Flavour.ARO
    # Cluster Manager updates the untagged ROSA clusters of that domain too.
    if tagged == Flavour.OSD.value or ".openshiftapps.com" in address:
        return Flavour.OSD
    return Flavour.OKD if "okd" in cluster.version.suffix else Flavour.SELF_MANAGED


def update_fix(cluster: Cluster, with_oc: Fix) -> Fix:
    """`with_oc`, unless something outside the cluster owns its ClusterVersion and would undo or refuse that."""
    return by_hand(_UPDATED_ELSEWHERE.get(flavour(cluster), "")) or with_oc


def is_rhel_worker(node: Json) -> bool:
    """Whether the node runs package-based RHEL. The label alone will not do: from 4.19 CoreOS calls itself rhel."""
    is_coreos = "CoreOS" in dig(node, "status.nodeInfo.osImage", "")
    return labels_of(node).get("node.openshift.io/os_id") == "rhel" and not is_coreos


def rhel_upgrade(names: list[str]) -> Fix:
    return by_hand(
        f"Pools do not update RHEL's packages. Enable the new release's repositories on {listed(names)}. Then run "
        "playbooks/upgrade.yml of that release's openshift-ansible, with an inventory that has these hosts in the "
        "group workers and sets openshift_kubeconfig_path."
    )
