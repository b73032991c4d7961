"""Why a budget holds its pods, and what to do about it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...._formats.selectors import selector_text
from ...._model.editing import save_output
from ...api import FAIL, FOREVER, OPENSHIFT3, POST, WARN, Cluster, Code, Effect, Finding, Fix, Json, NotCarried, Part
from ...api import Pod, Ref, Run, Status, command, counted, duration, excerpt, listed, risk, shell, way_back
from ...common.pods.faults import pods_details
from ...common.pods.repairs import delete, patch
from ...common.pods.workloads import pods_by
from ..budgets import Budget

_blocks_drain = partial(Code, effects=[Effect.DRAIN_BLOCKED])
NEVER_ALLOWS = _blocks_drain(
    "never_allows",
    "The budget allows no eviction even when all of its pods are healthy, so a drain never ends.",
    severity=[FAIL, WARN],
    fix="Add a replica, or change the budget so that one pod may go at a time.",
)
AWAITS_PODS = _blocks_drain(
    "awaits_pods",
    "The budget allows no eviction until more of its pods are healthy, so a drain waits for them.",
    explained_by=[Effect.POD_DOWN],
    severity=[FAIL, WARN],
    fix="Get the budget's unready pods working.",
)
UNCOUNTABLE = _blocks_drain(
    "uncountable",
    "The controller cannot count the budget's pods, so it allows no eviction.",
    severity=[FAIL, WARN],
    fix="Give the budget a minAvailable that is a plain number, and lower than the number of its pods.",
)
BUDGET_NOT_OBSERVED = _blocks_drain(
    "not_observed",
    "The controller has not processed the budget, so it allows no eviction.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    severity=[WARN],
    fix="Get the controller manager running.",
)
OVERLAPPING = _blocks_drain(
    "overlapping",
    "Pods are under more than one budget. The API server refuses to evict such a pod, whatever the budgets allow.",
    severity=[FAIL, WARN],
    fix="Delete all but one of the budgets, or narrow their selectors.",
)


def blocking(
    cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod], attainable: int
) -> Finding:
    """`held` are the pods that it keeps a drain from evicting, and `attainable` is the most that can be healthy."""
    # A controller that fails to count the pods does not mark the budget as observed.
    if not budget.observed and not budget.sync_failure:
        return _not_observed(cluster, budget, held)
    if budget.uncountable:
        return _uncountable(cluster, run, budget, held, selected)
    if budget.wanted >= attainable:
        return _never_allows(cluster, budget, held, attainable)
    return _awaits_pods(cluster, run, budget, held, selected, attainable)


def _finding(
    code: Code, status: Status, budget: Budget, held: list[Pod], message: str, fix: Fix, **more: object
) -> Finding:
    details = {"namespace": budget.namespace, **pods_details(held), **more}
    if code != OVERLAPPING:
        details |= {"healthy": budget.healthy, "required": budget.wanted}
    affects = {*(pod.ref for pod in held), *Ref.nodes(pod.node for pod in held)}
    return Finding(
        code, status=status, subject=budget.subject, message=message, fix=fix, details=details, affects=affects
    )


def _not_observed(cluster: Cluster, budget: Budget, held: list[Pod]) -> Finding:
    message = f"The controller manager has not processed this budget, and until it does {_holding(held)}."
    fix = shell(_show(cluster, budget), purpose="If this lasts, the controller manager is down.")
    finding = _finding(BUDGET_NOT_OBSERVED, WARN, budget, held, message, fix)
    return replace(finding, patience=FOREVER, depends_on={Ref.part(Part.CONTROLLER_MANAGER)})


def _uncountable(cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod]) -> Finding:
    reason = excerpt(budget.sync_failure, 200) or "they have no owner with a replica count"
    reason = "it sets neither minAvailable nor maxUnavailable" if budget.sets_no_limit else reason
    message = f"The controller cannot count this budget's pods ({reason}), so {_holding(held)}."
    # One node's pods do not tell how many the budget has. A plain minimum works whatever owns them.
    running = (0 if run.node else sum(not pod.finished for pod in selected)) or budget.expected or budget.healthy
    return _finding(UNCOUNTABLE, FAIL, budget, held, message, _loosen(cluster, budget, running))


def _never_allows(cluster: Cluster, budget: Budget, held: list[Pod], attainable: int) -> Finding:
    message = f"It requires {budget.wanted} of {counted(attainable, 'pod')} to stay up, so {_holding(held)}. "
    if attainable < budget.expected:
        message += f"Its status expects {budget.expected}, but the others have ended, will go, or are not selected. "
    if budget.self_moving:
        message += "Its operator should let them go once their node is cordoned."
        advice = "Leave the budget to its operator. If a drain does hang, that operator's log says why."
        return _finding(NEVER_ALLOWS, WARN, budget, held, message, shell(_show(cluster, budget), purpose=advice))
    by_minimum = budget.minimum is not None or attainable < budget.expected
    fix = _loosen(cluster, budget, attainable if by_minimum else None)
    return _finding(NEVER_ALLOWS, FAIL, budget, held, message + "Waiting will not help.", fix)


def overdue(cluster: Cluster, budget: Budget, finding: Finding, held: list[Pod], seconds: float) -> Finding:
    """For a budget that is left to its operator, which has kept it through a drain of that length."""
    message = (
        f"Its operator has not let go, so {_holding(held)}. That node was cordoned {duration(seconds)} ago, "
        "and has nothing else left to evict."
    )
    advice = (
        "Its operator's log says what it waits for, such as a volume's last replica or a machine that cannot migrate. "
        "Mend that: the operator would put a deleted budget back."
    )
    pods = command(cluster.cli, "get", "pods", "-n", budget.namespace, "-o", "wide")
    fix = shell(_show(cluster, budget), pods, purpose=advice)
    return replace(finding, status=FAIL, message=message, fix=fix, patience=FOREVER)


def _awaits_pods(
    cluster: Cluster, run: Run, budget: Budget, held: list[Pod], selected: list[Pod], attainable: int
) -> Finding:
    message = (
        f"Only {budget.healthy} of its {counted(attainable, 'pod')} are healthy and it requires {budget.wanted}, "
        f"so until more recover {_holding(held)}."
    )
    unready = {pod.ref for pod in selected if not pod.ready and not pod.finished}
    selector = selector_text(budget.selector or {})
    pods = command(cluster.cli, "get", "pods", "-n", budget.namespace, "-o", "wide", "-l", selector)
    stuck = run.phase == POST and (cluster.age(budget.changed) or 0) > run.options["stuck_seconds"]
    fix, names = shell(pods, purpose="Fix the pods that are not ready."), sorted(ref.name for ref in unready)
    finding = _finding(AWAITS_PODS, FAIL if stuck else WARN, budget, held, message, fix, unready_pods=names)
    return replace(finding, patience=FOREVER, depends_on=unready)


def _loosen(cluster: Cluster, budget: Budget, pods: int | None) -> Fix:
    """With `pods`, by a minimum of one less."""
    if _is_immutable(cluster):
        save, file = save_output(_show(cluster, budget), f"pdb.{budget.namespace}.{budget.name}")
        remove = f"{save} && {delete(cluster.cli, 'pdb', '-n', budget.namespace, budget.name)}"
        fix = risk("Without the budget, a drain may take all of its pods at once.")
        back = shell(f'{cluster.cli} create -f "{file}"')
        return fix + shell(remove, purpose="Save the budget and remove it for the upgrade.") + way_back(back)
    spec: Json = {"minAvailable": None, "maxUnavailable": 1}
    if pods is not None:
        spec = {"minAvailable": max(pods - 1, 0), "maxUnavailable": None}
    fix = risk("Its owner may need every pod, as for a quorum. If so, add a replica instead.")
    return fix + patch(
        cluster.cli, budget.subject, {"spec": spec}, {"spec": budget.limits}, "Let one pod go at a time."
    )


def _is_immutable(cluster: Cluster) -> bool:
    """A budget's spec cannot be changed before Kubernetes 1.15."""
    try:
        return cluster.platform == OPENSHIFT3 or cluster.kubernetes_version.series < (1, 15)
    except NotCarried:
        return False


