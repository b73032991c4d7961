"""OpenShift 3's playbooks, and OpenShift 4, which upgrades itself."""

from __future__ import annotations

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.refs import Part
from ..._model.text import command
from .profile import Installer

PLAYBOOK = "ansible-playbook -i INVENTORY /usr/share/ansible/openshift-ansible/playbooks/"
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


def edit_and_restart(path: str, purpose: str, restart: str = RESTART_MASTER) -> Fix:
    """One line, so that the editor does not swallow the rest of a paste."""
    return shell(f"{command('vi', path)} && {restart}", on=Place.HOST, purpose=purpose)


def restart_master_pod(name: str, node: str) -> Fix:
    """For a static pod of 3.10 or later, and empty for any other."""
    if not name.startswith("master-"):
        return Fix()
    return by_hand(f"To restart it at once, on {node}: {command('master-restart', name.split('-')[1])}")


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
        return shell(f"{PLAYBOOK}redeploy-certificates.yml", on=Place.INSTALLER)

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        return by_hand(f"{change} under kubeletArguments, in the ConfigMap of the node's group in openshift-node.")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        file = "/etc/etcd/etcd.conf" if part is Part.ETCD else MASTER_CONFIG
        return by_hand(f"{change} in {file} on each master and in the inventory, and restart it with master-restart.")


class OpenShift4(Installer):
    name = "OpenShift 4"
    node_upgrade = "The node's MachineConfigPool upgrades it: see whether that is paused or degraded."

    def renew_certificates(self) -> Fix:
        return shell("oc get csr", purpose="The operators renew them. Approve the nodes' requests, if any are pending.")

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        edit = by_hand(f"{change} in the KubeletConfig or MachineConfig of the node's pool.")
        return edit + shell("oc get kubeletconfig")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        return by_hand(
            f"{change} in its operator's resource: look for unsupportedConfigOverrides, and at FeatureGate/cluster."
        )
