"""Settings in a node's config.yaml that the cluster's kubelet-config lacks, and that the upgrade therefore drops."""

from __future__ import annotations

from typing import TypedDict

from ..._evidence.installers.kubeadm import Kubeadm
from ..._releases.flags import KUBELET
from ..._releases.nodes import REFUSES_CGROUP_V1
from ..api import FAIL, KUBERNETES, MASTER, NODE, PRE, WARN, Advice, Cluster, ClusterObserver, Code, Events, Examined
from ..api import Finding, Fix, Gap, Host, Json, NotApplicable, Note, Observe, Observed, Option, Ref, Run, by_hand, dig
from ..api import format_time, host_check, listed, probes
from ..common.hosts.basics import is_about_to_be_upgraded
from ..common.settings.configuration import ConfigFile, Configuration
from ..common.settings.diff import diff
from ..common.settings.edits import data_edit
from ..common.settings.invalid import invalid_values
from ..common.settings.refusals import REMOVED_GATES
from ..common.settings.stored_config import KUBELET_CONFIG, stored
from ..common.settings.values import Settings, shown
from ..common.target.forecasts import minor_ahead
from .kubelet.files import CHURN, kubelet_of
from .kubelet.unit import kubelet_probes
from .kubelet_restart.check import has_cgroup_v1, has_swap, host_probe

WILL_BE_LOST = Code(
    "will_be_lost",
    "A node's config.yaml has settings that the ConfigMap kubelet-config lacks, and the upgrade will overwrite them.",
    severity=[FAIL, WARN],
    fix="Add the settings to the ConfigMap for all nodes, or keep them in a patch for this one.",
)
NEVER_READ = Code(
    "never_read",
    "The ConfigMap kubelet-config has settings that no node has yet, so the upgrade will be the first to try them.",
    severity=[WARN],
    fix="See that the change is meant, and try it on one node before the upgrade.",
)

_FILE, _PATCHES = Kubeadm.kubelet_config, Kubeadm.patches
# kubeadm works this out on each node.
_PER_NODE = "resolvConf"
# The kubelet does not start once one of these changes under it.
_CHECKPOINTED = ("cgroupDriver", "cpuManagerPolicy", "memoryManagerPolicy")


class _Local(TypedDict):
    settings: Settings
    # Those that stay, or may go.
    ignored: list[str]
    # Those without which the kubelet cannot start on this host.
    vital: list[str]


def _edited_by_hand(item: Json) -> str:
    edit = data_edit(item)
    return f"{edit.manager} changed it at {format_time(edit.time)}" if edit and not edit.by_installer else ""


_EDITED = KUBELET_CONFIG.view(_edited_by_hand)


def _shared(cluster: Cluster, run: Run) -> Json:
    applies = run.phase == PRE and cluster.installer.reads_stored_config
    config = stored(cluster, KUBELET_CONFIG) if applies else None
    if cluster.refusals:
        return {"settings": None, "refusal": [cluster.refusals[0].message, cluster.refusals[0].fix.record()]}
    if config is None or config.problem:
        return {"settings": None}
    # stored_settings tells of a value that is refused, and what it displaced is no edit of the node's.
    refused = [fault.name.partition(".")[0] for fault in invalid_values(Configuration(KUBELET, files=(config,)))]
    return {"settings": _settings(config), "refused": refused, "edited": "".join(cluster.detail(_EDITED))}


def _compare(observed: Observed) -> Events:
    if refusal := dig(observed.cluster, "refusal"):
        yield Gap(refusal[0], Fix.from_record(refusal[1]))
        return
    shared: Settings | None = dig(observed.cluster, "settings")
    if shared is None:
        yield Note("The ConfigMap kubelet-config was not read, so local edits that the upgrade drops were not seen.")
        return
    untried = set(shared) if observed.hosts else set()
    for host, local in observed.hosts.items():
        found = diff(local["settings"], shared, [*local["ignored"], *dig(observed.cluster, "refused", [])])
        untried &= set(found.gained)
        if edits := {name: value for name, value in local["settings"].items() if name in found.lost | found.changed}:
            yield _finding(host, edits, [name for name in local["vital"] if name in edits])
    if untried and (edited := dig(observed.cluster, "edited")):
        yield Finding(
            NEVER_READ,
            status=WARN,
            subject=Ref("ConfigMap", "kube-system", "kubelet-config"),
            message=f"{edited}, and no node's config.yaml has {listed(sorted(untried), 6)} yet. The upgrade gives that "
            "to every kubelet, and will be the first to try it.",
            fix=by_hand("See that the change is meant. To try it, put it in one node's file and restart its kubelet."),
        )


@host_check(
    codes=[WILL_BE_LOST, NEVER_READ],
    phases=(PRE,),
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    options={"ignore": Option(list, (), "Settings, such as maxPods, that kubeadm's patches add, or that may go.")},
    probes=lambda run: [*kubelet_probes(), host_probe(), probes.stat_matching(_PATCHES, "kubeletconfiguration*")],
    observer=ClusterObserver(_shared, [KUBELET_CONFIG, _EDITED]),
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
    staying = [
        *(flag.name for flag in kubelet.flags),
        *(name for file in kubelet.files[1:] for name in _settings(file)),
    ]
    gone = {f"featureGates.{name}" for name, since in REMOVED_GATES.items() if since <= minor_ahead(run)}
    # To copy what the kubelet refuses into the ConfigMap would spread it. kubelet_config tells of it.
    gone |= {fault.name for fault in invalid_values(kubelet)}
    settings = {name: value for name, value in _settings(kubelet.files[0]).items() if name not in gone}
    ignored = [*run.options["ignore"], *staying, *CHURN, _PER_NODE]
    yield Observe(_Local(settings=settings, ignored=ignored, vital=_vital(host, run, kubelet)))


def _settings(file: ConfigFile) -> Settings:
    """Without what may be secret: a host and the cluster share no salt."""
    return {name: shown(name, value) for name, value in Configuration(KUBELET, files=(file,)).settings.items()}


def _vital(host: Host, run: Run, kubelet: Configuration) -> list[str]:
    names = [name for name in _CHECKPOINTED if kubelet.setting(name, "", "none") != "none"]
    if has_swap(host) and kubelet.setting("failSwapOn", "", "true") == "false":
        names.append("failSwapOn")
    if has_cgroup_v1(host) and minor_ahead(run) >= REFUSES_CGROUP_V1:
        names.append("failCgroupV1")
    return names


def _finding(host: str, edits: Settings, vital: list[str]) -> Finding:
    named = [f"{name}: {value}" if value else name for name, value in edits.items()]
    message = f"{_FILE} has {listed(named, 6)}, which the ConfigMap kubelet-config does not. The upgrade writes the "
    message += "file anew from that." + (f" Without {listed(vital)}, the kubelet will not work here." if vital else "")
    fix = by_hand("If it is not meant, or the kubelet has not yet been restarted with it, do not copy it anywhere.")
    fix += by_hand(
        "For all nodes, add it to the ConfigMap kube-system/kubelet-config. For this one, put it in a patch, "
        f"{_PATCHES}/kubeletconfiguration.yaml, and give kubeadm upgrade --patches {_PATCHES}."
    )
    return Finding(
        WILL_BE_LOST,
        status=FAIL if vital else WARN,
        subject=Ref.on_host(host, _FILE),
        message=message,
        fix=fix,
        details={"settings": named, "count": len(named)},
        host=host,
        shared_fault=" ".join(edits),
    )
