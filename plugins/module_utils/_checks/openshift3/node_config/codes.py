"""The codes of node_config."""

from __future__ import annotations

from ...api import Area, Code, Effect

NOT_UPGRADED = Code(
    "not_upgraded",
    "The node should run 3.10 or later, but has not been bootstrapped.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
)
NO_SYSCONFIG = Code("no_sysconfig", "The node has no sysconfig file.", effects=[Effect.CANNOT_START])
NO_CONFIG_NAME = Code(
    "no_config_name",
    "The sync pod finds no BOOTSTRAP_CONFIG_NAME in the sysconfig file.",
    effects=[Effect.CANNOT_START],
)
BAD_CONFIG_NAME = Code(
    "bad_config_name",
    "The sync pod takes quotes, a comment or a carriage return for part of that name.",
    effects=[Effect.CANNOT_START],
)
NO_BOOTSTRAP_FILE = Code(
    "no_bootstrap_file",
    "bootstrap.kubeconfig or bootstrap-node-config.yaml is missing.",
    effects=[Effect.CANNOT_START],
    unfinished=True,
)
NO_CREDENTIALS = Code(
    "no_credentials",
    "node.kubeconfig or the certificates are missing: the node's request was not approved.",
    effects=[Effect.CANNOT_START],
    explained_by=[Effect.WRONG_NODE_NAME],
    unfinished=True,
)
CONFIG_MISSING = Code(
    "config_missing",
    "node-config.yaml does not exist.",
    effects=[Effect.CANNOT_START],
    explained_by=[Effect.SYNC_BROKEN],
    unfinished=True,
)
CONFIG_EMPTY = Code(
    "config_empty",
    "node-config.yaml is empty.",
    effects=[Effect.CANNOT_START],
    explained_by=[Effect.SYNC_BROKEN],
    unfinished=True,
)
CONFIG_INVALID = Code(
    "config_invalid",
    "node-config.yaml is not a valid NodeConfig.",
    effects=[Effect.CANNOT_START],
    explained_by=[Effect.SYNC_BROKEN],
)
NAMED_FILE_MISSING = Code(
    "named_file_missing", "A file that node-config.yaml names does not exist.", effects=[Effect.CANNOT_START]
)
NO_NODE_GROUP = Code("no_node_group", "Before 3.10: the inventory gives the node no usable openshift_node_group_name.")
HOSTNAME_VARIABLE = Code("hostname_variable", "Before 3.10: the inventory still sets openshift_hostname.")
NO_CONFIG_MAP = Code("no_config_map", "The ConfigMap of the node's group does not exist.", effects=[Effect.SYNC_BROKEN])
CONFIG_MAP_INVALID = Code(
    "config_map_invalid", "The ConfigMap of the node's group holds no valid NodeConfig.", effects=[Effect.SYNC_BROKEN]
)
NO_SYNC = Code("no_sync", "The DaemonSet openshift-node/sync does not exist.", effects=[Effect.SYNC_BROKEN])
SYNC_MOUNTS_WRONG_FILE = Code(
    "sync_mounts_wrong_file",
    "The sync pod does not mount the sysconfig file that this host has.",
    effects=[Effect.SYNC_BROKEN],
)
DIFFERS_FROM_CONFIG_MAP = Code(
    "differs_from_config_map",
    "node-config.yaml and its ConfigMap say different things.",
    explained_by=[Effect.SYNC_BROKEN],
)
ANNOTATION_DIFFERS = Code("annotation_differs", "The Node's md5sum annotation is not that of node-config.yaml.")
