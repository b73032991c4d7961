"""Settings in a node's config.yaml that the cluster's kubelet-config lacks, and that the upgrade therefore drops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TypedDict

from ..._releases.nodes import REFUSES_CGROUP_V1
from ..api import FAIL, KUBERNETES, MASTER, NODE, PRE, WARN, Advice, Cluster, ClusterObserver, Code, Events, Examined
from ..api import Finding, Gap, Host, Json, NotApplicable, Note, Observe, Observed, Option, Ref, Run, dig, host_check
from ..api import listed, probes
from ..common.hosts.basics import is_about_to_be_upgraded
from ..common.settings.refusals import REMOVED_GATES
from ..common.settings.stored_config import KUBELET_CONFIG, stored
from ..common.target.forecasts import minor_ahead
from .kubelet.files import Kubelet, kubelet_of
from .kubelet.settings import Settings, flattened, kept_value, setting_name
from .kubelet.unit import PROBES
from .kubelet_restart.check import HOST_PROBE, has_cgroup_v1, has_swap

WILL_BE_LOST = Code("will_be_lost", "config.yaml has settings that the ConfigMap kubelet-config lacks.")

_FILE, _PATCHES = "/var/lib/kubelet/config.yaml", "/etc/kubernetes/patches"
# kubeadm works this out on each node.
_PER_NODE = {"resolvConf"}
# Text that is no secret, and whose value matters.
_NAMED_VALUES = ("cgroupDriver", "cpuManagerPolicy", "memoryManagerPolicy", "topologyManagerPolicy", "clusterDNS")
# The kubelet does not start once one of these changes under it.
_CHECKPOINTED = ("cgroupDriver", "cpuManagerPolicy", "memoryManagerPolicy")


class _Local(TypedDict):
    settings: Settings
    # Those without which the kubelet cannot start on this host.
    vital: list[str]


def _shared(cluster: Cluster, run: Run) -> Json:
    applies = run.phase == PRE and cluster.installer.reads_stored_config
    config = stored(cluster, KUBELET_CONFIG) if applies else None
    if cluster.refusals:
        return {"settings": None, "refusal": [cluster.refusals[0].message, str(cluster.refusals[0].fix)]}
    return {"settings": dict(_settings(config.document)) if config and not config.problem else None}


def _compare(observed: Observed) -> Events:
    if refusal := dig(observed.cluster, "refusal"):
        yield Gap(*refusal)
        return
    shared: Settings | None = dig(observed.cluster, "settings")
    if shared is None:
        yield Note("The ConfigMap kubelet-config was not read, so local edits that the upgrade drops were not seen.")
        return
    for host, local in observed.hosts.items():
        edits = {
            name: value for name, value in local["settings"].items() if name not in shared or shared[name] != value
        }
        if edits:
            yield _finding(host, edits, [name for name in local["vital"] if name in edits])


@host_check(
    codes=[WILL_BE_LOST],
    phases=(PRE,),
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    options={"ignore": Option(list, (), "Settings, such as maxPods, that kubeadm's patches add, or that may go.")},
    probes=lambda run: [*PROBES, HOST_PROBE, probes.stat_matching(_PATCHES, "kubeletconfiguration*")],
    observer=ClusterObserver(_shared, [KUBELET_CONFIG]),
    compare=_compare,
)
def kubelet_edits(host: Host, run: Run) -> Events:
    """The kubelet's config.yaml has no local edit that `kubeadm upgrade` would overwrite."""
    kubelet = kubelet_of(host) if host.installer.reads_stored_config and is_about_to_be_upgraded(host, run) else None
    if kubelet is None or not kubelet.loads or not kubelet.files or kubelet.files[0].path != _FILE:
        raise NotApplicable(f"Applies where kubeadm is about to write a {_FILE} that loads.")
    yield Examined(1)
    if host.children(_PATCHES):
        yield Advice(f"The kubelet's configuration has patches. Give kubeadm upgrade --patches {_PATCHES}, or they go.")
        return
    # What a flag or a drop-in sets stays.
    safe = {setting_name(name).lower() for name in (*run.options["ignore"], *(flag.name for flag in kubelet.flags))}
    safe |= {name.lower() for file in kubelet.files[1:] for name, _value in _settings(file.document)}
    gone = {f"featureGates.{name}" for name, since in REMOVED_GATES.items() if since <= minor_ahead(run)}
    settings = {
        name: value
        for name, value in _settings(kubelet.files[0].document)
        if name not in gone and not {name.lower(), name.lower().partition(".")[0]} & safe
    }
    yield Observe(_Local(settings=settings, vital=_vital(host, run, kubelet)))


def _settings(document: Json) -> Iterator[tuple[str, str | None]]:
    for name, value in flattened(document):
        if name not in _PER_NODE:
            yield name, _shown(document[name]) if name in _NAMED_VALUES else value
    for name, value in dig(document, "featureGates", {}).items():
        yield f"featureGates.{name}"[:120], kept_value(value)


def _shown(value: Any) -> str | None:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if re.fullmatch(r"[\w.: -]{1,80}", text) else None


def _vital(host: Host, run: Run, kubelet: Kubelet) -> list[str]:
    names = [name for name in _CHECKPOINTED if kubelet.setting(name, "", "none") != "none"]
    if has_swap(host) and kubelet.setting("failSwapOn", "", "true") == "false":
        names.append("failSwapOn")
    if has_cgroup_v1(host) and minor_ahead(run) >= REFUSES_CGROUP_V1:
        names.append("failCgroupV1")
    return names


def _finding(host: str, edits: Settings, vital: list[str]) -> Finding:
    shown = [f"{name}: {value}" if value else name for name, value in edits.items()]
    message = f"{_FILE} has {listed(shown, 6)}, which the ConfigMap kubelet-config does not. The upgrade writes the "
    message += "file anew from that." + (f" Without {listed(vital)}, the kubelet will not work here." if vital else "")
    remedy = (
        "For all nodes, add it to the ConfigMap kube-system/kubelet-config. For this one, put it in a patch, "
        f"{_PATCHES}/kubeletconfiguration.yaml, and give kubeadm upgrade --patches {_PATCHES}."
    )
    details, subject = {"settings": shown, "count": len(shown)}, Ref.on_host(host, _FILE)
    status = FAIL if vital else WARN
    return Finding(
        WILL_BE_LOST,
        status=status,
        subject=subject,
        message=message,
        fix=remedy,
        details=details,
        host=host,
        shared_fault=" ".join(edits),
    )
