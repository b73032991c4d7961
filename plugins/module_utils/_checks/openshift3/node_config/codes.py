"""The codes of node_config."""

from __future__ import annotations

from functools import partial

from ...api import FAIL, WARN, Area, Code, Effect

_cannot_start = partial(Code, effects=[Effect.CANNOT_START])
_breaks_sync = partial(Code, effects=[Effect.SYNC_BROKEN])

NOT_UPGRADED = Code(
    "not_upgraded",
    "The node should run 3.10 or later, but has not been bootstrapped.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Run openshift-ansible's upgrade_nodes.yml, or upgrade_control_plane.yml for a master, to its end.",
)
NO_SYSCONFIG = _cannot_start(
    "no_sysconfig",
    "The node has no sysconfig file, so it cannot learn which configuration is its own.",
    severity=[FAIL],
    fix="Copy the file from a node of the same group, after removing any empty folder of that name.",
)
NO_CONFIG_NAME = _cannot_start(
    "no_config_name",
    "The sync pod finds no BOOTSTRAP_CONFIG_NAME in the sysconfig file, so it never fetches the node's configuration.",
    severity=[FAIL],
    fix="Add a line that sets BOOTSTRAP_CONFIG_NAME to the ConfigMap of the node's group.",
)
BAD_CONFIG_NAME = _cannot_start(
    "bad_config_name",
    "The sync pod takes quotes, a comment or a carriage return for part of BOOTSTRAP_CONFIG_NAME, and finds no "
    "such ConfigMap.",
    severity=[FAIL],
    fix="Write the line with the bare name, and nothing after it.",
)
NO_BOOTSTRAP_FILE = _cannot_start(
    "no_bootstrap_file",
    "The node cannot bootstrap, because bootstrap.kubeconfig or bootstrap-node-config.yaml is missing.",
    unfinished=True,
    severity=[FAIL],
    fix="Run openshift-ansible's upgrade_nodes.yml, or upgrade_control_plane.yml for a master, to its end.",
)
NO_CREDENTIALS = _cannot_start(
    "no_credentials",
    "The node has no node.kubeconfig or no certificates, because its request was not approved.",
    explained_by=[Effect.WRONG_NODE_NAME],
    unfinished=True,
    severity=[FAIL],
    fix="Approve the node's pending certificate request. If it has made none, its journal says why.",
)
CONFIG_MISSING = _cannot_start(
    "config_missing",
    "node-config.yaml does not exist, and the node's SDN cannot start without it.",
    explained_by=[Effect.SYNC_BROKEN],
    unfinished=True,
    severity=[FAIL],
    fix="Write the file from the ConfigMap of the node's group, and restart the node's service. Before 3.10, "
    "restore it from a backup.",
)
CONFIG_EMPTY = _cannot_start(
    "config_empty",
    "node-config.yaml is empty, and the node cannot start with it.",
    explained_by=[Effect.SYNC_BROKEN],
    unfinished=True,
    severity=[FAIL],
    fix="Write the file from the ConfigMap of the node's group, and restart the node's service. Before 3.10, "
    "restore it from a backup.",
)
CONFIG_INVALID = _cannot_start(
    "config_invalid",
    "node-config.yaml is not a valid NodeConfig, and the node cannot start with it.",
    explained_by=[Effect.SYNC_BROKEN],
    severity=[FAIL],
    fix="Write the file from the ConfigMap of the node's group, and restart the node's service. Before 3.10, "
    "restore it from a backup.",
)
NAMED_FILE_MISSING = _cannot_start(
    "named_file_missing",
    "A file that node-config.yaml names does not exist, so the node cannot start again.",
    severity=[FAIL],
    fix="Restore the file from a backup or a similar node, or correct the setting that names it.",
)
NO_NODE_GROUP = Code(
    "no_node_group",
    "The inventory gives the node no usable openshift_node_group_name, which the upgrade to 3.10 needs.",
    severity=[FAIL],
    fix="Set openshift_node_group_name for the host in the inventory.",
)
HOSTNAME_VARIABLE = Code(
    "hostname_variable",
    "The inventory still sets openshift_hostname, which the upgrade to 3.10 refuses.",
    severity=[FAIL],
    fix="Remove it. If the Node must keep that name, set openshift_kubelet_name_override instead.",
)
NO_CONFIG_MAP = _breaks_sync(
    "no_config_map",
    "The ConfigMap of the node's group does not exist, so the sync pod has nothing to write.",
    severity=[FAIL],
    fix="Correct the group's name, or list the group in openshift_node_groups and run openshift_node_group.yml.",
)
CONFIG_MAP_INVALID = _breaks_sync(
    "config_map_invalid",
    "The ConfigMap of the node's group holds no valid NodeConfig, and the sync pod gives it to every node of "
    "the group.",
    severity=[FAIL],
    fix="Correct node-config.yaml in the ConfigMap, and the group's edits in openshift_node_groups.",
)
NO_SYNC = _breaks_sync(
    "no_sync",
    "The DaemonSet openshift-node/sync does not exist, so nothing writes the nodes' configuration.",
    severity=[FAIL],
    fix="Run openshift-ansible's upgrade_control_plane.yml again, which creates it.",
)
SYNC_MOUNTS_WRONG_FILE = _breaks_sync(
    "sync_mounts_wrong_file",
    "The sync pod does not mount the sysconfig file that this host has, so it never learns which ConfigMap to fetch.",
    severity=[FAIL],
    fix="Patch the DaemonSet so that it mounts the host's file where its script looks.",
)
SYNC_READS_WRONG_FILE = _breaks_sync(
    "sync_reads_wrong_file",
    "The sync pod mounts this host's sysconfig file, but its script reads another.",
    severity=[FAIL],
    fix="Patch the DaemonSet so that it mounts the host's file where its script looks.",
)
DIFFERS_FROM_CONFIG_MAP = Code(
    "differs_from_config_map",
    "node-config.yaml and its ConfigMap say different things, so a hand edit will be lost or a change has not arrived.",
    explained_by=[Effect.SYNC_BROKEN],
    severity=[FAIL, WARN],
    fix="Put any edit that should stay into the ConfigMap, and then write the file from it.",
)
ANNOTATION_DIFFERS = Code(
    "annotation_differs",
    "The Node's md5sum annotation is not that of node-config.yaml, and openshift-ansible waits for the two to agree.",
    severity=[WARN],
    fix="Delete the node's sync pod, so that a new one writes the annotation.",
)
