"""OpenShift 3's playbooks, and OpenShift 4, which upgrades itself."""

from __future__ import annotations

from ..._model.fixes import Fix, Place, by_hand, shell
from ..._model.refs import Part
from .profile import Installer

PLAYBOOK = "ansible-playbook -i INVENTORY /usr/share/ansible/openshift-ansible/playbooks/"


class OpenShiftAnsible(Installer):
    name = "openshift-ansible"
    groups = ("OSEv3",)
    node_upgrade = "Run openshift-ansible's upgrade_nodes.yml of the new release."

    def read_kubelet_log(self, node: str) -> Fix:
        look = "journalctl -u atomic-openshift-node -u origin-node -n 50 --no-pager"
        return shell(look, on=Place.NODE, machine=node, purpose="If the machine is up, read the kubelet's log.")

    def renew_certificates(self) -> Fix:
        return shell(f"{PLAYBOOK}redeploy-certificates.yml", on=Place.INSTALLER)

    def _change_kubelet(self, change: str, in_file: bool) -> Fix:
        return by_hand(f"{change} under kubeletArguments, in the ConfigMap of the node's group in openshift-node.")

    def _change_control_plane(self, part: Part, change: str) -> Fix:
        file = "/etc/etcd/etcd.conf" if part is Part.ETCD else "/etc/origin/master/master-config.yaml"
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
