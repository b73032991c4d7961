"""The codes of node_config."""

from __future__ import annotations

from functools import partial

from ...api import Area, Code, Effect

_cannot_start = partial(Code, effects=[Effect.CANNOT_START])
_breaks_sync = partial(Code, effects=[Effect.SYNC_BROKEN])

NOT_UPGRADED = Code(
    "not_upgraded",
    "The node should run 3.10 or later, but has not been bootstrapped.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
)
NO_SYSCONFIG = _cannot_start("no_sysconfig", "The node has no sysconfig file.")
NO_CONFIG_NAME = _cannot_start("no_config_name", "The sync pod finds no BOOTSTRAP_CONFIG_NAME in the sysconfig file.")
BAD_CONFIG_NAME = _cannot_start(
    "bad_config_name", "The sync pod takes quotes, a comment or a carriage return for part of that name."
)
NO_BOOTSTRAP_FILE = _cannot_start(
    "no_bootstrap_file", "bootstrap.kubeconfig or bootstrap-node-config.yaml is missing.", unfinished=True
)
NO_CREDENTIALS = _cannot_start(
    "no_credentials",
    "node.kubeconfig or the certificates are missing: the node's request was not approved.",
    explained_by=[Effect.WRONG_NODE_NAME],
    unfinished=True,
)
CONFIG_MISSING = _cannot_start(
    "config_missing", "node-config.yaml does not exist.", explained_by=[Effect.SYNC_BROKEN], unfinished=True
)
CONFIG_EMPTY = _cannot_start(
    "config_empty", "node-config.yaml is empty.", explained_by=[Effect.SYNC_BROKEN], unfinished=True
)
CONFIG_INVALID = _cannot_start(
    "config_invalid", "node-config.yaml is not a valid NodeConfig.", explained_by=[Effect.SYNC_BROKEN]
)
NAMED_FILE_MISSING = _cannot_start("named_file_missing", "A file that node-config.yaml names does not exist.")
NO_NODE_GROUP = Code("no_node_group", "Before 3.10: the inventory gives the node no usable openshift_node_group_name.")
HOSTNAME_VARIABLE = Code("hostname_variable", "Before 3.10: the inventory still sets openshift_hostname.")
NO_CONFIG_MAP = _breaks_sync("no_config_map", "The ConfigMap of the node's group does not exist.")
CONFIG_MAP_INVALID = _breaks_sync("config_map_invalid", "The ConfigMap of the node's group holds no valid NodeConfig.")
NO_SYNC = _breaks_sync("no_sync", "The DaemonSet openshift-node/sync does not exist.")
SYNC_MOUNTS_WRONG_FILE = _breaks_sync(
    "sync_mounts_wrong_file", "The sync pod does not mount the sysconfig file that this host has."
)
SYNC_READS_WRONG_FILE = _breaks_sync(
    "sync_reads_wrong_file", "The sync pod mounts this host's sysconfig file, but its script reads another."
)
DIFFERS_FROM_CONFIG_MAP = Code(
    "differs_from_config_map",
    "node-config.yaml and its ConfigMap say different things.",
    explained_by=[Effect.SYNC_BROKEN],
)
ANNOTATION_DIFFERS = Code("annotation_differs", "The Node's md5sum annotation is not that of node-config.yaml.")
