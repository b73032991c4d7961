"""k3s and RKE2, which run everything on a node from one unit, with one configuration file."""

from __future__ import annotations

from dataclasses import replace

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.refs import PROGRAMS, Part
from .profile import Installer


class _Bundled(Installer):
    bundled = brings_runtime = True

    def _advise(self, part: Part, change: str, in_file: bool) -> Fix:
        if part in PROGRAMS:
            return replace(self, control_plane=True)._change_key(f"{PROGRAMS[part]}-arg", change)
        # One process, and one journal, serve every component, so what looks like the kubelet's may be another's.
        return self._change_key("kubelet-arg or another -arg" if part is Part.KUBELET else "kube-proxy-arg", change)

    def _change_key(self, key: str, change: str) -> Fix:
        return (
            by_hand(
                f"{change} under {key} in /etc/rancher/{self.name.lower()}/config.yaml or config.yaml.d, or in the "
                "unit's arguments. If Rancher made the cluster, change it there instead."
            )
            + self.restart_kubelet()
        )

    def upgrade_node(self, node: str = "") -> Fix:
        return by_hand(
            f"Install the new {self.name} on the node and restart {self.kubelet_unit}. "
            "If Rancher or the system-upgrade-controller does that, see why its plan has not reached the node."
        )

    def renew_certificates(self) -> Fix:
        name, unit = self.name.lower(), self.on(control_plane=True).kubelet_unit
        restart = shell(f"systemctl restart {unit}", on=Place.MASTERS, purpose="A server renews them as it starts.")
        return restart + by_hand(f"Copy /etc/rancher/{name}/{name}.yaml over your kubeconfig, and restart the agents.")


class K3s(_Bundled):
    name, node_mark = "k3s", r"[+-]k3s"
    host_marks, server_marks = ("/var/lib/rancher/k3s/agent",), ("/var/lib/rancher/k3s/server/tls",)
    kubelet_kubeconfig = "/var/lib/rancher/k3s/agent/kubelet.kubeconfig"
    one_program = True
    own_charts = ("traefik",)

    @property
    def kubelet_unit(self) -> str:
        return "k3s" if self.control_plane else "k3s-agent"


class Rke2(_Bundled):
    name, node_mark = "RKE2", r"\+rke2"
    host_marks, server_marks = ("/var/lib/rancher/rke2/agent",), ("/var/lib/rancher/rke2/server/tls",)
    kubelet_kubeconfig = "/var/lib/rancher/rke2/agent/kubelet.kubeconfig"
    own_charts = ("rke2-", "rancher-vsphere-", "harvester-")

    @property
    def kubelet_unit(self) -> str:
        return "rke2-server" if self.control_plane else "rke2-agent"
