"""The profile of the tool that installed a cluster: where it keeps things, what its upgrade does, and its fixes.

A check asks the profile, and never which installer it is.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from ..._formats.objects import Json, labels_of, name_of
from ..._model.changes import Change
from ..._model.editing import eventually
from ..._model.fixes import Fix, Place, by_hand, risk, shell
from ..._model.refs import PROGRAMS, Part
from ..._model.versions import Version
from ..nodes import is_control_plane


def static_pods_ready(program: str) -> Fix:
    ready = f"kubectl wait -n kube-system --for=condition=Ready --timeout=5s pod -l component={program}"
    # A pod that the kubelet has replaced still shows as Ready for a while.
    return shell(eventually(f"kubectl get --raw /readyz >/dev/null && {ready}"))


def risk_of_stopping(program: str) -> Fix:
    loss = {"etcd": "etcd can lose its quorum", "kube-apiserver": "the API can go down"}.get(program)
    return risk(f"Take one control-plane node at a time, and let it get Ready first, or {loss}.") if loss else Fix()


def stays_active(unit: str, on: Place = Place.HOST, machine: str = "") -> Fix:
    """A program that refuses its settings has died by then."""
    return shell(f"sleep 5 && systemctl is-active {unit}", on=on, machine=machine)


@dataclass(frozen=True)
class Installer:
    """The defaults give no command that changes a setting. A `change` says what to do, as in "Remove the gate Foo"."""

    # Whether the machine in question runs the control plane, and whether it is the host of the finding.
    control_plane: bool = False
    place: Place = Place.NODE
    # The cluster's Nodes, which name its pools. A host's profile has none.
    nodes: Sequence[Json] = field(default=(), compare=False, repr=False)

    name: ClassVar[str] = "the tool that installed the cluster"

    # Its marks: a pattern for a Node's versions, system, labels and annotations; paths on a host; inventory groups.
    node_mark: ClassVar[str] = ""
    host_marks: ClassVar[Sequence[str]] = ()
    groups: ClassVar[Sequence[str]] = ()
    # The labels that name a node's pool. The first that it has counts.
    pool_labels: ClassVar[Sequence[str]] = ()

    # Where it keeps things. The defaults are the usual places, which kubeadm made so.
    manifests: ClassVar[str] = "/etc/kubernetes/manifests"
    pki: ClassVar[str] = "/etc/kubernetes/pki"
    admin_kubeconfig: ClassVar[str] = "/etc/kubernetes/admin.conf"
    kubelet_kubeconfig: ClassVar[str] = "/etc/kubernetes/kubelet.conf"
    kubelet_folder: ClassVar[str] = "/var/lib/kubelet"
    etcd_data: ClassVar[str] = "/var/lib/etcd"
    # Each of these is empty where the installer has none.
    manifest_backups: ClassVar[str] = ""
    patches: ClassVar[str] = ""
    # Where it writes its own output, on the machine that runs it.
    upgrade_log: ClassVar[str] = ""
    # The settings of an etcd that runs as a unit.
    etcd_environment: ClassVar[str] = ""
    # The files of the kubelet that each upgrade writes anew.
    kubelet_config: ClassVar[str] = ""
    kubelet_flags: ClassVar[str] = ""
    # The name of kube-proxy's ConfigMap. Empty where the operator has no say in it.
    proxy_config: ClassVar[str] = "kube-proxy"
    # Where every component's settings are, for an installer that needs no recipe of its own.
    settings: ClassVar[str] = ""
    node_upgrade: ClassVar[str] = "Upgrade the node with the tool that installed the cluster."

    # Whether a provider runs the control plane, out of the operator's reach.
    managed: ClassVar[bool] = False
    # Whether the provider may serve the cluster's DNS from outside, so that kube-dns is scaled to zero.
    may_serve_dns: ClassVar[bool] = False
    # Whether an upgrade gives a node a new machine, with other settings than the old one's.
    replaces_nodes: ClassVar[bool] = False
    # Whether the operator can give the kubelet a feature gate. If not, each is the provider's.
    takes_kubelet_gates: ClassVar[bool] = True
    # Whether it writes manifests and DaemonSets anew. If not, what was put into them lasts.
    rewrites_manifests: ClassVar[bool] = True
    # Whether it runs `kubeadm upgrade`, and whether that takes its settings from the ConfigMaps in kube-system.
    runs_kubeadm: ClassVar[bool] = False
    reads_stored_config: ClassVar[bool] = False
    # Whether it writes every file from an Ansible inventory, with templates that suit each release.
    writes_from_inventory: ClassVar[bool] = False
    # Whether one unit runs the kubelet, the runtime and the control plane, and whether all are one program.
    bundled: ClassVar[bool] = False
    one_program: ClassVar[bool] = False
    # What each of its releases brings with it.
    brings_runtime: ClassVar[bool] = False
    upgrades_proxy: ClassVar[bool] = False
    upgrades_addons: ClassVar[bool] = False
    own_charts: ClassVar[tuple[str, ...]] = ()
    own_api_server_flags: ClassVar[Sequence[str]] = ()
    # The flags and gates that it sets by itself, for any program, and leaves out for a release that refuses them.
    own_settings: ClassVar[Collection[str]] = ()
    # The first Kubernetes minor that comes with each minor of etcd 3.
    etcd_minors: ClassVar[Mapping[int, int]] = {}

    def on(self, control_plane: bool) -> Installer:
        """As it is on a control-plane node, or on a worker."""
        return replace(self, control_plane=control_plane)

    def at(self, *names: str) -> list[Installer]:
        """As it is on these Nodes: once for each role that is among them."""
        roles = {is_control_plane(node) for node in self.nodes if name_of(node) in names} if names else ()
        return [self.on(role) for role in sorted(roles, reverse=True)] or [self]

    def pool_of(self, node: Json) -> str:
        """Empty for a node that is in none."""
        labels = labels_of(node)
        return next((labels[label] for label in self.pool_labels if label in labels), "")

    @property
    def data_folders(self) -> Sequence[str]:
        """Where this host's images, pods and database are, if not in the usual places."""
        return ()

    @property
    def kubelet_unit(self) -> str:
        return "kubelet"

    @property
    def kubelet_journal(self) -> str:
        """The command that prints it."""
        return f"journalctl -u {self.kubelet_unit}"

    def restart_kubelet(self, purpose: str = "") -> Fix:
        restart = f"systemctl daemon-reload && systemctl restart {self.kubelet_unit}"
        return shell(restart, on=self.place, purpose=purpose)

    def read_kubelet_log(self, node: str) -> Fix:
        look = f"{self.at(node)[0].kubelet_journal} -n 50 --no-pager"
        return shell(look, on=Place.NODE, machine=node, purpose="If the machine is up, read the kubelet's log.")

    def restart_static_pod(self, program: str, machine: str = "") -> Fix:
        """Without it, a pod that has crashed may wait five minutes for its next try."""
        manifest, aside = f"{self.manifests}/{program}.yaml", f"{self.manifests}.{program}"
        restart = f"mv {manifest} {aside} && sleep 20 && mv {aside} {manifest}"
        return risk_of_stopping(program) + shell(restart, on=self.place, machine=machine, purpose=f"Restart {program}.")

    def change(self, part: Part, change: str | Change, in_file: bool = False, nodes: Sequence[str] = ()) -> Fix:
        """For a setting of one of Kubernetes' programs. `in_file` is for the kubelet's or kube-proxy's configuration.

        A `Change` gives commands where the installer allows. They mend what the upgrade will read, and its copy on the
        finding's host or, for a finding of the cluster, on the `nodes`.
        """
        exact = self._edit(part, change, in_file, nodes) if isinstance(change, Change) else Fix()
        return exact or self._advise(part, str(change), in_file, nodes)

    def upgrade_node(self, node: str = "") -> Fix:
        """How one node is brought to the control plane's version."""
        return by_hand(self.node_upgrade)

    def upgrade_nodes(self, names: Collection[str]) -> Fix:
        return self.upgrade_node(next(iter(names)) if len(names) == 1 else "")

    def upgrade_addon(self, addon: str, server: Version) -> Fix:
        """For kube-proxy or CoreDNS. Empty where the operator sets the image."""
        return self.on(control_plane=True).upgrade_node() if self.upgrades_proxy else Fix()

    def upgrade_static_proxy(self, node: str) -> Fix:
        """For a kube-proxy that is a static pod. Empty unless the installer keeps that at its kubelet's release."""
        return Fix()

    def remake_certificate(self, path: str) -> Fix:
        """A new certificate and key for this file or kubeconfig on the finding's host. Empty if it has no such way."""
        return Fix()

    def rewrite_kubelet_config(self) -> Fix:
        """For `kubelet_config`, where that is missing or damaged. Empty where the cluster keeps no copy."""
        return Fix()

    def shrink_etcd(self, first: Fix) -> Fix:
        """Frees the room of what was deleted, and lifts the alarm. `first` comes after the snapshot."""
        return (
            by_hand("Take a snapshot of etcd.")
            + first
            + by_hand(
                "Run etcdctl compact with the revision that etcdctl endpoint status -w fields shows. Then run etcdctl "
                "defrag on one member at a time, the leader last, and then etcdctl alarm disarm."
            )
        )

    def upgrade_etcd(self, version: str) -> Fix:
        return by_hand(
            f"Take a snapshot. Then move one member at a time to {version}, by the image in "
            f"{self.manifests}/etcd.yaml, and wait until each is healthy."
        )

    def upgrade_runtime(self, runtime: str, version: str) -> Fix:
        if self.replaces_nodes:
            return by_hand(f"Use a node image with {runtime} {version} or later.")
        return by_hand(f"Drain each node, upgrade {runtime} to {version} or later, and restart it and the kubelet.")

    def ignore_preflight(self, name: str) -> str:
        """How kubeadm is told to pass over one of its checks, to end a sentence."""
        return f"give kubeadm --ignore-preflight-errors={name}"

    def renew_certificates(self) -> Fix:
        """The control plane's certificates and the admin's kubeconfig, but not the CA."""
        return by_hand(f"Renew the certificates with {self.name}, and fetch a new kubeconfig.")

    def _edit(self, part: Part, change: Change, in_file: bool, nodes: Sequence[str]) -> Fix:
        return Fix()

    def _advise(self, part: Part, change: str, in_file: bool, nodes: Sequence[str]) -> Fix:
        if part is Part.KUBELET:
            return self._change_kubelet(change, in_file)
        return self._change_proxy(change) if part is Part.SERVICE_PROXY else self._change_control_plane(part, change)

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        return by_hand(f"{change} {self.settings or f'where {self.name} configures the kubelet, and restart it'}.")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(f"{change} {self.settings or f'where {self.name} configures {PROGRAMS[part]}'}.")

    def _change_proxy(self, change: str) -> Fix:
        restart = shell("kubectl rollout restart -n kube-system daemonset/kube-proxy")
        return by_hand(f"{change} in kube-proxy's ConfigMap or DaemonSet in kube-system.") + restart
