"""What each hop on the way to a far target needs, by the release tables. It says nothing of what the cluster uses."""

from __future__ import annotations

from collections.abc import Iterator

from ...._releases import api_removals, etcd, flags, kubeadm, nodes, openshift, volumes
from ...._releases.known import KNOWN_THROUGH
from ...api import KUBERNETES, OPENSHIFT4, Cluster, Installer, Version, kubernetes_series, listed
from ...common.target.versions import hops

# Nobody plans further, and a mistyped target may be a thousand minors away.
MOST_HOPS = 12


def needs_by_hop(cluster: Cluster, target: Version) -> dict[str, list[str]]:
    """Whole sentences, by the minor that each hop leads to."""
    found, start = {}, cluster.version
    for end in hops(start, target)[:MOST_HOPS]:
        minors = range(kubernetes_series(start)[1] + 1, kubernetes_series(end)[1] + 1)
        needs = [need for minor in minors for need in _of_kubernetes(cluster, minor)]
        if cluster.platform == OPENSHIFT4:
            needs += _of_openshift(start, end, is_okd="okd" in cluster.version.suffix)
        found[str(end)], start = needs, end
    return found


def _of_kubernetes(cluster: Cluster, minor: int) -> Iterator[str]:
    if (1, minor) > KNOWN_THROUGH:
        yield "What it needs is not known to this release of the collection."
        return
    removed = [api for api, removal in api_removals.REMOVALS.items() if removal.series == (1, minor)]
    # Alpha versions are off unless someone turned them on.
    if versions := sorted({f"{api.group}/{api.version}" for api in removed if "alpha" not in api.version}):
        yield f"It removes APIs of {listed(versions, 12)}."
    if cluster.platform != KUBERNETES:
        return
    if types := [name for name, volume in volumes.IN_TREE_VOLUMES.items() if volume.since == minor]:
        yield f"It no longer mounts {listed(types, 12)} volumes itself."
    yield from _of_nodes(minor)
    if not cluster.installer.managed:
        yield from _of_control_plane(cluster.installer, minor)


def _of_nodes(minor: int) -> Iterator[str]:
    if minor == nodes.NO_DOCKERSHIM:
        yield "Nodes that run Docker need cri-dockerd or another runtime."
    if minor == nodes.CRI_V1_ONLY:
        runtimes = (f"{name} {Version(*first)}" for name, first in nodes.FIRST_WITH_CRI_V1.items())
        yield f"Nodes need at least {' or '.join(runtimes)}."
    if minor == nodes.NO_OBJECTS_IN_STATIC_PODS:
        yield "Static pods may not name a Secret or a ConfigMap."
    if minor == nodes.REFUSES_CGROUP_V1:
        yield "Nodes need cgroup v2."
    if minor == nodes.WANTS_CONTAINERD_2:
        yield "Nodes that run containerd should have 2.0 or later."


def _of_control_plane(installer: Installer, minor: int) -> Iterator[str]:
    if providers := [name for name, removed in flags.REMOVED_CLOUD_PROVIDERS.items() if removed == minor]:
        yield f"It has no built-in cloud provider for {listed(providers)}."
    for etcd_minor, first in installer.etcd_minors.items():
        if first == minor:
            step = etcd.STEPS.get(etcd_minor)
            yield f"It brings etcd 3.{etcd_minor}" + (
                f", for which each member should first run {step.safe}." if step else "."
            )
    if installer.runs_kubeadm:
        for api_version, removed in kubeadm.REMOVED_CONFIG_VERSIONS.items():
            if removed == minor:
                yield f"Its kubeadm no longer reads {api_version}."
        if "upgrade" in nodes.REFUSE_OLD_KERNELS.get(minor, ()):
            yield f"Its kubeadm refuses a kernel older than {Version(*nodes.OLDEST_KERNEL)}."


def _of_openshift(start: Version, end: Version, is_okd: bool) -> Iterator[str]:
    for plugin, removed in openshift.REMOVED_NETWORKS.items():
        if removed == end:
            yield f"It no longer has the network plugin {plugin}."
    if end == openshift.WITHOUT_RHEL_WORKERS:
        yield "It supports no workers on package-based RHEL."
    if end == openshift.WITHOUT_CGROUP_V1:
        yield "Nodes need cgroup v2."
    system = openshift.system_of(end, is_okd)
    if system and system != openshift.system_of(start, is_okd):
        yield f"It runs on {system.name}, which needs a CPU of {system.cpu_level}."
        if not system.has_runc:
            yield "That system has no runc."
