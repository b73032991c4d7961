"""PodDisruptionBudgets, and the pods whose eviction the API server refuses because of one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..._formats.selectors import LabelIndex
from ..api import DEPLOYMENTS, Cluster, Json, Kind, Pod, Ref, condition, dig, entries, name_of, namespace_of, number_in
from ..api import ref_of
from ..common.pods.workloads import pods_by

# These operators keep a budget at zero, and move the pod themselves once its node is cordoned.
_SELF_MOVING_GROUPS = ("kubevirt.io", "postgresql.cnpg.io")
# Longhorn's budgets have no owner. It deletes each once the volumes have left its cordoned node.
_SELF_MOVING_LABEL = "longhorn.io/component"


@dataclass(frozen=True)
class Budget:
    namespace: str
    name: str
    # Its minAvailable, where that is a number of pods. Otherwise it counts the replicas of their owners.
    minimum: int | None
    # Its minAvailable and maxUnavailable, of which one is None.
    limits: Json = field(hash=False)
    lets_unready_go: bool
    # None where it selects nothing.
    selector: Json | None
    allowed: int
    healthy: int
    wanted: int
    expected: int
    # Whether the status is for the present spec.
    observed: bool
    # The controller's message, where it cannot count the pods.
    sync_failure: str
    # When it last began or ceased to allow evictions.
    changed: str
    self_moving: bool

    @property
    def subject(self) -> Ref:
        return Ref("PodDisruptionBudget", self.namespace, self.name)

    @property
    def sets_no_limit(self) -> bool:
        return all(limit is None for limit in self.limits.values())

    @property
    def uncountable(self) -> bool:
        """A percentage or maxUnavailable needs an owner with a replica count."""
        return bool(self.sync_failure) or (self.expected == 0 and self.healthy > 0)

    def refuses(self, pod: Pod) -> bool:
        if not pod.ready and (self.lets_unready_go or self.healthy >= self.wanted > 0):
            return False
        return self.allowed <= 0 or not self.observed


def _parse_budget(item: Json) -> Budget:
    selector = dig(item, "spec.selector")
    empty = not (dig(selector, "matchLabels") or dig(selector, "matchExpressions"))
    selects_nothing = not isinstance(selector, dict) or (empty and item.get("apiVersion") == "policy/v1beta1")
    allowance = condition(item, "DisruptionAllowed")
    owners = [dig(owner, "apiVersion", "").partition("/")[0] for owner in entries(item, "metadata.ownerReferences")]
    return Budget(
        namespace=namespace_of(item),
        name=name_of(item),
        minimum=number_in(str(dig(item, "spec.minAvailable"))),
        limits={name: _limit(dig(item, f"spec.{name}")) for name in ("minAvailable", "maxUnavailable")},
        lets_unready_go=dig(item, "spec.unhealthyPodEvictionPolicy") == "AlwaysAllow",
        selector=None if selects_nothing else selector,
        allowed=_count(item, "status.disruptionsAllowed"),
        healthy=_count(item, "status.currentHealthy"),
        wanted=_count(item, "status.desiredHealthy"),
        expected=_count(item, "status.expectedPods"),
        observed=_count(item, "status.observedGeneration") >= _count(item, "metadata.generation"),
        sync_failure=dig(allowance, "message", "") if allowance.get("reason") == "SyncFailed" else "",
        changed=dig(allowance, "lastTransitionTime", ""),
        self_moving=any(group in _SELF_MOVING_GROUPS for group in owners)
        or _SELF_MOVING_LABEL in dig(selector, "matchLabels", {}),
    )


def _limit(value: object) -> object:
    """A number of pods, a percentage, or None."""
    return value if (number := number_in(str(value))) is None else number


def _count(item: Json, path: str) -> int:
    """A tool that saves objects may quote their numbers."""
    return number_in(str(dig(item, path))) or 0


BUDGETS = Kind(
    "PodDisruptionBudget", "poddisruptionbudgets", ("policy/v1", "policy/v1beta1"), True, _parse_budget, required=True
)


def is_evicted(pod: Pod) -> bool:
    """Whether a drain moves the pod."""
    stays = pod.mirror or pod.controller == "DaemonSet"
    return bool(pod.node) and not (stays or pod.finished or pod.deleted)


def is_guarded(pod: Pod) -> bool:
    """Whether the API server consults budgets before it evicts the pod."""
    return is_evicted(pod) and pod.phase != "Pending"


class PodIndex:
    """The pods of the namespaces that have budgets."""

    def __init__(self, cluster: Cluster, pods: Iterable[Pod], budgets: Iterable[Budget]) -> None:
        self._cluster = cluster
        namespaces = {budget.namespace for budget in budgets}
        self._pods = pods_by(lambda pod: pod.namespace, (pod for pod in pods if pod.namespace in namespaces))
        self._labels = {name: LabelIndex(pod.labels for pod in self._pods[name]) for name in namespaces}

    def selected_by(self, budget: Budget) -> list[Pod]:
        positions = [] if budget.selector is None else self._labels[budget.namespace].positions(budget.selector)
        return [self._pods[budget.namespace][position] for position in positions]

    def attainable(self, budget: Budget, selected: Iterable[Pod]) -> int:
        """How many healthy pods the budget will have at best. The controller expects some that never will be."""
        by_workload = pods_by(lambda pod: pod.workload, selected)
        if budget.minimum is None:
            # It expects all replicas of an owner, even where it selects only some.
            unselected = (self._living[owner] - sum(map(_lives, pods)) for owner, pods in by_workload.items())
            return budget.expected - sum(unselected)
        return budget.expected - sum(self._surplus(owner, pods) for owner, pods in by_workload.items())

    def _surplus(self, workload: Ref, pods: list[Pod]) -> int:
        """Pods that have ended, or that a rollout has added for a while."""
        if workload.kind == "StatefulSet":
            # Its pods come back under their own names.
            return 0
        if workload in self._replicas:
            return max(len(pods) - self._replicas[workload], 0)
        return len(pods) - sum(map(_lives, pods))

    @cached_property
    def _living(self) -> Counter[Ref]:
        return Counter(pod.workload for pods in self._pods.values() for pod in pods if _lives(pod))

    @cached_property
    def _replicas(self) -> dict[Ref, int]:
        deployments = self._cluster.optional(DEPLOYMENTS) or ()
        return {
            ref_of(DEPLOYMENTS.kind, item): count for item in deployments if (count := _count(item, "spec.replicas"))
        }


def _lives(pod: Pod) -> bool:
    return not (pod.finished or pod.deleted)
