"""The ConfigMaps from which kube-proxy, CoreDNS and the next kubelets start. Nothing validates an edit to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..._formats.corefile import plugins_in
from ..._formats.images import parse_image
from ..._releases.coredns import PLUGINS, REMOVED_PLUGINS
from ..._releases.flags import KUBE_PROXY, KUBELET
from ..api import CONFIG_MAPS, FAIL, KUBERNETES, NODES, PRE, SYSTEM_PODS, WARN, Area, Cluster, Code, Effect, Events
from ..api import Examined, Finding, Fix, Json, NotApplicable, Part, Pod, Ref, Run, by_hand, cluster_check, condition_is
from ..api import counted, dig, format_time, listed, name_of, parse_time, shell, verify
from ..common.pods.repairs import await_rollout, delete
from ..common.settings.configuration import ConfigFile, Configuration
from ..common.settings.corefile import correct_corefile, successor
from ..common.settings.edits import Edit, data_edit
from ..common.settings.invalid import INVALID_VALUE, Invalid, invalid_values
from ..common.settings.stored_config import KUBELET_CONFIG, PROXY_CONFIG

_EFFECTS = [Effect.SETTING_REFUSED, Effect.NEW_PODS_FAIL]
UNPARSABLE = Code(
    "unparsable",
    "The configuration in the ConfigMap of kube-proxy, CoreDNS or the kubelets does not parse, so the next start "
    "fails.",
    _EFFECTS,
    severity=[FAIL],
    fix="Correct the document in the ConfigMap.",
)
UNKNOWN_PLUGIN = Code(
    "unknown_plugin",
    "The Corefile names a plugin that CoreDNS lacks, so a new pod exits.",
    _EFFECTS,
    severity=[FAIL, WARN],
    fix="Correct the name in the ConfigMap kube-system/coredns, or run a build that has the plugin. Then restart "
    "CoreDNS.",
)
NEVER_READ = Code(
    "never_read",
    "A ConfigMap changed after its pods started, and they do not reload it. The upgrade would be the first to try the "
    "change.",
    severity=[WARN],
    fix="See that the change is meant, and try it on one pod first.",
)

_NAMESPACE = "kube-system"
_MOST_NODES = 10


@dataclass(frozen=True)
class _Corefile:
    plugins: list[str] | None
    edit: Edit | None


def _parse_corefile(item: Json) -> _Corefile:
    return _Corefile(plugins_in(dig(item, "data.Corefile", "")), data_edit(item))


_COREFILE = CONFIG_MAPS.where(namespace=_NAMESPACE, name="coredns").view(_parse_corefile)
_PROXY_EDIT = PROXY_CONFIG.view(data_edit)


@cluster_check(
    codes=[INVALID_VALUE, UNPARSABLE, UNKNOWN_PLUGIN, NEVER_READ],
    area=Area.NODES,
    platforms=(KUBERNETES,),
    part_is_enough=[KUBELET_CONFIG, PROXY_CONFIG, _PROXY_EDIT, _COREFILE, SYSTEM_PODS, NODES],
)
def stored_settings(cluster: Cluster, run: Run) -> Events:
    """The kubelet, kube-proxy and CoreDNS will start from their ConfigMaps, and the pods have read them as they are.
    After an upgrade, only the ConfigMaps of pods that crash are judged."""
    is_ahead = run.phase == PRE
    names = [name for name in (KUBE_PROXY, "coredns") if is_ahead or any(map(_crashes, _pods_with(cluster, name)))]
    if not names:
        raise NotApplicable("No pod of kube-proxy or CoreDNS crashes.")
    kubelets = (cluster.optional(KUBELET_CONFIG) or []) if is_ahead and cluster.installer.reads_stored_config else []
    proxies = (cluster.optional(PROXY_CONFIG) or []) if KUBE_PROXY in names else []
    corefiles = (cluster.optional(_COREFILE) or []) if "coredns" in names else []
    if not (kubelets or proxies or corefiles or cluster.refusals or cluster.problems):
        raise NotApplicable("None of the ConfigMaps kubelet-config, kube-proxy and coredns was found.")
    yield Examined(len(kubelets) + len(proxies) + len(corefiles))
    for file in kubelets:
        outcome = "The upgrade gives that to every node, and no kubelet starts with it."
        yield from _refused(cluster, KUBELET, "kubelet-config", file, outcome)
    # On EKS this ConfigMap holds only a kubeconfig.
    for file in (one for one in proxies if one.problem != "is empty"):
        pods = _pods_with(cluster, KUBE_PROXY)
        edit = next(iter(cluster.detail(_PROXY_EDIT)), None)
        faults = list(_refused(cluster, KUBE_PROXY, KUBE_PROXY, file, "No new kube-proxy pod starts with it."))
        # A pod that works with it reads another key, or is a vendor's build.
        if faults and pods and not _has_worked(pods, edit):
            yield from _breaking(faults, pods)
        else:
            yield from _never_read(cluster, KUBE_PROXY, pods, edit)
    for corefile in corefiles:
        pods = _pods_with(cluster, "coredns")
        # Where another DNS server has taken over, the ConfigMap is a leftover.
        if pods or not cluster.live:
            yield from _breaking(_corefile(cluster, corefile, pods), pods)


def _breaking(findings: Iterable[Finding], pods: Sequence[Pod]) -> Iterator[Finding]:
    successors = {Ref.next_pods(pod.workload) for pod in pods}
    return (replace(finding, affects={*finding.affects, *successors}) for finding in findings)


def _pods_with(cluster: Cluster, name: str) -> list[Pod]:
    """Those that mount the ConfigMap, or go by its name."""
    pods = cluster.optional(SYSTEM_PODS) or ()
    return [pod for pod in pods if name in (*pod.config_maps, pod.workload.name) and not (pod.finished or pod.deleted)]


def _crashes(pod: Pod) -> bool:
    return any(container.death and not container.ready for container in pod.containers if not container.init)


def _started(pod: Pod) -> datetime | None:
    times = (parse_time(dig(one.state, "running.startedAt")) for one in pod.containers if not one.init)
    return max(filter(None, times), default=None)


def _has_worked(pods: Sequence[Pod], edit: Edit | None) -> bool:
    """A new pod gets the ConfigMap as it is. A restarted container may still get an older copy."""
    return any(pod.ready and edit and edit.is_before(pod.created) for pod in pods)


def _subject(name: str) -> Ref:
    return Ref(CONFIG_MAPS.kind, _NAMESPACE, name)


def _edit(name: str, advice: str) -> Fix:
    return by_hand(f"{advice} in the ConfigMap {_NAMESPACE}/{name}.")


def _workload_with(cluster: Cluster, name: str, kind: str) -> Ref:
    return min((pod.workload for pod in _pods_with(cluster, name)), default=Ref(kind, _NAMESPACE, name))


def _correct(cluster: Cluster, program: str, name: str, faults: Sequence[Invalid], nodes: Sequence[str]) -> Fix:
    part = Part.KUBELET if program == KUBELET else Part.SERVICE_PROXY
    corrections = [fault.correction for fault in faults if fault.correction]
    # While one fault is left, the restart that comes with each correction would be in vain.
    if len(corrections) < len(faults):
        return _edit(name, f"Correct {listed(fault.name for fault in faults)}")
    return sum((cluster.installer.change(part, one, in_file=True, nodes=nodes) for one in corrections), Fix())


def _refused(cluster: Cluster, program: str, name: str, file: ConfigFile, outcome: str) -> Iterator[Finding]:
    if file.problem:
        message, fix = f"Its configuration {file.problem}. {outcome}", _edit(name, "Correct the document")
        yield Finding(UNPARSABLE, status=FAIL, subject=_subject(name), message=message, fix=fix)
    elif faults := list(invalid_values(Configuration(program, files=(file,)))):
        nodes = cluster.detail(NODES) if program == KUBELET else []
        down = sorted(name_of(node) for node in nodes if not condition_is(node, "Ready"))[:_MOST_NODES]
        if down:
            outcome += f" It may be why the kubelet is silent on {listed(down)}."
        yield Finding(
            INVALID_VALUE,
            status=FAIL,
            subject=_subject(name),
            message=f"{' '.join(f'It {fault.words}' for fault in faults[:3])} {outcome}",
            fix=_correct(cluster, program, name, faults, down),
            affects={Ref(program, name=fault.name) for fault in faults},
            depends_on=set(),
        )


def _corefile(cluster: Cluster, corefile: _Corefile, pods: Sequence[Pod]) -> Iterator[Finding]:
    outcome = "The running pods keep what they had, but a drain or the upgrade makes new ones, and those exit."
    unknown = [name for name in corefile.plugins or () if name not in PLUGINS]
    if _has_worked(pods, corefile.edit) or (corefile.plugins is not None and not unknown):
        if "reload" not in (corefile.plugins or ()):
            yield from _never_read(cluster, "coredns", pods, corefile.edit)
    elif corefile.plugins is None:
        message = f"The braces of the Corefile do not pair up. {outcome}"
        fix = _edit("coredns", "Pair up the braces of the Corefile")
        yield Finding(UNPARSABLE, status=FAIL, subject=_subject("coredns"), message=message, fix=fix)
    else:
        is_slip = any(name in REMOVED_PLUGINS or successor(name) for name in unknown)
        images = [parse_image(one.image) for pod in pods for one in pod.containers if one.name == "coredns"]
        is_upstreams = all(image and image.name.startswith(("registry.k8s.io/", "k8s.gcr.io/")) for image in images)
        # Another build, or a newer release, may have further plugins.
        yield Finding(
            UNKNOWN_PLUGIN,
            status=FAIL if is_slip and (is_upstreams or corefile.edit) else WARN,
            subject=_subject("coredns"),
            message=f"The Corefile names {listed(unknown)}, which is no plugin of upstream's CoreDNS. {outcome}",
            fix=correct_corefile(cluster.cli, _workload_with(cluster, "coredns", "Deployment"), unknown),
        )


def _never_read(cluster: Cluster, name: str, pods: Sequence[Pod], edit: Edit | None) -> Iterator[Finding]:
    starts = list(filter(None, map(_started, pods)))
    # One pod that has started with it shows that the others can.
    if not edit or edit.by_installer or not starts or max(starts) >= edit.time:
        return
    one = delete(cluster.cli, "pod", "-n", _NAMESPACE, min(pod.name for pod in pods))
    yield Finding(
        NEVER_READ,
        status=WARN,
        subject=_subject(name),
        message=f"{edit.manager} changed it at {format_time(edit.time)}, after the last of its "
        f"{counted(len(starts), 'pod')} started at {format_time(max(starts))}. None has read that change, so the "
        "upgrade will be the first to try it.",
        fix=by_hand("See that the change is meant.")
        + shell(one, purpose="To try it on one pod first:")
        + verify(await_rollout(cluster.cli, pods[0].workload)),
    )
