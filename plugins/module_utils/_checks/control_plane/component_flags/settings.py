"""The places where the API shows what Kubernetes' programs are started with."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

from ...._evidence.installers.rancher import Bundle
from ...._releases.flags import KUBE_PROXY, KUBELET
from ...api import DAEMON_SETS, NODES, Cluster, Json, annotations_of, condition_is, dig, entries, kubelet_version
from ...api import name_of
from ...common.settings.bundles import options_in, own_options, passed_on
from ...common.settings.configuration import Configuration
from ...common.settings.manifests import PARTS, container_flags, image_version, mirror_pods
from ...common.settings.stored_config import (
    EKS_PROXY_CONFIG,
    KUBEADM_CONFIG,
    KUBELET_CONFIG,
    PROXY_CONFIG,
    stored,
    stored_configuration,
)

PROXY = DAEMON_SETS.where(namespace="kube-system")
OPTIONAL = (PROXY, KUBEADM_CONFIG, KUBELET_CONFIG, PROXY_CONFIG, EKS_PROXY_CONFIG, NODES)


def configurations(cluster: Cluster) -> Iterator[Configuration]:
    if isinstance(bundle := cluster.installer, Bundle):
        yield from (one for node in cluster.optional(NODES) or () for one in _node_arguments(node, bundle))
        return
    if not cluster.installer.managed:
        yield from _control_plane(cluster)
    if cluster.installer.runs_kubeadm and (config := stored(cluster, KUBELET_CONFIG)):
        yield Configuration(KUBELET, files=(config,), origin=config.path)
    # Other providers keep kube-proxy to themselves.
    if cluster.installer.proxy_config:
        yield from _kube_proxy(cluster)


def _control_plane(cluster: Cluster) -> Iterator[Configuration]:
    config = stored(cluster, KUBEADM_CONFIG) if cluster.installer.runs_kubeadm else None
    # Without kubeadm's configuration, the manifest is the best word on what it holds.
    lasting = not cluster.installer.rewrites_manifests or (cluster.installer.runs_kubeadm and config is None)
    for pod in mirror_pods(cluster):
        yield replace(pod, lasting=lasting, generated=cluster.installer.runs_kubeadm)
    if config:
        yield from (stored_configuration(config, program) for program in PARTS)


def _kube_proxy(cluster: Cluster) -> Iterator[Configuration]:
    daemon_set = next((one for one in cluster.optional(PROXY) or () if name_of(one) == KUBE_PROXY), None)
    container = next(iter(entries(daemon_set, "spec.template.spec.containers")), None)
    if container is None:
        return
    proxy = Configuration(
        KUBE_PROXY,
        container_flags(container),
        origin="its DaemonSet",
        version=image_version(container),
        working=not dig(daemon_set, "status.numberUnavailable", 0),
        lasting=not cluster.installer.rewrites_manifests,
    )
    yield proxy
    # kubeadm writes the DaemonSet anew, and then it reads the ConfigMap.
    reads_config = cluster.installer.runs_kubeadm or proxy.flag("--config")
    if reads_config and (config := stored(cluster, PROXY_CONFIG.where(name=cluster.installer.proxy_config))):
        yield replace(proxy, flags=(), files=(config,), origin=config.path, lasting=not cluster.installer.managed)


def _node_arguments(node: Json, bundle: Bundle) -> Iterator[Configuration]:
    """k3s and RKE2 record on each Node what their unit and config.yaml give them, as a list of words."""
    annotations = annotations_of(node)
    try:
        words = json.loads(annotations.get("k3s.io/node-args") or annotations.get("rke2.io/node-args") or "[]")
    except (ValueError, RecursionError):
        return
    options = options_in(map(str, words if isinstance(words, list) else ()))
    version, ready = kubelet_version(node), condition_is(node, "Ready")
    for one in filter(None, (*passed_on(options, bundle), own_options(options, bundle))):
        yield replace(one, node=name_of(node), version=version, working=ready)
