"""The places where the API shows what Kubernetes' programs are started with."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...._formats.arguments import Flag, flags_of_container
from ...._releases.flags import KUBE_PROXY, KUBELET, REMOVED
from ...api import DAEMON_SETS, NODES, Cluster, Json, Version, annotations_of, condition_is, dig, entries
from ...api import kubelet_version, name_of
from ...common.settings.manifests import image_version, mirror_pods
from ...common.settings.refusals import flags_of_config
from ...common.settings.stored_config import (
    EKS_PROXY_CONFIG,
    KUBEADM_CONFIG,
    KUBELET_CONFIG,
    PROXY_CONFIG,
    SECTIONS,
    stored,
    stored_settings,
)

PROXY = DAEMON_SETS.where(namespace="kube-system")
OPTIONAL = (PROXY, KUBEADM_CONFIG, KUBELET_CONFIG, PROXY_CONFIG, EKS_PROXY_CONFIG, NODES)


@dataclass(frozen=True)
class Given:
    """What one place gives one program."""

    program: str
    flags: Sequence[Flag]
    place: str
    # Whether the user wrote it, and the upgrade hands it to the new program. If not, the installer writes it anew.
    lasting: bool = True
    node: str = ""
    # The version that runs with it now, and whether that works.
    version: Version | None = None
    working: bool = True


def all_given(cluster: Cluster) -> Iterator[Given]:
    if cluster.installer.bundled:
        yield from (given for node in cluster.optional(NODES) or () for given in _node_arguments(node))
        return
    if not cluster.installer.managed:
        yield from _control_plane(cluster)
    if cluster.installer.runs_kubeadm and (config := stored(cluster, KUBELET_CONFIG)):
        yield Given(KUBELET, flags_of_config(config.document), config.place)
    # Other providers keep kube-proxy to themselves.
    if cluster.installer.proxy_config:
        yield from _kube_proxy(cluster)


def _control_plane(cluster: Cluster) -> Iterator[Given]:
    config = stored(cluster, KUBEADM_CONFIG) if cluster.installer.runs_kubeadm else None
    # Without kubeadm's configuration, the manifest is the best word on what it holds.
    lasting = not cluster.installer.rewrites_manifests or (cluster.installer.runs_kubeadm and config is None)
    for pod in mirror_pods(cluster):
        flags = pod.added_flags if cluster.installer.runs_kubeadm and pod.ready else pod.settings.flags
        yield Given(pod.program, flags, "its manifest", lasting, pod.node, pod.version, pod.ready)
    if config:
        yield from (Given(name, stored_settings(config.document, name).flags, config.place) for name in SECTIONS)


def _kube_proxy(cluster: Cluster) -> Iterator[Given]:
    daemon_set = next((one for one in cluster.optional(PROXY) or () if name_of(one) == KUBE_PROXY), None)
    container = next(iter(entries(daemon_set, "spec.template.spec.containers")), None)
    if container is None:
        return
    flags = flags_of_container([*dig(container, "command", []), *dig(container, "args", [])])
    working = not dig(daemon_set, "status.numberUnavailable", 0)
    lasting = not cluster.installer.rewrites_manifests
    given = Given(KUBE_PROXY, flags, "its DaemonSet", lasting, version=image_version(container), working=working)
    yield given
    # kubeadm writes the DaemonSet anew, and then it reads the ConfigMap.
    reads_config = cluster.installer.runs_kubeadm or any(flag.name == "--config" for flag in flags)
    if reads_config and (config := stored(cluster, PROXY_CONFIG.where(name=cluster.installer.proxy_config))):
        yield replace(
            given, flags=flags_of_config(config.document), place=config.place, lasting=not cluster.installer.managed
        )


def _node_arguments(node: Json) -> Iterator[Given]:
    """k3s and RKE2 record on each Node what their unit and config.yaml give them, as a list of words."""
    annotations = annotations_of(node)
    try:
        words = json.loads(annotations.get("k3s.io/node-args") or annotations.get("rke2.io/node-args") or "[]")
    except (ValueError, RecursionError):
        return
    words = [str(word) for word in words] if isinstance(words, list) else []
    version, ready = kubelet_version(node), condition_is(node, "Ready")
    for program in REMOVED:
        option = f"--{program}-arg"
        values = [value for word, value in itertools.pairwise(words) if word == option]
        values += [word.partition("=")[2] for word in words if word.startswith(f"{option}=")]
        if flags := flags_of_container(f"--{value.lstrip('-')}" for value in values):
            yield Given(program, flags, option[2:], node=name_of(node), version=version, working=ready)
