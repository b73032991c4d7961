"""What quotas and ValidatingAdmissionPolicies will say to the platform's next pods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...._formats.cel import evaluate
from ...._formats.selectors import selects
from ...._releases.api_removals import versions_of
from ...api import FAIL, NAMESPACES, WARN, Cluster, Code, Effect, Events, Finding, Fix, Json, Kind, Note, Ref, dig
from ...api import entries, excerpt, labels_of, listed, name_of, risk
from ...common.pods.repairs import patch
from ...common.settings.edits import Edit, last_edit
from .next_pod import NAMESPACE, NextPod, retry_due

QUOTA_REFUSES = Code(
    "quota_refuses",
    "A quota in kube-system counts a resource that the platform's pods do not ask for, and so admits none of them.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Take that resource out of the quota, or give kube-system a LimitRange with defaults.",
)
POLICY_REFUSES = Code(
    "policy_refuses",
    "A ValidatingAdmissionPolicy refuses the platform's pods, so those that go are not replaced.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Leave kube-system out, with a namespaceSelector in the policy's binding.",
)
OUTCOME = "The running pods stay, but those that the upgrade or a drain takes away will not come back."

_GROUP = "admissionregistration.k8s.io"
# What a quota may count, with where every container must then state it.
_COUNTED = {
    **{f"{side}.{name}": (side, name) for side in ("requests", "limits") for name in ("cpu", "memory")},
    **{name: ("requests", name) for name in ("cpu", "memory")},
}


@dataclass(frozen=True)
class Rule:
    name: str
    spec: Json
    edit: Edit | None


def _parse_rule(item: Json) -> Rule:
    return Rule(name_of(item), dig(item, "spec", {}), last_edit(item, "spec"))


def _mutates_pods(item: Json) -> bool:
    return any(_takes_new_pods(rule) for hook in entries(item, "webhooks") for rule in entries(hook, "rules"))


_QUOTAS = Kind("ResourceQuota", "resourcequotas", ("v1",), True, _parse_rule, namespace=NAMESPACE)
LIMIT_RANGES = Kind("LimitRange", "limitranges", ("v1",), True, _parse_rule, namespace=NAMESPACE)
_VERSIONS = versions_of("ValidatingAdmissionPolicy")
_POLICIES = Kind("ValidatingAdmissionPolicy", "validatingadmissionpolicies", _VERSIONS, False, _parse_rule)
_BINDINGS = Kind("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", _VERSIONS, False, _parse_rule)
_MUTATORS = Kind(
    "MutatingWebhookConfiguration",
    "mutatingwebhookconfigurations",
    (f"{_GROUP}/v1", f"{_GROUP}/v1beta1"),
    False,
    _mutates_pods,
)
ADMISSION_KINDS = (_QUOTAS, LIMIT_RANGES, _POLICIES, _BINDINGS, _MUTATORS, NAMESPACES)


def quotas(cluster: Cluster, pods: Sequence[NextPod]) -> Iterator[Finding]:
    for quota in cluster.optional(_QUOTAS) or ():
        counted = {_COUNTED[name] for name in dig(quota.spec, "hard", {}) if name in _COUNTED} - _defaults(cluster)
        lacking = {
            pod.workload: names
            for pod in pods
            if _in_scope(quota, pod) and not pod.has_passed(quota.edit) and (names := _lacks(pod, counted))
        }
        if lacking:
            names = sorted(name for some in lacking.values() for name in some)
            yield Finding(
                QUOTA_REFUSES,
                status=WARN if may_be_amended(cluster) else FAIL,
                subject=Ref(_QUOTAS.kind, NAMESPACE, quota.name),
                message=f"It admits only pods that state {listed(names, 4)}, and those of {listed(map(str, lacking))} "
                f"do not. {OUTCOME}",
                fix=_stop_counting(cluster, quota, names) + retry_due(cluster, pods, lacking),
                affects=set(map(Ref.next_pods, lacking)),
            )


def _stop_counting(cluster: Cluster, quota: Rule, lacking: Sequence[str]) -> Fix:
    """A LimitRange would do too, but a guessed limit can get the platform's pods killed."""
    hard = dig(quota.spec, "hard", {})
    old = {key: hard[key] for key in _COUNTED if key in hard and ".".join(_COUNTED[key]) in lacking}
    there, back = ({"spec": {"hard": amounts}} for amounts in (dict.fromkeys(old), old))
    change = patch(cluster.cli, Ref(_QUOTAS.kind, NAMESPACE, quota.name), there, back)
    return risk(f"The quota then no longer limits {listed(old, 4)} in {NAMESPACE}.") + change


def _defaults(cluster: Cluster) -> set[tuple[str, str]]:
    limits = (limit for one in cluster.optional(LIMIT_RANGES) or () for limit in entries(one.spec, "limits"))
    fields = (("limits", "default"), ("requests", "default"), ("requests", "defaultRequest"))
    return {(side, name) for limit in limits for side, field in fields for name in dig(limit, field, {})}


def _lacks(pod: NextPod, counted: set[tuple[str, str]]) -> list[str]:
    """A limit stands in for a request, and what a pod states as a whole for its containers'."""
    if dig(pod.manifest, "spec.resources"):
        return []
    return [
        f"{side}.{name}"
        for side, name in counted
        for one in pod.containers
        if dig(one, f"resources.{side}.{name}") is None and dig(one, f"resources.limits.{name}") is None
    ]


