"""k3s and RKE2, which run everything on a node from one unit, with one configuration file and its drop-ins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..._model.editing import back_up
from ..._model.fixes import Fix, Place, by_hand, risk, shell, verify
from ..._model.refs import PROGRAMS, Part
from ..._model.text import command
from ..._releases import flags
from .profile import Installer

RANCHER_DECIDES = "If Rancher made the cluster, change it there too, or Rancher writes it back."
_KUBELETS_FORM = "A setting of the kubelet stands under kubelet-arg as a flag, such as fail-cgroupv1=false."


@dataclass(frozen=True)
class Bundle(Installer):
    # As the host has them. For the cluster as a whole they are not known.
    data: str = ""
    config: str = ""
    kubelet_root: str = ""

    # Its command, which its folders are named after.
    program: ClassVar[str]
    # The kubelet's flags that it takes for itself, and never passes on.
    intercepted: ClassVar[tuple[str, ...]] = ()

    bundled = brings_runtime = True

    @property
    def config_file(self) -> str:
        return self.config or f"/etc/rancher/{self.program}/config.yaml"

    @property
    def data_folders(self) -> Sequence[str]:
        return self.data, self.kubelet_root

    def restart_kubelet(self, purpose: str = "") -> Fix:
        """The unit has no time limit, and does not count as started until the node has joined."""
        restart = f"systemctl daemon-reload && timeout 600 systemctl restart {self.kubelet_unit}"
        return shell(restart, on=self.place, purpose=purpose)

    def _advise(self, part: Part, change: str, in_file: bool, nodes: Sequence[str]) -> Fix:
        # One process, and one journal, serve every component, so what looks like the kubelet's may be another's.
        key = {**PROGRAMS, Part.SERVICE_PROXY: flags.KUBE_PROXY}.get(part)
        where = f"in {self.config_file}, in a file of {self.config_file}.d, or in the unit's arguments"
        roles = self.on(self.control_plane or part in PROGRAMS).at(*nodes)
        purposes = ("This is for a server.", "This is for an agent.") if len(roles) > 1 else ("",)
        restart = sum((role.restart_kubelet(purpose) for role, purpose in zip(roles, purposes, strict=True)), Fix())
        form = f"It stands under {key}-arg." if key else _KUBELETS_FORM
        return by_hand(f"{change} {where}. {form} {RANCHER_DECIDES}") + restart

    def upgrade_node(self, node: str = "") -> Fix:
        return by_hand(
            f"Install the new {self.name} on the node and restart {self.kubelet_unit}. "
            "If Rancher or the system-upgrade-controller does that, see why its plan has not reached the node."
        )

    def upgrade_etcd(self, version: str) -> Fix:
        return by_hand(
            f"etcd comes with {self.name}. Run {self.program} etcd-snapshot save, and then bring each server to a "
            f"release of its present minor that has etcd {version} or later."
        )

    def renew_certificates(self) -> Fix:
        on_host = self.place is Place.HOST
        if on_host and not self.control_plane:
            return self.restart_kubelet("An agent gets new certificates from a server each time that it starts.")
        unit, place = self.on(control_plane=True).kubelet_unit, self.place if on_host else Place.MASTERS
        rotate = command(self.program, "certificate", "rotate", *(("--data-dir", self.data) if self.data else ()))
        purpose = "On one server at a time. The old certificates are kept in a folder beside server/tls."
        return (
            risk("With only one server, the API is away until it has started again. Pods keep running.")
            + shell(f"systemctl stop {unit} && {rotate}; timeout 600 systemctl start {unit}", on=place, purpose=purpose)
            + by_hand(f"Copy {self.admin_kubeconfig} over your kubeconfig. Each agent renews its own when restarted.")
            + verify(shell(f"systemctl is-active {unit}", on=place))
        )


class K3s(Bundle):
    name, program, node_mark = "k3s", "k3s", r"[+-]k3s"
    admin_kubeconfig = "/etc/rancher/k3s/k3s.yaml"
    one_program = True
    own_charts = ("traefik",)

    @property
    def kubelet_unit(self) -> str:
        return "k3s" if self.control_plane else "k3s-agent"


class Rke2(Bundle):
    name, program, node_mark = "RKE2", "rke2", r"\+rke2"
    admin_kubeconfig = "/etc/rancher/rke2/rke2.yaml"
    own_charts = ("rke2-", "rancher-vsphere-", "harvester-")
    # Its pkg/logging writes the kubelet's log as these say.
    intercepted = tuple(f"--{name}" for name in flags.KLOG.split())

    @property
    def kubelet_unit(self) -> str:
        return "rke2-server" if self.control_plane else "rke2-agent"

    def upgrade_static_proxy(self, node: str) -> Fix:
        manifest = f"{self.data or '/var/lib/rancher/rke2'}/agent/pod-manifests/kube-proxy.yaml"
        restart = f"timeout 600 systemctl restart {self.at(node)[0].kubelet_unit}"
        return by_hand("Unless kube-proxy-image holds it back on purpose, have RKE2 write its manifest anew.") + shell(
            f"{back_up(manifest)} && rm {manifest} && sleep 20 && {restart}", on=Place.NODE, machine=node
        )

    def read_kubelet_log(self, node: str) -> Fix:
        """Its kubelet writes to a file, and not to the journal."""
        log = command("tail", "-n", "50", f"{self.data or '/var/lib/rancher/rke2'}/agent/logs/kubelet.log")
        return super().read_kubelet_log(node) + shell(log, on=Place.NODE, machine=node)


def bundle_of(said: Mapping[str, str]) -> Bundle | None:
    """From what rancher_identity.sh sent."""
    profile = next((one for one in (K3s, Rke2) if one.program == said.get("name")), None)
    if profile is None:
        return None
    return profile(place=Place.HOST, data=said["data"], config=said["config"], kubelet_root=said["kubelet"])