def overlaps(cluster: Cluster, guarded: list[tuple[Budget, Pod]]) -> Iterator[Finding]:
    budgets_of: dict[Ref, list[Budget]] = defaultdict(list)
    for budget, pod in sorted(guarded, key=lambda pair: pair[0].name):
        budgets_of[pod.ref].append(budget)
    shared = {pod.ref: pod for _budget, pod in guarded if len(budgets_of[pod.ref]) > 1}
    for pods in pods_by(lambda pod: tuple(one.subject for one in budgets_of[pod.ref]), shared.values()).values():
        budgets = budgets_of[pods[0].ref]
        names = [budget.name for budget in budgets]
        message = f"The budgets {listed(names)} select the same pods, and whatever they allow, {_holding(pods)}."
        advice = "Delete all but one, or narrow their selectors so that each pod has one budget."
        fix = shell(_show(cluster, *budgets), purpose=advice)
        yield _finding(OVERLAPPING, FAIL, budgets[0], pods, message, fix, budgets=names)


def _holding(pods: list[Pod]) -> str:
    if not pods:
        return "a drain cannot evict its pods"
    names, nodes = sorted(pod.name for pod in pods), sorted({pod.node for pod in pods})
    return f"a drain cannot evict {listed(names)} from {listed(nodes)}"


def _show(cluster: Cluster, *budgets: Budget) -> str:
    return command(cluster.cli, "get", "pdb", "-n", budgets[0].namespace, *(one.name for one in budgets), "-o", "yaml")
