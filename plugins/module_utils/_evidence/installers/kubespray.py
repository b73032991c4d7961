"""Kubespray, which runs kubeadm with files that it writes from an inventory."""

from __future__ import annotations

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.playbooks import run_playbooks
from ..._model.refs import PROGRAMS, Part
from ..._releases import etcd, flags
from .kubeadm import Kubeadm
from .profile import Installer

_UPGRADE = ("-b", "upgrade-cluster.yml")
_VARIABLES = {
    Part.API_SERVER: "kube_kubeadm_apiserver_extra_args, kube_apiserver_feature_gates or kube_feature_gates",
    Part.CONTROLLER_MANAGER: "kube_kubeadm_controller_extra_args, kube_controller_feature_gates or kube_feature_gates",
    Part.SCHEDULER: "kube_kubeadm_scheduler_extra_args, kube_scheduler_feature_gates or kube_feature_gates",
    Part.ETCD: "etcd_extra_vars",
}


class Kubespray(Installer):
    name = "Kubespray"
    host_marks = ("/etc/kubernetes/kubelet.env", "/etc/ssl/etcd/ssl")
    groups = ("kube_control_plane", "kube_node", "kube-master", "kube-node")
    manifest_backups, patches = Kubeadm.manifest_backups, Kubeadm.patches
    etcd_environment = "/etc/etcd.env"
    kubelet_config = "/etc/kubernetes/kubelet-config.yaml"
    kubelet_flags = "/etc/kubernetes/kubelet.env"
    runs_kubeadm = writes_from_inventory = upgrades_proxy = upgrades_addons = True
    own_api_server_flags = flags.KUBESPRAYS_FLAGS
    etcd_minors = etcd.WITH_KUBESPRAY

    def upgrade_node(self, node: str = "") -> Fix:
        purpose = "See that kube_version is the target."
        if not node or self.control_plane:
            return run_playbooks(self.name, _UPGRADE, purpose=purpose)
        # With --limit, Kubespray stops unless it has the other hosts' facts in its cache.
        return run_playbooks(self.name, ["-b", "playbooks/facts.yml"], [*_UPGRADE, "--limit", node], purpose=purpose)

    def upgrade_etcd(self, version: str) -> Fix:
        # Any version that we named might be one for which the release has no checksum.
        purpose = (
            f"Take a snapshot of etcd. Use a release of Kubespray whose checksums.yml lists etcd {version} and the "
            "running Kubernetes. Remove etcd_version from the inventory, and keep kube_version at what runs now."
        )
        return run_playbooks(self.name, _UPGRADE, purpose=purpose)

    def upgrade_runtime(self, runtime: str, version: str) -> Fix:
        variable = f"{runtime.replace('-', '')}_version"
        return by_hand(f"In Kubespray's inventory, remove {variable}, or set it to {version} or later.")

    def ignore_preflight(self, name: str) -> str:
        return f"add {name} to kubeadm_ignore_preflight_errors in Kubespray's inventory"

    def renew_certificates(self) -> Fix:
        return shell("timeout 600 /usr/local/bin/k8s-certs-renew.sh", on=Place.MASTERS) + by_hand(
            f"Copy {self.admin_kubeconfig} over your kubeconfig."
        )

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        variables, file = "kubelet_custom_flags", self.kubelet_flags
        if in_file:
            variables, file = (
                "kubelet_config_extra_args, kubelet_feature_gates or kube_feature_gates",
                self.kubelet_config,
            )
        edit = f"{change} in Kubespray's inventory ({variables}), from which it writes {file}."
        return by_hand(f"{edit} Do the same in that file on the node.") + self.restart_kubelet()

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        now = f"{self.manifests}/{PROGRAMS[part]}.yaml"
        if part is Part.ETCD:
            now = f"{self.etcd_environment}, and restart etcd"
        return by_hand(
            f"{change} in Kubespray's inventory ({_VARIABLES[part]}), and run upgrade-cluster.yml again. "
            f"If it is down, first do the same in {now}."
        )

    def _change_proxy(self, change: str) -> Fix:
        return super()._change_proxy(f"{change} in Kubespray's inventory, and")
