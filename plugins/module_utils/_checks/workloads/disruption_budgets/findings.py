"""Why a budget holds its pods, and what to do about it."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import replace

from ...._formats.selectors import selector_text
from ...api import FAIL, FOREVER, OPENSHIFT3, POST, WARN, Cluster, Code, Effect, Finding, Json, NotCarried, Part, Pod
from ...api import Ref, Run, command, counted, excerpt, listed
from ..budgets import Budget

NEVER_ALLOWS = Code(
    "never_allows",
    "The budget allows no eviction even when all of its pods are healthy.",
    effects=[Effect.DRAIN_BLOCKED],
)
AWAITS_PODS = Code(
    "awaits_pods",
    "The budget allows no eviction until its pods recover.",
    effects=[Effect.DRAIN_BLOCKED],
    explained_by=[Effect.POD_DOWN],
)
UNCOUNTABLE = Code(
    "uncountable",
    "The controller cannot count the budget's pods, so it allows no eviction.",
    effects=[Effect.DRAIN_BLOCKED],
)
BUDGET_NOT_OBSERVED = Code(
    "not_observed",
    "The controller has not processed the budget, so it allows no eviction.",
    effects=[Effect.DRAIN_BLOCKED],
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
)
OVERLAPPING = Code(
    "overlapping",
    "Pods are under more than one budget, which the eviction API refuses.",
    effects=[Effect.DRAIN_BLOCKED],
)


def blocking(
    cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod], attainable: int
) -> Finding:
    """`held` are the pods that it keeps a drain from evicting, and `attainable` is the most that can be healthy."""
    # A controller that fails to count the pods does not mark the budget as observed.
    if not budget.observed and not budget.sync_failure:
        finding = _not_observed(cluster, budget, held)
    elif budget.uncountable:
        finding = _uncountable(cluster, run, budget, held, selected)
    elif budget.wanted >= attainable:
        finding = _never_allows(cluster, budget, held, attainable)
    else:
        finding = _awaits_pods(cluster, run, budget, held, selected, attainable)
    details = {**_details(held, budget.namespace), "healthy": budget.healthy, "required": budget.wanted}
    return replace(finding, details={**details, **finding.details}, affects=_held_back(held))


def _not_observed(cluster: Cluster, budget: Budget, held: list[Pod]) -> Finding:
    message = f"The controller manager has not processed this budget, and until it does {_holding(held)}."
    remedy = "# If this lasts, the controller manager is down.\n" + _on_budget(cluster, "get", budget, "-o", "yaml")
    needs = {Ref.part(Part.CONTROLLER_MANAGER)}
    return Finding(
        BUDGET_NOT_OBSERVED,
        status=WARN,
        subject=budget.subject,
        message=message,
        fix=remedy,
        patience=FOREVER,
        depends_on=needs,
    )


def _uncountable(cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod]) -> Finding:
    reason = excerpt(budget.sync_failure, 200) or "they have no owner with a replica count"
    reason = "it sets neither minAvailable nor maxUnavailable" if budget.sets_no_limit else reason
    message = f"The controller cannot count this budget's pods ({reason}), so {_holding(held)}."
    # One node's pods do not tell how many the budget has. A plain minimum works whatever owns them.
    running = (0 if run.node else sum(not pod.finished for pod in selected)) or budget.expected or budget.healthy
    return Finding(
        UNCOUNTABLE, status=FAIL, subject=budget.subject, message=message, fix=_loosen(cluster, budget, running)
    )


def _never_allows(cluster: Cluster, budget: Budget, held: list[Pod], attainable: int) -> Finding:
    message = f"It requires {budget.wanted} of {counted(attainable, 'pod')} to stay up, so {_holding(held)}. "
    if attainable < budget.expected:
        message += f"Its status expects {budget.expected}, but the others have ended, will go, or are not selected. "
    if budget.self_moving:
        message += "Its operator should let them go once their node is cordoned."
        remedy = "# Leave the budget to its operator. If a drain does hang, that operator's log says why.\n"
        remedy += _on_budget(cluster, "get", budget, "-o", "yaml")
        return Finding(NEVER_ALLOWS, status=WARN, subject=budget.subject, message=message, fix=remedy)
    by_minimum = budget.minimum is not None or attainable < budget.expected
    remedy = _loosen(cluster, budget, attainable if by_minimum else None)
    return Finding(
        NEVER_ALLOWS, status=FAIL, subject=budget.subject, message=message + "Waiting will not help.", fix=remedy
    )


def _awaits_pods(
    cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod], attainable: int
) -> Finding:
    message = (
        f"Only {budget.healthy} of its {counted(attainable, 'pod')} are healthy and it requires {budget.wanted}, "
        f"so until more recover {_holding(held)}."
    )
    unready = {pod.ref for pod in selected if not pod.ready and not pod.finished}
    details = {"unready_pods": sorted(ref.name for ref in unready)}
    selector = selector_text(budget.selector or {})
    pods = command(cluster.cli, "get", "pods", "-n", budget.namespace, "-o", "wide", "-l", selector)
    stuck = run.phase == POST and (cluster.age(budget.changed) or 0) > run.options["stuck_seconds"]
    status, remedy = FAIL if stuck else WARN, f"# Fix the pods that are not ready.\n{pods}"
    return Finding(
        AWAITS_PODS,
        status=status,
        subject=budget.subject,
        message=message,
        fix=remedy,
        details=details,
        patience=FOREVER,
        depends_on=unready,
    )


def _loosen(cluster: Cluster, budget: Budget, pods: int | None) -> str:
    """With `pods`, by a minimum of one less."""
    if _is_immutable(cluster):
        saved = f"{_on_budget(cluster, 'get', budget, '-o', 'yaml')} > {command(f'pdb-{budget.name}.yaml')}"
        return f"# Save the budget and remove it for the upgrade.\n{saved}\n{_on_budget(cluster, 'delete', budget)}"
    spec: Json = {"minAvailable": None, "maxUnavailable": 1}
    if pods is not None:
        spec = {"minAvailable": max(pods - 1, 0), "maxUnavailable": None}
    patch = _on_budget(cluster, "patch", budget, "--type=merge", "-p", json.dumps({"spec": spec}))
    return f"# Add a replica, or let one pod go at a time:\n{patch}"


def _is_immutable(cluster: Cluster) -> bool:
    """A budget's spec cannot be changed before Kubernetes 1.15."""
    try:
        return cluster.platform == OPENSHIFT3 or cluster.kubernetes_version.series < (1, 15)
    except NotCarried:
        return False


