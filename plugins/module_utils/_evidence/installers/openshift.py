"""OpenShift 3's playbooks, and OpenShift 4, which upgrades itself."""

from __future__ import annotations

from ..._model.editing import back_up
from ..._model.fixes import Fix, Place, as_choice, by_hand, risk, shell
from ..._model.playbooks import run_playbooks
from ..._model.refs import Part
from ..._model.text import command
from ..._model.versions import Version
from .profile import Installer

MASTER_DIR, NODE_DIR = "/etc/origin/master", "/etc/origin/node"
MASTER_CONFIG, MASTER_ENV = f"{MASTER_DIR}/master-config.yaml", f"{MASTER_DIR}/master.env"
HOSTNAME_OVERRIDE = "/etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE"
# The enterprise product's files win over the community's, as they do for the sync pod.
FLAVOURS = ("atomic-openshift", "origin")
NODE_SYSCONFIGS = tuple(f"/etc/sysconfig/{flavour}-node" for flavour in FLAVOURS)
RESTART_MASTER = "master-restart api && master-restart controllers"
RESTART_OLD_MASTER = "systemctl restart '*-master-api.service' '*-master-controllers.service'"


def master_sysconfig(flavour: str, unit: str) -> str:
    return f"/etc/sysconfig/{flavour}-master-{unit}"


def unit_of(sysconfig: str | None) -> str:
    """The unit that reads a sysconfig file. Without a file, the enterprise product's node."""
    return (sysconfig or NODE_SYSCONFIGS[0]).rpartition("/")[2]


def restart_units(*sysconfigs: str | None) -> str:
    return command("systemctl", "restart", *map(unit_of, sysconfigs))


def edit_by_hand(path: str, edit: str, restart: str = RESTART_MASTER) -> Fix:
    """The restart is no command of its own: pasted before the edit, it would stop what still runs."""
    backup = shell(back_up(path), on=Place.HOST, purpose="Keep a copy of the file.")
    return backup + by_hand(f"In {path}, {edit} Then run: {restart}")


def playbooks(*runs: str, purpose: str = "") -> Fix:
    """Each run is a playbook of openshift-ansible, with its options."""
    return run_playbooks(OpenShiftAnsible.name, *(f"playbooks/{run}".split() for run in runs), purpose=purpose)


def upgrade_playbook(target: Version | None, masters: bool, purpose: str = "") -> Fix:
    """For the control plane, or else for the other nodes. Both can be run again after they have stopped half way."""
    name = "upgrade_control_plane.yml" if masters else "upgrade_nodes.yml"
    if target is None:
        run = f"Run openshift-ansible's {name} to its end, in the release of the last upgrade that was begun."
        return by_hand(f"{purpose} {run}".lstrip())
    return playbooks(f"byo/openshift-cluster/upgrades/v{target.major}_{target.minor}/{name}", purpose=purpose)


def restart_master_pod(name: str, node: str) -> Fix:
    """For a static pod of 3.10 or later, and empty for any other."""
    if not name.startswith("master-"):
        return Fix()
    return as_choice(f"To restart it at once, on {node}:", shell(command("master-restart", name.split("-")[1])))


class OpenShiftAnsible(Installer):
    name = "openshift-ansible"
    groups = ("OSEv3",)
    upgrade_log = "~/openshift-ansible.log"
    manifests = f"{NODE_DIR}/pods"
    node_upgrade = "Run openshift-ansible's upgrade_nodes.yml of the new release."

    @property
    def kubelet_journal(self) -> str:
        return "journalctl -u atomic-openshift-node -u origin-node"

    def renew_certificates(self) -> Fix:
        return playbooks("redeploy-certificates.yml", purpose="This restarts the masters and the nodes' service.")

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        return by_hand(
            f"{change} under kubeletArguments, in the ConfigMap of the node's group in openshift-node, "
            "and in that group's edits in openshift_node_groups. The sync pod then restarts the kubelet."
        )

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        file, restart = MASTER_CONFIG, RESTART_MASTER
        if part is Part.ETCD:
            file, restart = "/etc/etcd/etcd.conf", "master-restart etcd"
        return by_hand(f"{change} in the inventory, and in {file} on one master at a time. Then run there: {restart}")


class OpenShift4(Installer):
    name = "OpenShift 4"
    node_upgrade = "The node's MachineConfigPool upgrades it: see whether that is paused or degraded."

    def read_kubelet_log(self, node: str) -> Fix:
        console = by_hand(
            "If the machine does not answer SSH, it may never have come back from a reboot: open its console, and look "
            "for a boot loader's prompt, a kernel panic or an emergency shell. GRUB's second entry is the old system."
        )
        look = "sudo journalctl -b -u kubelet -u crio -n 50 --no-pager"
        return console + shell(look, on=Place.NODE, machine=node, purpose="If it answers, log in as core and read:")

    def renew_certificates(self) -> Fix:
        return shell("oc get csr", purpose="The operators renew them, but a node's request may wait.") + by_hand(
            "Approve each pending request that is from one of your nodes, with oc adm certificate approve. A second "
            "follows for each node. If the control plane's own have expired, it renews them once the "
            "masters are approved."
        )

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        where = "under spec.kubeletConfig in the KubeletConfig" if in_file else "in the KubeletConfig or MachineConfig"
        edit = by_hand(f"{change} {where} of the node's pool. An edit on the node would degrade the pool.")
        return risk("Each node of the pool is drained and rebooted in turn.") + shell("oc get kubeletconfig") + edit

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(
            f"{change} in its operator's resource: look for unsupportedConfigOverrides, and at FeatureGate/cluster."
        )