def _in_scope(quota: Rule, pod: NextPod) -> bool:
    has_resources = any(dig(one, "resources.requests") or dig(one, "resources.limits") for one in pod.containers)
    scopes = {"NotTerminating": "", "NotBestEffort" if has_resources else "BestEffort": ""}
    if priority := dig(pod.manifest, "spec.priorityClassName"):
        scopes["PriorityClass"] = priority
    terms = [{**term, "key": term.get("scopeName")} for term in entries(quota.spec, "scopeSelector.matchExpressions")]
    terms += [{"key": name, "operator": "Exists"} for name in dig(quota.spec, "scopes", [])]
    return selects({"matchExpressions": terms}, scopes)


def may_be_amended(cluster: Cluster) -> bool:
    """Whether a webhook may give a pod what its template lacks."""
    mutators = cluster.optional(_MUTATORS)
    return mutators is None or any(mutators) or bool(cluster.refusals)


def policies(cluster: Cluster, pods: Sequence[NextPod]) -> Events:
    denying = [one for one in cluster.optional(_BINDINGS) or () if "Deny" in dig(one.spec, "validationActions", [])]
    if not denying:
        return
    namespace = next((one for one in cluster.optional(NAMESPACES) or () if name_of(one) == NAMESPACE), None)
    for policy in cluster.optional(_POLICIES) or ():
        bindings = [one for one in denying if one.spec.get("policyName") == policy.name]
        answers = [
            (pod.workload, binding, _answer(policy, pod, namespace))
            for pod in pods
            for binding in bindings
            if _matches(dig(policy.spec, "matchConstraints", {}), pod, namespace)
            and _matches(dig(binding.spec, "matchResources", {}), pod, namespace)
            and not pod.has_passed(policy.edit, binding.edit)
        ]
        if refused := {workload: words for workload, _, words in answers if words}:
            is_certain = namespace and not _defaults(cluster) and not may_be_amended(cluster)
            refusing = {binding.name: binding for _, binding, words in answers if words}
            fix = risk(f"The policy {policy.name} then judges nothing in {NAMESPACE}.")
            fix = sum((_spare_platform(cluster, binding) for binding in refusing.values()), fix)
            yield Finding(
                POLICY_REFUSES,
                status=FAIL if is_certain else WARN,
                subject=Ref(_POLICIES.kind, name=policy.name),
                message=f'It refuses the pods of {listed(map(str, refused))}: "{min(refused.values())}" {OUTCOME}',
                fix=fix + retry_due(cluster, pods, refused),
                affects=set(map(Ref.next_pods, refused)),
            )
        elif any(words is None for _, _, words in answers):
            yield Note(f"Only the option dry_run can tell whether the policy {policy.name} admits the platform's pods.")


def _spare_platform(cluster: Cluster, binding: Rule) -> Fix:
    """A merge patch replaces a list, so it repeats the expressions that the binding has."""
    old = entries(binding.spec, "matchResources.namespaceSelector.matchExpressions")
    others = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [NAMESPACE]}
    there, back = (
        {"spec": {"matchResources": {"namespaceSelector": {"matchExpressions": expressions}}}}
        for expressions in ([*old, others], old or None)
    )
    return patch(cluster.cli, Ref(_BINDINGS.kind, name=binding.name), there, back)


def _takes_new_pods(rule: Json) -> bool:
    wanted = {"apiGroups": {"", "*"}, "operations": {"CREATE", "*"}, "resources": {"pods", "*", "*/*"}}
    is_named = rule.get("resourceNames") or rule.get("scope") == "Cluster"
    return not is_named and all(
        any(one in names for one in map(str, dig(rule, key, []))) for key, names in wanted.items()
    )


def _matches(match: Json, pod: NextPod, namespace: Json | None) -> bool:
    rules, labels = entries(match, "resourceRules"), labels_of(namespace or {})
    return (
        (not rules or any(map(_takes_new_pods, rules)))
        and not any(map(_takes_new_pods, entries(match, "excludeResourceRules")))
        and selects(dig(match, "namespaceSelector", {}), {"kubernetes.io/metadata.name": NAMESPACE, **labels})
        and selects(dig(match, "objectSelector", {}), labels_of(pod.manifest))
    )


def _answer(policy: Rule, pod: NextPod, namespace: Json | None) -> str | None:
    """The refusal, nothing if the pod is admitted, or None if that cannot be worked out."""
    # Without its parameters, a binding may be set to admit everything.
    if policy.spec.get("paramKind"):
        return None
    request = {"operation": "CREATE", "namespace": NAMESPACE, "userInfo": {"username": pod.creator}}
    variables: Json = {}
    names = {"object": pod.manifest, "request": request, "namespaceObject": namespace, "variables": variables}

    def value(entry: Json) -> object:
        return evaluate(dig(entry, "expression", ""), names)

    for variable in entries(policy.spec, "variables"):
        variables[dig(variable, "name", "")] = value(variable)
    conditions = [value(one) for one in entries(policy.spec, "matchConditions")]
    if False in conditions or None in conditions:
        return "" if False in conditions else None
    results = [(value(one), one) for one in entries(policy.spec, "validations")]
    for result, validation in results:
        if result is False:
            return excerpt(dig(validation, "message", "") or dig(validation, "expression", ""), 200)
    return "" if all(result is True for result, _ in results) else None
