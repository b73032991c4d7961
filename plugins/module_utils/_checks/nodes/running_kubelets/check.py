"""The kubelets' settings and cgroups where there is no SSH, as on EKS, AKS and GKE."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...._releases.nodes import REFUSES_CGROUP_V1
from ...api import KUBERNETES, NODES, POST, WARN, Advice, Area, Cluster, Code, Events, Examined, Finding, Gap
from ...api import NotApplicable, Note, NotEnabled, Observe, Part, Ref, Run, Unreadable, by_hand, cluster_check, counted
from ...api import excerpt_ends, listed
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, Refusal, refusals
from ...common.settings.stored_config import KUBELET_CONFIG, stored
from ...common.target.forecasts import minor_ahead
from ...common.target.versions import assumption
from ..host_cgroups import BACK_TO_V1
from .changes import SETTINGS_LOST, changes, record
from .samples import PAGES, PROXY, Sample, groups_of, sample_of

CGROUP_V1 = Code(
    "cgroup_v1",
    "Nodes have cgroup v1, on which the kubelet refuses to start from 1.35 unless it is told to.",
    severity=[WARN],
    fix="Move the nodes to an image with cgroup v2 before they get the new kubelet.",
)
MOST_GROUPS = 40
_OFF = (
    "Set upgrade_guard_read_kubelets to check the kubelets' feature gates, settings and cgroup version without SSH. "
    "It takes the right to get nodes/proxy."
)


@cluster_check(
    codes=[CGROUP_V1, REFUSED_GATE, REMOVED_FLAG, SETTINGS_LOST, BACK_TO_V1],
    area=Area.NODES,
    platforms=(KUBERNETES,),
    uses=[NODES, PROXY],
    part_is_enough=[KUBELET_CONFIG],
    remember=True,
)
def running_kubelets(cluster: Cluster, run: Run) -> Events:
    """With `upgrade_guard_read_kubelets`, one kubelet of each pool and version has settings and cgroups that suit the
    target, and has lost none.
    """
    if not cluster.live:
        raise NotApplicable("It takes a live cluster.")
    if PROXY.enabled_by not in run.enabled:
        # Elsewhere the host checks see all this, and more.
        raise (NotEnabled if cluster.installer.managed else NotApplicable)(_OFF)
    samples: list[Sample] = []
    yield from _ask(cluster, samples)
    yield Examined(len(samples))
    yield Observe([record(sample) for sample in samples])
    yield from _cgroup_v1(cluster, run, samples)
    yield from _refused(cluster, run, samples)
    if run.phase == POST and not run.before:
        yield Note("There is no baseline of the kubelets, so lost settings cannot be seen.")
    elif run.phase == POST:
        for sample in {sample.group.title: sample for sample in sorted(samples, key=_release)}.values():
            yield from changes(cluster.installer, sample, run.before)


def _release(sample: Sample) -> tuple[int, ...]:
    return sample.kubelet.version.release if sample.kubelet.version else ()


def _ask(cluster: Cluster, samples: list[Sample]) -> Events:
    groups = groups_of(cluster.objects(NODES), cluster.installer)
    if not groups:
        raise NotApplicable("No node is Ready that has a kubelet to ask.")
    answers, failed = cluster.kubelet_pages(PROXY, [group.asked for group in groups[:MOST_GROUPS]], PAGES), {}
    for group in groups[:MOST_GROUPS]:
        answer = answers[group.asked]
        sample = answer if isinstance(answer, Unreadable) else sample_of(group, *answer)
        if isinstance(sample, Unreadable):
            failed[group.asked] = sample
        else:
            samples.append(sample)
    if any(error.denied for error in failed.values()):
        fix = "Bind examples/rbac/cluster-role-kubelets.yml to it, or leave upgrade_guard_read_kubelets off."
        yield Gap("The login may not get nodes/proxy.", fix)
    elif failed:
        reason = excerpt_ends(next(iter(failed.values())).message, 300)
        yield Gap(f"The kubelet on {listed(failed)} was not read. {reason}", "Mend what kubelet_access reports.")
    if left := groups[MOST_GROUPS:]:
        names = listed(group.title for group in left)
        yield Gap(f"No kubelet of {counted(len(left), 'more group')} was asked: {names}.", "Check those by hand.")


def _cgroup_v1(cluster: Cluster, run: Run, samples: Sequence[Sample]) -> Events:
    """Up to 1.34, /configz shows failCgroupV1 as false whether or not anybody has set it."""
    if minor_ahead(run) < REFUSES_CGROUP_V1:
        return
    old = [one for one in samples if one.group.is_linux and one.kubelet.minor < REFUSES_CGROUP_V1]
    if silent := [one.group.title for one in old if not one.cgroup]:
        yield Gap(f"The kubelet of {listed(silent)} does not tell its cgroup version.", "Look up its node image.")
    groups = [one.group for one in old if one.cgroup == 1]
    config = stored(cluster, KUBELET_CONFIG) if groups and cluster.installer.reads_stored_config else None
    if not groups or (config and config.document.get("failCgroupV1") is False):
        return
    names = sorted(name for group in groups for name in group.names)
    advice = "Boot the nodes with systemd.unified_cgroup_hierarchy=1, or move them to a system with cgroup v2."
    if cluster.installer.replaces_nodes:
        advice = f"See that {listed(group.title for group in groups)} will get a node image with cgroup v2."
    yield Finding(
        CGROUP_V1,
        status=WARN,
        subject=Ref("Runtime", name="cgroup-v1"),
        message=f"The kubelet of {listed(group.title for group in groups)} runs on cgroup v1. There kubelet "
        f"{run.target} does not start, unless failCgroupV1 is set to false.{assumption(run)}",
        fix=by_hand(f"{advice} Try your pods on it first: old runtimes, such as Java's, miss their limits there."),
        details={"nodes": names, "count": len(names)},
    )


def _refused(cluster: Cluster, run: Run, samples: Sequence[Sample]) -> Events:
    """They only warn, since /configz does not say who set a gate, nor whether the upgrade will set it again."""
    installer, found = cluster.installer, defaultdict[Refusal, list[Sample]](list)
    for sample in samples:
        for refusal in refusals(sample.kubelet, minor_ahead(run), installer):
            found[refusal].append(sample)
    for refusal, having in found.items():
        given = f"The kubelet of {listed(one.group.title for one in having)} has {refusal.what}. {refusal.reason}"
        if not installer.takes_kubelet_gates:
            yield Advice(f"{given}, but only {installer.name} can have set it, and writes the new nodes' settings.")
            continue
        names = sorted(name for one in having for name in one.group.names)
        yield Finding(
            refusal.code,
            status=WARN,
            subject=refusal.setting,
            message=f"{given}, so a new kubelet that is given it will not start.{assumption(run)}",
            fix=installer.change(Part.KUBELET, refusal.change, in_file=True),
            details={"nodes": names, "count": len(names), "removed_in": refusal.since},
            depends_on={refusal.setting},
        )
