"""How an upgrade that has stopped short goes on."""

from __future__ import annotations

from collections.abc import Sequence

from ...api import Cluster, Fix, Place, by_hand, command, dig, parse_version, risk, shell, verify
from ..settings.manifests import MIRROR_PODS
from ..settings.stored_config import KUBEADM_CONFIG

_STATIC_PODS = MIRROR_PODS.beyond_node()
# What a check that calls `upgrade_nodes` adds to `part_is_enough`.
UPGRADE_EVIDENCE = (_STATIC_PODS, KUBEADM_CONFIG)
_SHOW_IMAGES = "kubectl get pods -n kube-system -l tier=control-plane -o custom-columns=:metadata.name,:spec..image"


def upgrade_nodes(cluster: Cluster, nodes: Sequence[str], control_plane: bool) -> Fix:
    return _finish_apply(cluster) or cluster.installer.on(control_plane).upgrade_nodes(nodes)


def _finish_apply(cluster: Cluster) -> Fix:
    """kubeadm stores the new version only at the end of `upgrade apply`, and `upgrade node` installs the stored one."""
    configs = cluster.detail(KUBEADM_CONFIG) if cluster.installer.reads_stored_config else []
    if not (stored := parse_version(dig(configs[0].document, "kubernetesVersion", "")) if configs else None):
        return Fix()
    servers = (pod for pod in cluster.detail(_STATIC_PODS) if pod and pod.program == "kube-apiserver")
    ahead = sorted((pod.node, str(pod.version)) for pod in servers if pod.version and pod.version.is_after(stored))
    if not ahead:
        return Fix()
    node, version = ahead[0]
    warning = (
        f"kubeadm upgrade apply has not finished on {node}, so kubeadm-config still says {stored}. Do not run kubeadm "
        "upgrade node before it has: that would install the old version. The only safe way back is a snapshot of etcd."
    )
    again = shell(
        command("kubeadm", "upgrade", "apply", "--yes", f"v{version}"),
        on=Place.NODE,
        machine=node,
        purpose="Unless it is still at work, run it again, with any --patches or --config that it had.",
    )
    rest = by_hand("Then run the checks again, for the steps of the kubelets and the other nodes.")
    return risk(warning) + again + rest + verify(shell(_SHOW_IMAGES))
