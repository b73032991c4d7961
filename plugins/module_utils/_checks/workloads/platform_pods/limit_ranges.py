"""What a LimitRange will say to the platform's next pods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...._formats.quantities import parse_quantity
from ...api import FAIL, WARN, Cluster, Code, Effect, Finding, Fix, Json, Ref, dig, entries, excerpt, listed, risk
from ...common.pods.repairs import patch
from .admission import LIMIT_RANGES, OUTCOME, Rule, may_be_amended
from .next_pod import NAMESPACE, NextPod, retry_due

RANGE_REFUSES = Code(
    "range_refuses",
    "A LimitRange in kube-system does not allow what the platform's containers ask for, and so admits none of them.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Take that resource out of the LimitRange.",
)

_BOUNDS = ("min", "max", "default", "defaultRequest", "maxLimitRequestRatio")


def limit_ranges(cluster: Cluster, pods: Sequence[NextPod]) -> Iterator[Finding]:
    ranges = cluster.optional(LIMIT_RANGES) or ()
    for rule in ranges:
        breaches = [
            (pod.workload, resource, words)
            for pod in pods
            if not pod.has_passed(rule.edit)
            for container in pod.containers
            for limit in _for_containers(rule)
            for resource, words in _breaches(container, limit)
        ]
        if not breaches:
            continue
        refused = {workload for workload, _resource, _words in breaches}
        yield Finding(
            RANGE_REFUSES,
            # Of several ranges, any one may supply the defaults.
            status=WARN if may_be_amended(cluster) or len(ranges) > 1 else FAIL,
            subject=Ref(LIMIT_RANGES.kind, NAMESPACE, rule.name),
            message=f"It refuses the pods of {listed(sorted(map(str, refused)))}: {breaches[0][2]}. {OUTCOME}",
            fix=_lift(cluster, rule, {resource for _workload, resource, _words in breaches})
            + retry_due(cluster, pods, refused),
            affects=set(map(Ref.next_pods, refused)),
        )


def _for_containers(rule: Rule) -> list[Json]:
    return [limit for limit in entries(rule.spec, "limits") if limit.get("type") == "Container"]


def _breaches(container: Json, limit: Json) -> Iterator[tuple[str, str]]:
    """A container's limit stands in for its request, and the range's defaults for what is then still missing."""
    own_limits = dig(container, "resources.limits", {})
    limits = {**dig(limit, "default", {}), **own_limits}
    requests = {**dig(limit, "defaultRequest", {}), **own_limits, **dig(container, "resources.requests", {})}
    for small, large, words in (
        (limits, dig(limit, "max", {}), "a {} limit of {} is above its max of {}"),
        (dig(limit, "min", {}), requests, "its {} min of {} is above a request of {}"),
        (requests, limits, "a {} request of {} is above its default limit of {}"),
    ):
        for resource in sorted(small.keys() & large.keys()):
            amounts = str(small[resource]), str(large[resource])
            lower, upper = map(parse_quantity, amounts)
            if lower is not None and upper is not None and lower > upper:
                yield resource, excerpt(words.format(resource, *amounts), 200)


def _lift(cluster: Cluster, rule: Rule, resources: set[str]) -> Fix:
    """A merge patch replaces a list, so it repeats the limits that stay."""

    def without_them(limit: Json) -> Json:
        kept = {bound: dig(limit, bound, {}).items() for bound in _BOUNDS if bound in limit}
        return limit | {bound: {k: v for k, v in items if k not in resources} for bound, items in kept.items()}

    old = entries(rule.spec, "limits")
    new = [without_them(limit) if limit in _for_containers(rule) else limit for limit in old]
    there, back = ({"spec": {"limits": limits}} for limits in (new, old))
    change = patch(cluster.cli, Ref(LIMIT_RANGES.kind, NAMESPACE, rule.name), there, back)
    return (
        risk(f"The range then no longer limits the {listed(sorted(resources))} of {NAMESPACE}'s containers.") + change
    )
