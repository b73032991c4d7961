"""Budgets that stop a drain."""

from __future__ import annotations

from dataclasses import replace

from ...api import CONTROL_PLANE, DEPLOYMENTS, NODES, PODS, POST, WARN, Advice, Cluster, Events, Examined, Finding
from ...api import Moment, NotApplicable, NotCarried, Option, Pod, Run, cluster_check, entries, is_control_plane
from ...api import is_cordoned, is_leaving, name_of
from ...common.coverage import gap_in, require_several_nodes
from ...common.pods.faults import GRACE_SECONDS, pod_fault
from ..budgets import BUDGETS, Budget, PodIndex, is_evicted, is_guarded
from .findings import (
    AWAITS_PODS,
    BUDGET_NOT_OBSERVED,
    NEVER_ALLOWS,
    OVERLAPPING,
    UNCOUNTABLE,
    blocking,
    overdue,
    overlaps,
)


@cluster_check(
    codes=[NEVER_ALLOWS, AWAITS_PODS, UNCOUNTABLE, BUDGET_NOT_OBSERVED, OVERLAPPING],
    needs=[NODES],
    uses=[BUDGETS, PODS],
    part_is_enough=[NODES, DEPLOYMENTS],
    options={"stuck_seconds": Option(int, 900, "After an upgrade, how long a drain may wait for pods or an operator.")},
    moments=[Moment.BEFORE_DRAIN],
)
def disruption_budgets(cluster: Cluster, run: Run) -> Events:
    """No PodDisruptionBudget blocks a drain. After an upgrade, only pods on nodes that are being drained count."""
    if not run.node:
        require_several_nodes(cluster)
    draining = _draining(cluster, run) if run.phase == POST else None
    budgets = cluster.objects(BUDGETS)
    yield Examined(len(budgets))
    index = PodIndex(cluster, (cluster.optional(PODS) or ()) if budgets else (), budgets)
    spared = _spared_nodes(cluster, run)
    waited = _held_drains(cluster, draining, budgets, index) if draining and budgets else {}
    guarded: list[tuple[Budget, Pod]] = []
    findings: list[Finding] = []
    for budget in budgets:
        selected = index.selected_by(budget)
        pods = [pod for pod in selected if is_guarded(pod) and (draining is None or pod.node in draining)]
        guarded += [(budget, pod) for pod in pods]
        held = [pod for pod in pods if budget.refuses(pod)]
        if held and draining is None and _is_settling(cluster, budget, selected, index):
            yield Advice(f"{budget.subject} allows no eviction for the moment, while its new pods start.")
        elif held or (not selected and draining is None and not run.node and _holds_unseen_pods(cluster, budget)):
            finding = blocking(cluster, run, budget, held, selected, index.attainable(budget, selected))
            late = [pod for pod in held if pod.node in waited and waited[pod.node] > run.options["stuck_seconds"]]
            if late and budget.self_moving and finding.code is NEVER_ALLOWS:
                finding = overdue(cluster, budget, finding, late, min(waited[pod.node] for pod in late))
            findings.append(finding)
    for finding in [*findings, *overlaps(cluster, guarded)]:
        nodes = {ref.machine for ref in finding.affects} - {""}
        yield replace(finding, status=WARN) if nodes and spared.issuperset(nodes) else finding


def _spared_nodes(cluster: Cluster, run: Run) -> set[str]:
    """The nodes that this stage of the upgrade does not drain."""
    nodes = cluster.optional(NODES) if run.scope == CONTROL_PLANE else None
    return {name_of(node) for node in nodes or () if not is_control_plane(node)}


def _draining(cluster: Cluster, run: Run) -> set[str]:
    # Karpenter drains behind a taint, with no cordon.
    cordoned = {name_of(node) for node in cluster.objects(NODES) if is_cordoned(node) or is_leaving(node)}
    cordoned -= _spared_nodes(cluster, run)
    if not cordoned and (gap := gap_in(cluster, NODES)):
        raise NotCarried(gap)
    if not cordoned:
        raise NotApplicable("No node is being drained.")
    return cordoned


def _held_drains(cluster: Cluster, draining: set[str], budgets: list[Budget], index: PodIndex) -> dict[str, float]:
    """The seconds since its cordon, of each node on which budgets alone keep pods. Any other may be merely cordoned."""
    held = {pod.ref for budget in budgets for pod in index.selected_by(budget) if budget.refuses(pod)}
    # The Job that runs the drain may be on the node itself.
    free = (pod for pod in cluster.detail(PODS) if is_evicted(pod) and pod.controller != "Job" and pod.ref not in held)
    drained = draining - {pod.node for pod in free}
    return {
        name_of(node): cluster.age(taint.get("timeAdded")) or 0
        for node in cluster.detail(NODES)
        for taint in entries(node, "spec.taints")
        if name_of(node) in drained and taint.get("key") == "node.kubernetes.io/unschedulable"
    }


def _is_settling(cluster: Cluster, budget: Budget, selected: list[Pod], index: PodIndex) -> bool:
    """Whether it closed only now, for pods that are on their way: that happens in every rollout."""
    closed = cluster.age(budget.changed)
    return (
        closed is not None
        and closed < GRACE_SECONDS
        and cluster.dated
        and not budget.uncountable
        and budget.wanted < index.attainable(budget, selected)
        and any(not pod.ready and not pod.finished for pod in selected)
        and not any(pod_fault(cluster, pod) for pod in selected)
    )


def _holds_unseen_pods(cluster: Cluster, budget: Budget) -> bool:
    """Where the source lacks the pods, the budget's own counters decide."""
    if budget.selector is None or budget.allowed > 0:
        return False
    return budget.healthy > 0 or (budget.expected > 0 and not cluster.covers(PODS, budget.namespace))
