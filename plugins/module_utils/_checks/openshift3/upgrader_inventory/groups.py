"""The inventory's node groups and storage, as node_group_checks.py and openshift_sanitize_inventory judge them."""

from __future__ import annotations

import re
from typing import Any

from ...._formats.config_files import parse_config
from ...api import MASTER, NODE, bounded, dig, entries, listed
from ...common.openshift.openshift_ansible import V310, V311
from .view import BAD_VALUE, MISSING_VARIABLE, UNSUPPORTED, Refusal, Refusals, Variables

GROUP_NAME, _GROUPS = "openshift_node_group_name", "openshift_node_groups"
_STOCK_GROUP = re.compile(r"node-config-(master|infra|compute|master-infra|all-in-one)(-crio)?")
_ANYWAY = "openshift_enable_unsupported_configurations"
_NO_NFS = {
    V310: "logging loggingops metrics hosted_registry prometheus prometheus_alertbuffer prometheus_alertmanager",
    V311: "logging loggingops metrics",
}
# Each with the value that is refused.
_SWITCHES = {
    V310: {"openshift_use_dnsmasq": False, "openshift_node_dnsmasq_install_network_manager_hook": False},
    V311: {"openshift_hosted_prometheus_deploy": True, "openshift_hosted_grafana_deploy": True},
}


def node_groups(inventory: Variables) -> Refusals:
    groups, own = inventory.get(_GROUPS), inventory.get(GROUP_NAME)
    if groups is not None and (flaw := _flaw_in(groups)):
        advice = "List every group once, with its name and its labels. The list replaces the stock one."
        yield Refusal(BAD_VALUE, _GROUPS, f"{_GROUPS} {flaw}.", advice)
    elif NODE not in inventory.host.roles:
        return
    elif inventory.lacking(GROUP_NAME) and "nodes" in inventory.host.inventory.groups:
        advice = "Set it to BOOTSTRAP_CONFIG_NAME, from the node's file in /etc/sysconfig."
        yield Refusal(MISSING_VARIABLE, GROUP_NAME, f"The node has no {GROUP_NAME}.", advice)
    elif own and (groups or inventory.lacking(_GROUPS)) and not _is_among(str(own), groups):
        reason = f"{GROUP_NAME} is {bounded(str(own), 80)}, which is not a group in {_GROUPS}."
        yield Refusal(BAD_VALUE, GROUP_NAME, reason, f"Correct it, or list that group and all others in {_GROUPS}.")


def _is_among(name: str, groups: Any) -> bool:
    return any(group["name"] == name for group in groups) if groups else bool(_STOCK_GROUP.fullmatch(name))


def _flaw_in(groups: Any) -> str:
    if not isinstance(groups, list):
        return "is not a list"
    if not all(dig(group, "name") and isinstance(dig(group, "labels"), list) for group in groups):
        return "has a group without a name, or without a list of labels"
    if len({str(group["name"]) for group in groups}) < len(groups):
        return "has two groups of one name"
    for label in ("node-role.kubernetes.io/master=true", "node-role.kubernetes.io/infra=true"):
        if not any(label in group["labels"] for group in groups):
            return f"has no group with the label {label}"
    return ""


def kubelet_arguments(inventory: Variables) -> Refusals:
    """The playbook takes any edit, and the nodes then refuse it."""
    groups = inventory.get(_GROUPS)
    edits = [edit for group in groups for edit in entries(group, "edits")] if isinstance(groups, list) else []
    bare = {
        bounded(key, 80)
        for edit in edits
        if re.fullmatch(r"kubeletArguments\.[\w-]+", key := dig(edit, "key", ""))
        and edit.get("action") not in ("append", "update")
        and not isinstance(_as_yedit_reads(edit.get("value")), list | None)
    }
    if bare:
        reason = (
            f"In {_GROUPS}, the value of {listed(sorted(bare), 5)} is not a list. "
            "Once openshift_node_group.yml has written that to a group's ConfigMap, its nodes do not start."
        )
        advice = "Write each as a list of text, such as ['50']."
        yield Refusal(BAD_VALUE, f"{_GROUPS}.edits", reason, advice, stops=False)


def _as_yedit_reads(value: Any) -> Any:
    """Text is YAML to it."""
    if not isinstance(value, str):
        return value
    document, problem = parse_config(f"value: {value}")
    return value if problem else dig(document, "value")


def nfs_hosts(inventory: Variables) -> Refusals:
    if MASTER in inventory.host.roles and inventory.deployment_type and len(inventory.hosts_in("nfs") or ()) > 1:
        yield Refusal(BAD_VALUE, "nfs", "The group nfs has more than one host.", "Leave one host in it.")


def unsupported(inventory: Variables) -> Refusals:
    if inventory.is_on(_ANYWAY):
        return
    for name in (f"openshift_{user}_storage_kind" for user in _NO_NFS[inventory.release].split()):
        if inventory.get(name) == "nfs":
            yield Refusal(UNSUPPORTED, name, f"{name} is nfs.", f"To keep that storage, set {_ANYWAY}=true.")
    for name, refused in _SWITCHES[inventory.release].items():
        if inventory.is_on(name, default=not refused) == refused:
            yield Refusal(UNSUPPORTED, name, f"{name} is {str(refused).lower()}.", f"Remove it, or set {_ANYWAY}=true.")
    yield from _dynamic_storage(inventory)
    yield from _gluster_registry(inventory)


def _dynamic_storage(inventory: Variables) -> Refusals:
    enabled = "openshift_master_dynamic_provisioning_enabled"
    wanted = inventory.is_on("dynamic_volumes_check", default=True) and not inventory.is_on(enabled)
    if wanted and inventory.lacking("openshift_cloudprovider_kind"):
        kinds = sorted(name for name in inventory.names if re.match("openshift_.*_storage_kind", name))
        if name := next((name for name in kinds if inventory.get(name) == "dynamic"), None):
            reason = f"{name} is dynamic, with no cloud provider and without {enabled}."
            yield Refusal(UNSUPPORTED, name, reason, f"If the cluster has a provisioner, set {enabled}=true.")


def _gluster_registry(inventory: Variables) -> Refusals:
    name, addresses = "openshift_hosted_registry_storage_kind", "openshift_hosted_registry_storage_glusterfs_ips"
    if MASTER not in inventory.host.roles or inventory.get(name) != "glusterfs":
        return
    has_own_group = inventory.hosts_in("glusterfs_registry") is not None
    if has_own_group and inventory.get(addresses):
        reason = f"The inventory has both {addresses} and the group glusterfs_registry."
        yield Refusal(UNSUPPORTED, addresses, reason, "Keep the one that the registry uses.")
    elif not has_own_group and inventory.lacking(addresses) and inventory.hosts_in("glusterfs") is None:
        reason = f"{name} is glusterfs, and the inventory names no GlusterFS host."
        yield Refusal(UNSUPPORTED, name, reason, f"Add the group glusterfs_registry, or set {addresses}.")


RULES = (node_groups, kubelet_arguments, nfs_hosts, unsupported)
