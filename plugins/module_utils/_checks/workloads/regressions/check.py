"""What was there, or healthy, before the upgrade and no longer is."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...api import DAEMON_SETS, DEPLOYMENT_CONFIGS, DEPLOYMENTS, FAIL, NODES, OPENSHIFT4, PODS, POST, PRE, STATEFUL_SETS
from ...api import WARN, Advice, Await, Cluster, Code, Effect, Events, Examined, Finding, Gap, Json, NotApplicable
from ...api import NotCarried, Observe, Observed, Ref, Run, admin_command, as_choice, by_hand, cluster_check, command
from ...api import counted, dig, is_platform_namespace, listed, shell
from ...common.node_findings import node_finding
from ...common.pods.repairs import on_object
from .downgrades import DOWNGRADED, downgrades
from .inventory import CLOUD, ELASTIC, LIFETIME, take_inventory, would_show
from .traffic import (
    ADDRESS_CHANGED,
    ADDRESS_LOST,
    ENDPOINTS_LOST,
    PATIENCE,
    SERVICE_GONE,
    TRAFFIC_KINDS,
    compare_traffic,
    ref_from,
)

_RECORDED = "Recorded, to be compared after the upgrade."


NODE_GONE = Code(
    "node_gone",
    "A node of the baseline has left the cluster, and none has taken its place.",
    severity=[FAIL, WARN],
    fix="Unless the node was removed on purpose, start its machine and its kubelet.",
)
NODE_NOT_READY = Code(
    "node_not_ready",
    "A node that was Ready before the upgrade no longer is.",
    explained_by=[Effect.NODE_DOWN],
    severity=[FAIL],
    fix="Follow the finding of node_health, or of the host, that says why the node is down.",
)
NODE_CORDONED = Code(
    "node_cordoned",
    "A node that was schedulable before the upgrade has been left cordoned.",
    explained_by=[Effect.NODE_CORDONED],
    severity=[WARN],
    fix="Finish the node's upgrade, and then uncordon it.",
)
WORKLOAD_GONE = Code(
    "workload_gone",
    "A workload of the baseline no longer exists.",
    severity=[FAIL, WARN],
    fix="Unless it was removed on purpose, apply its manifest again or restore it from a backup.",
)
WORKLOAD_UNHEALTHY = Code(
    "workload_unhealthy",
    "A workload that had all of its pods ready now has fewer, or one that had some has none.",
    explained_by=[Effect.POD_DOWN, Effect.ROLLOUT_UNFINISHED],
    severity=[FAIL],
    fix="Mend what keeps its pods from being ready. A finding of pod_health most often says what that is.",
)
WORKLOAD_SCALED_TO_ZERO = Code(
    "workload_scaled_to_zero",
    "A workload that had ready pods before the upgrade now wants none.",
    severity=[WARN],
    fix="Unless that was meant, scale it back to what it had.",
)
# The report makes it, once it knows which failures have no other cause.
BROKE_ALIKE = Code(
    "broke_alike",
    "Workloads that did not change broke in the same way, on nodes that did. So the change to the nodes is the likely "
    "cause.",
    severity=[FAIL, WARN],
    fix="Put one node back on what it ran before, to confirm the cause. Then update the workloads, or stay on that.",
)


def compare(observed: Observed) -> Events:
    before, now = observed.cluster_before, observed.cluster
    if observed.phase == PRE:
        raise NotApplicable(_RECORDED)
    if not dig(before, "seen"):
        raise NotApplicable("There is no baseline of the cluster to compare with.")
    if not dig(now, "seen"):
        raise NotCarried("No nodes or workloads were read, so none can be compared with the baseline.")
    yield from _losses(before, now)
    yield from downgrades(before, now)


@cluster_check(
    codes=[
        NODE_GONE,
        NODE_NOT_READY,
        NODE_CORDONED,
        WORKLOAD_GONE,
        WORKLOAD_UNHEALTHY,
        WORKLOAD_SCALED_TO_ZERO,
        BROKE_ALIKE,
        ENDPOINTS_LOST,
        SERVICE_GONE,
        ADDRESS_LOST,
        ADDRESS_CHANGED,
        DOWNGRADED,
    ],
    needs=[NODES, DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS],
    # The inventory says how much of each kind was seen.
    part_is_enough=[NODES, DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS, DEPLOYMENT_CONFIGS, PODS, *TRAFFIC_KINDS],
    remember=True,
    compare=compare,
)
def regressions(cluster: Cluster, run: Run) -> Events:
    """Nodes, workloads, Services and Ingresses are as well as in the baseline, and no component is older."""
    now = take_inventory(cluster)
    yield Observe(now)
    # The report may be the only one that is given the baseline, so the verdict is left to it.
    if run.phase == POST and dig(run.before, "seen"):
        yield from (Await(event) for event in _losses(run.before, now) if isinstance(event, Finding))
    raise NotApplicable(_RECORDED if run.phase == PRE else "Compared with the baseline by the report.")


def _losses(before: Json, now: Json) -> Events:
    yield from _nodes(before, now)
    yield from _workloads(before, now)
    yield from compare_traffic(before, now)


def _nodes(before: Json, now: Json) -> Events:
    old, new, cli = dig(before, "nodes", {}), dig(now, "nodes", {}), dig(now, "cli", "kubectl")
    kept = [name for name in old if name in new]
    yield Examined(len(kept))
    for name in kept:
        was, node = old[name], new[name]
        if dig(node, "leaving"):
            continue
        if dig(was, "ready") and not dig(node, "ready"):
            message = "It was Ready before the upgrade, and is not now."
            finding = node_finding(NODE_NOT_READY, FAIL, name, message, shell(command(cli, "describe", "node", name)))
            yield replace(finding, patience=PATIENCE, depends_on={finding.subject})
        elif dig(node, "cordoned") and not dig(was, "cordoned"):
            message = "It was schedulable before the upgrade, and is cordoned now, as if its turn did not finish."
            uncordon = admin_command(cli, "uncordon", name)
            fix = by_hand(f"Finish its upgrade first. Then, unless the upgrader does it: {uncordon}")
            fix += shell(command(cli, "get", "node", name, "-o", "wide"))
            yield replace(node_finding(NODE_CORDONED, WARN, name, message, fix), depends_on={Ref.node(name)})
    if len(kept) < len(old) and not would_show(now, "Node"):
        yield Gap(f"The source does not show {counted(len(old) - len(kept), 'node')} of the baseline.")
    else:
        yield from _gone_nodes(old, new, control_plane=True)
        yield from _gone_nodes(old, new, control_plane=False)


def _gone_nodes(old: Json, new: Json, control_plane: bool) -> Events:
    def only_in(nodes: Json, others: Json) -> list[str]:
        return [n for n in nodes if n not in others and dig(nodes[n], "control_plane", False) == control_plane]

    gone = only_in(old, new)
    yield Examined(len(gone))
    missed = [name for name in gone if dig(old[name], LIFETIME) != ELASTIC or control_plane]
    newcomers = [name for name in only_in(new, old) if dig(new[name], "ready")]
    if len(newcomers) >= len(missed):
        missed = []
    if excused := sorted(set(gone) - set(missed)):
        yield Advice(f"Replaced or scaled away since the baseline: {listed(excused)}.")
    for name in missed:
        scalable = dig(old[name], LIFETIME) == CLOUD and not control_plane
        message = "It was in the cluster before the upgrade and is gone, with too few new nodes to make up for it."
        advice = (
            "Unless it was removed on purpose, start the machine and its kubelet, and approve its certificate request."
        )
        yield node_finding(NODE_GONE, WARN if scalable else FAIL, name, message, by_hand(advice))


def _workloads(before: Json, now: Json) -> Events:
    old, new = dig(before, "workloads", {}), dig(now, "workloads", {})
    unseen, retired = [], []
    for subject, was in old.items():
        ref = ref_from(subject)
        kind, namespace = ref.kind, ref.namespace
        if subject in new:
            yield from _weakened(dig(now, "cli", "kubectl"), ref, was, new[subject])
        elif not would_show(now, kind, namespace):
            unseen.append(subject)
        elif is_platform_namespace(namespace) and dig(now, "platform") == OPENSHIFT4:
            retired.append(subject)
        else:
            # Upgrades retire and rename parts of the platform.
            status = WARN if is_platform_namespace(namespace) or not dig(was, "ready") else FAIL
            message = "It existed before the upgrade, and is gone."
            fix = by_hand("Unless it was removed on purpose, apply its manifest again or restore it from a backup.")
            yield Finding(WORKLOAD_GONE, status=status, subject=ref, message=message, fix=fix)
    yield Examined(len(old) - len(unseen))
    if retired:
        yield Advice(f"Removed since the baseline, from namespaces that operators manage: {listed(retired)}.")
    if unseen:
        yield Gap(f"The source does not show {counted(len(unseen), 'workload')} of the baseline: {listed(unseen)}.")


def _weakened(cli: str, subject: Ref, was: Json, now: Json) -> Events:
    describe = shell(command(cli, "describe", subject.kind.lower(), "-n", subject.namespace, subject.name))
    finding = partial(Finding, subject=subject, fix=describe)
    had, desired, ready = dig(was, "ready", 0), dig(now, "desired", 0), dig(now, "ready", 0)
    # One that was short of pods already has regressed only if it has lost them all.
    if not had or (ready and had < dig(was, "desired", 0)):
        return
    if not desired:
        message = f"It had {counted(had, 'ready pod')} before the upgrade, and now wants none."
        scale = shell(on_object(cli, "scale", subject, f"--replicas={dig(was, 'desired', had)}"))
        fix = as_choice("Unless that was meant:", scale)
        if subject.kind == DAEMON_SETS.kind:
            fix = by_hand("No node matches it any more. Compare its nodeSelector and tolerations with the nodes.")
        yield finding(WORKLOAD_SCALED_TO_ZERO, status=WARN, message=message, fix=fix + describe)
    # One that is scaling up or down has lost nothing.
    elif ready < min(desired, had):
        message = f"It had {counted(had, 'ready pod')} before the upgrade, and now has {ready} of {desired}."
        unhealthy = finding(WORKLOAD_UNHEALTHY, status=FAIL, message=message, details={"count": desired - ready})
        yield replace(unhealthy, patience=PATIENCE, depends_on={subject})