def overlaps(cluster: Cluster, guarded: list[tuple[Budget, Pod]]) -> list[Finding]:
    budgets_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for budget, pod in guarded:
        budgets_of[pod.namespace, pod.name].append(budget.name)
    groups: dict[tuple[str, tuple[str, ...]], dict[str, Pod]] = defaultdict(dict)
    for _budget, pod in guarded:
        if len(names := budgets_of[pod.namespace, pod.name]) > 1:
            groups[pod.namespace, tuple(sorted(names))][pod.name] = pod
    findings = []
    for (namespace, shared), by_name in groups.items():
        pods, names = list(by_name.values()), list(shared)
        message = f"The budgets {listed(names)} select the same pods, and whatever they allow, {_holding(pods)}."
        show = command(cluster.cli, "get", "pdb", "-n", namespace, *names, "-o", "yaml")
        remedy = f"# Delete all but one, or narrow their selectors so that each pod has one budget.\n{show}"
        subject, details = Ref("PodDisruptionBudget", namespace, names[0]), _details(pods, namespace)
        findings.append(
            Finding(
                OVERLAPPING,
                status=FAIL,
                subject=subject,
                message=message,
                fix=remedy,
                details=details | {"budgets": names},
                affects=_held_back(pods),
            )
        )
    return findings


def _held_back(pods: list[Pod]) -> set[Ref]:
    return {*(pod.ref for pod in pods), *Ref.nodes(pod.node for pod in pods)}


def _holding(pods: list[Pod]) -> str:
    if not pods:
        return "a drain cannot evict its pods"
    names, nodes = sorted(pod.name for pod in pods), sorted({pod.node for pod in pods})
    return f"a drain cannot evict {listed(names)} from {listed(nodes)}"


def _details(pods: list[Pod], namespace: str) -> Json:
    names, nodes = sorted(pod.name for pod in pods), sorted({pod.node for pod in pods})
    return {"namespace": namespace, "pods": names, "nodes": nodes, "count": len(pods)}


def _on_budget(cluster: Cluster, verb: str, budget: Budget, *words: str) -> str:
    return command(cluster.cli, verb, "pdb", "-n", budget.namespace, budget.name, *words)
