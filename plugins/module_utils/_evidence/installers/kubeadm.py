"""kubeadm, run by hand."""

from __future__ import annotations

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.refs import PROGRAMS, Part
from ..._model.versions import Version
from ..._releases import etcd
from .profile import Installer

# Each program's part of a ClusterConfiguration.
SECTIONS = {
    Part.API_SERVER: "apiServer",
    Part.CONTROLLER_MANAGER: "controllerManager",
    Part.SCHEDULER: "scheduler",
    Part.ETCD: "etcd.local",
}
_NEW_KUBECONFIG = by_hand(f"Copy {Installer.admin_kubeconfig} over your kubeconfig.")


class Kubeadm(Installer):
    name = "kubeadm"
    host_marks = (
        "/var/lib/kubelet/kubeadm-flags.env",
        Installer.admin_kubeconfig,
        *(f"{top}/systemd/system/kubelet.service.d/10-kubeadm.conf" for top in ("/etc", "/usr/lib", "/lib")),
    )
    manifest_backups, patches = "/etc/kubernetes/tmp", "/etc/kubernetes/patches"
    kubelet_config = "/var/lib/kubelet/config.yaml"
    kubelet_flags = "/var/lib/kubelet/kubeadm-flags.env"
    runs_kubeadm = reads_stored_config = upgrades_proxy = True
    etcd_minors = etcd.WITH_KUBEADM

    def upgrade_node(self, node: str = "") -> Fix:
        return (
            by_hand("Drain the node, and install the new kubeadm package on it.")
            + shell("kubeadm upgrade node", on=self.place, machine=node)
            + by_hand("Install the new kubelet package. If kubelet --version is already new, only the restart is left.")
            + shell("systemctl daemon-reload && systemctl restart kubelet", on=self.place, machine=node)
            + by_hand("Then uncordon the node.")
        )

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        phase = f"kubeadm upgrade node phase addon {addon}"
        return shell(
            phase if server.series >= (1, 32) else f"kubeadm upgrade apply --yes v{server}",
            on=Place.MASTER,
            purpose="kubeadm upgrades its add-ons with the last control-plane node, so all of those must be at this "
            "version. This also writes the add-on's configuration anew, from kubeadm's own.",
        )

    def renew_certificates(self) -> Fix:
        restart = by_hand(f"Restart its static pods: move the files out of {self.manifests} for 20 seconds.")
        return shell("kubeadm certs renew all", on=Place.MASTERS) + restart + _NEW_KUBECONFIG

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        where = f"on the node, in {self.kubelet_flags}, /etc/default/kubelet or /etc/sysconfig/kubelet"
        if in_file:
            where = f"in {self.kubelet_config} on the node, and in the ConfigMap kube-system/kubelet-config, "
            where += "from which each upgrade writes that file"
        return by_hand(f"{change} {where}.") + self.restart_kubelet()

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(
            f"{change} in {self.manifests}/{PROGRAMS[part]}.yaml on each control-plane node; the kubelet then restarts "
            f"the pod. So that the next upgrade keeps it, do the same under {SECTIONS[part]}.extraArgs in the "
            "ConfigMap kube-system/kubeadm-config."
        )
