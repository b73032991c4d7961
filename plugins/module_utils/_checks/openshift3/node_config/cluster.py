"""The cluster's half of node_config: the ConfigMaps, the sync DaemonSet and the nodes' annotations."""

from __future__ import annotations

from ...api import CONFIG_MAPS, DAEMON_SETS, NODES, OPENSHIFT3, OPENSHIFT4, Cluster, ClusterObserver, Json, NotCarried
from ...api import Run, Unreadable, annotations_of, dig, name_of
from .chain import NAMESPACE
from .file import NODE_CONFIG, digests, parse_node_config
from .sync import SYNC, describe_sync

MD5_ANNOTATION = "node.openshift.io/md5sum"
_CONFIG_MAPS = CONFIG_MAPS.where(namespace=NAMESPACE).require()


def _collect(cluster: Cluster, run: Run) -> Json | None:
    if not _is_openshift3(cluster):
        return None
    sync = next(iter(cluster.optional(SYNC) or []), None)
    nodes = [node for node in cluster.optional(NODES) or [] if run.node in (None, name_of(node))]
    config_maps = cluster.optional(_CONFIG_MAPS)
    return {
        "sync": describe_sync(sync) if sync else None,
        "all_daemon_sets": cluster.covers(SYNC, NAMESPACE),
        "config_maps": {name_of(item): _describe_config_map(item) for item in config_maps or []},
        "all_config_maps": config_maps is not None and cluster.covers(_CONFIG_MAPS, NAMESPACE),
        "md5": {name_of(node): annotations_of(node).get(MD5_ANNOTATION) for node in nodes},
    }


OBSERVER = ClusterObserver(_collect, uses=[DAEMON_SETS, _CONFIG_MAPS, NODES])


def _is_openshift3(cluster: Cluster) -> bool:
    """A cluster that hides its version, behind a proxy or in a capture, still shows itself by the sync DaemonSet."""
    if cluster.platform in (OPENSHIFT3, OPENSHIFT4):
        return cluster.platform == OPENSHIFT3
    try:
        return bool(cluster.objects(SYNC))
    except (NotCarried, Unreadable):
        return False


def _describe_config_map(config_map: Json) -> Json:
    name, text = name_of(config_map), dig(config_map, "data", {}).get(NODE_CONFIG)
    if not isinstance(text, str):
        return {"problem": f"The ConfigMap {name} has no key {NODE_CONFIG}."}
    try:
        config = parse_node_config(text.encode(errors="replace"), f"{NODE_CONFIG} in the ConfigMap {name}")
    except Unreadable as error:
        return {"problem": error.message}
    return {"settings": digests(config)}
