"""kubeadm, and Kubespray, which runs it with files that it writes from an inventory."""

from __future__ import annotations

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.refs import PROGRAMS, Part
from ..._model.text import command
from ..._model.versions import Version
from ..._releases import etcd, flags
from .profile import Installer

# Each program's part of a ClusterConfiguration.
SECTIONS = {
    Part.API_SERVER: "apiServer",
    Part.CONTROLLER_MANAGER: "controllerManager",
    Part.SCHEDULER: "scheduler",
    Part.ETCD: "etcd.local",
}
_KUBESPRAY_VARIABLES = {
    Part.API_SERVER: "kube_kubeadm_apiserver_extra_args, kube_apiserver_feature_gates or kube_feature_gates",
    Part.CONTROLLER_MANAGER: "kube_kubeadm_controller_extra_args, kube_controller_feature_gates or kube_feature_gates",
    Part.SCHEDULER: "kube_kubeadm_scheduler_extra_args, kube_scheduler_feature_gates or kube_feature_gates",
    Part.ETCD: "etcd_extra_vars",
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
        limit = command("--limit", node) if node and not self.control_plane else ""
        run = f"ansible-playbook -b -i INVENTORY upgrade-cluster.yml {limit}".strip()
        return shell(run, on=Place.INSTALLER, purpose="In Kubespray's folder, with kube_version set.")

    def upgrade_etcd(self, version: str) -> Fix:
        return by_hand(
            f"Take a snapshot. Set etcd_version to {version}, and run upgrade-cluster.yml with the old kube_version."
        )

    def upgrade_runtime(self, runtime: str, version: str) -> Fix:
        variable = f"{runtime.replace('-', '')}_version"
        return by_hand(f"In Kubespray's inventory, remove {variable}, or set it to {version} or later.")

    def ignore_preflight(self, name: str) -> str:
        return f"add {name} to kubeadm_ignore_preflight_errors in Kubespray's inventory"

    def renew_certificates(self) -> Fix:
        return shell("/usr/local/bin/k8s-certs-renew.sh", on=Place.MASTERS) + _NEW_KUBECONFIG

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
            f"{change} in Kubespray's inventory ({_KUBESPRAY_VARIABLES[part]}), and run upgrade-cluster.yml again. "
            f"If it is down, first do the same in {now}."
        )

    def _change_proxy(self, change: str) -> Fix:
        return super()._change_proxy(f"{change} in Kubespray's inventory, and")
