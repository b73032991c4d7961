"""kubeadm, run by hand."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ..._model.changes import Change
from ..._model.editing import back_up, edit_config_map, edit_file, edit_manifest
from ..._model.fixes import Fix, Place, by_hand, risk, shell, verify
from ..._model.refs import PROGRAMS, Part
from ..._model.versions import Version
from ..._releases import etcd
from .profile import Installer, risk_of_stopping, static_pods_ready, stays_active

# Each program's part of a ClusterConfiguration.
SECTIONS = {
    Part.API_SERVER: "apiServer",
    Part.CONTROLLER_MANAGER: "controllerManager",
    Part.SCHEDULER: "scheduler",
    Part.ETCD: "etcd.local",
}
_NEW_KUBECONFIG = by_hand(f"Copy {Installer.admin_kubeconfig} over your kubeconfig.")
_ETCD_PODS = "kubectl get pods -n kube-system -l component=etcd"
_ETCD_LOGIN = {"cacert": "ca.crt", "cert": "server.crt", "key": "server.key"}
# The names that `kubeadm certs renew` knows are in these paths.
_RENEWABLE = re.compile(
    rf"{Installer.pki}/(apiserver(?:-etcd-client|-kubelet-client)?|front-proxy-client"
    r"|etcd/(?:server|peer|healthcheck-client))\.crt"
    r"|/etc/kubernetes/((?:admin|super-admin|controller-manager|scheduler)\.conf)"
)


def _edit_stored(name: str, key: str, change: Change, script: str) -> Fix:
    purpose = f"{change} in the ConfigMap kube-system/{name}, from which each upgrade writes the nodes' files."
    return edit_config_map("kubectl", "kube-system", name, key, script, purpose=purpose)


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
        renew = f"{back_up('/etc/kubernetes')} && kubeadm certs renew all"
        aside = f"{self.manifests}.stopped"
        restart = f"mkdir -p {aside} && mv {self.manifests}/*.yaml {aside} && sleep 20 && mv {aside}/* {self.manifests}"
        purpose = "Restart the static pods. If the cluster still works, let them get Ready before the next node."
        steps = shell(renew, on=Place.MASTERS) + shell(restart, on=Place.MASTERS, purpose=purpose)
        return risk_of_stopping("etcd") + steps + _NEW_KUBECONFIG + verify(static_pods_ready("kube-apiserver"))

    def remake_certificate(self, path: str) -> Fix:
        if not (name := _RENEWABLE.fullmatch(path)):
            return Fix()
        renew = f"{back_up(self.pki if name[1] else path)} && kubeadm certs renew {name[1] or name[2]}"
        purpose = "Have kubeadm make a new pair, with the same names in it."
        return shell(renew.replace("renew etcd/", "renew etcd-"), on=Place.HOST, purpose=purpose)

    def rewrite_kubelet_config(self) -> Fix:
        # kubeadm first saves the old file, and stops if there is none.
        rewrite = f"touch {self.kubelet_config} && kubeadm upgrade node phase kubelet-config"
        return (
            risk("Writing the file anew drops local edits.")
            + shell(rewrite, on=self.place, purpose="Write it anew from the cluster's configuration.")
            + self.restart_kubelet()
            + verify(stays_active(self.kubelet_unit, self.place))
        )

    def shrink_etcd(self, first: Fix) -> Fix:
        login = " ".join(f"--{flag}={self.pki}/etcd/{file}" for flag, file in _ETCD_LOGIN.items())
        in_pod = f'kubectl exec -n kube-system "$({_ETCD_PODS} -o name | head -n 1)" --'
        # That is the one folder of the host to which the pod can write.
        mount = '{.items[0].spec.containers[0].volumeMounts[?(@.name=="etcd-data")].mountPath}'
        folder = f"$({_ETCD_PODS} -o 'jsonpath={mount}')"
        revision = """$(etcd_ctl endpoint status -w fields | sed -n 's/^"Revision" : //p')"""
        return (
            shell(
                f'etcd_ctl() {{ {in_pod} etcdctl {login} --command-timeout=5m "$@"; }}',
                f'etcd_saved=; etcd_ctl snapshot save "{folder}/before-compaction.db" && etcd_saved=yes',
                purpose="Take a snapshot, which lands on the first member, beside its data. For an external etcd, "
                "give the same arguments to etcdctl on a member.",
            )
            + first
            + shell(
                f'test -n "$etcd_saved" && etcd_ctl compact --physical "{revision}"',
                'test -n "$etcd_saved" && etcd_ctl defrag --cluster && etcd_ctl alarm disarm',
                purpose="Drop the old revisions, free their room on one member after another, and lift the alarm.",
            )
            + verify(shell("etcd_ctl endpoint status --cluster -w table"))
        )

    def _edit(self, part: Part, change: Change, in_file: bool, nodes: Sequence[str]) -> Fix:
        machines = [""] if self.place is Place.HOST else nodes
        if part in PROGRAMS:
            return self._edit_control_plane(part, change, machines)
        if in_file and not change.as_field().is_flag:
            change = change.as_field()
        if part is Part.KUBELET:
            return self._edit_kubelet(change, machines)
        if change.is_flag:
            return Fix()
        edit = edit_config_map("kubectl", "kube-system", self.proxy_config, "config.conf", change.in_yaml())
        rollout = "kubectl rollout {} -n kube-system daemonset/kube-proxy"
        return edit + shell(rollout.format("restart")) + verify(shell(rollout.format("status --timeout=5m")))

    def _edit_control_plane(self, part: Part, change: Change, machines: Sequence[str]) -> Fix:
        program, fix = PROGRAMS[part], Fix()
        for machine in machines:
            purpose = f"{change}. The kubelet then starts {program} anew."
            manifest = f"{self.manifests}/{program}.yaml"
            fix += edit_manifest(manifest, change.in_manifest(), on=self.place, machine=machine, purpose=purpose)
            if (warning := risk_of_stopping(program)).risk:
                fix += warning + shell("sleep 20", purpose="Wait for it to stop, and to be back.")
                fix += static_pods_ready(program)
        fix += _edit_stored("kubeadm-config", "ClusterConfiguration", change, change.in_extra_args(SECTIONS[part]))
        return fix + verify(static_pods_ready(program)) if machines else fix

    def _edit_kubelet(self, change: Change, machines: Sequence[str]) -> Fix:
        file = change.source or ("" if change.is_flag else self.kubelet_config)
        if not file or (file != self.kubelet_config and not machines):
            return Fix()
        script, fix = change.in_command_line() if change.is_flag else change.in_yaml(), Fix()
        for machine in machines:
            fix += edit_file(file, script, on=self.place, machine=machine, purpose=f"{change}.")
            fix += Fix(tuple(replace(step, machine=machine) for step in self.restart_kubelet().steps))
            fix += verify(stays_active(self.kubelet_unit, self.place, machine))
        return fix + _edit_stored("kubelet-config", "kubelet", change, script) if file == self.kubelet_config else fix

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
