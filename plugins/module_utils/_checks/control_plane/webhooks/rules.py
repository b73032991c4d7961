"""Admission and conversion webhooks, and whether any request reaches one."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...._formats.cel import is_always_false
from ...._formats.selectors import selects
from ...api import API_SERVICES, NAMESPACES, PODS, Cluster, Json, Kind, dig, entries, labels_of, name_of, namespace_of
from ...common.pods.workloads import WORKLOAD_KINDS

# The API server's own machine, or a Service of the cluster that hosts it.
_NEARBY_URL = re.compile(r"https://(localhost|127(\.\d+){3}|\[::1\]|[\w.-]+\.svc(\.cluster\.local\.?)?)(:\d+)?(/|$)")
# A namespace selector holds for these. It is ignored for an object that is in no namespace.
_NAMESPACED = (
    "configmaps cronjobs daemonsets deployments endpoints endpointslices horizontalpodautoscalers ingresses jobs "
    "leases limitranges namespaces networkpolicies persistentvolumeclaims poddisruptionbudgets pods replicasets "
    "replicationcontrollers resourcequotas rolebindings roles secrets serviceaccounts services statefulsets"
)
# Requests whose object is the pod itself, and so has its labels.
_POD_REQUESTS = ("pods", "pods/status", "pods/ephemeralcontainers", "pods/resize")


@dataclass(frozen=True)
class Rule:
    """One resource that a webhook takes part in."""

    resource: str
    groups: tuple[str, ...] = ()
    # Namespaced, Cluster or *.
    scope: str = "*"
    on_create: bool = True


@dataclass(frozen=True)
class Hook:
    kind: str
    # The configuration or CustomResourceDefinition that declares it.
    owner: str
    fails_closed: bool
    # Namespace and name. None for a URL, which is not kept: it may hold a token.
    service: tuple[str, str] | None
    port: int
    beside_api_server: bool
    rules: tuple[Rule, ...]
    ca_bundle: str
    # Empty for a conversion webhook.
    name: str = ""
    has_conditions: bool = False
    namespace_selector: Json = field(default_factory=dict)
    object_selector: Json = field(default_factory=dict)


def _hook(kind: str, item: Json, client: Json, rules: tuple[Rule, ...], fails_closed: bool, **narrowing: Any) -> Hook:
    service = dig(client, "service.namespace", ""), dig(client, "service.name", "")
    port, nearby = dig(client, "service.port", 443), bool(_NEARBY_URL.match(dig(client, "url", "")))
    # One operator's CRDs all have the same.
    bundle, backend = sys.intern(dig(client, "caBundle", "")), service if all(service) else None
    return Hook(kind, name_of(item), fails_closed, backend, port, nearby, rules, bundle, **narrowing)


def _rules(hook: Json) -> tuple[Rule, ...]:
    if any(is_always_false(dig(condition, "expression", "")) for condition in entries(hook, "matchConditions")):
        return ()
    return tuple(
        Rule(str(resource), tuple(map(str, dig(rule, "apiGroups", []))), dig(rule, "scope", "*"), _is_on_create(rule))
        for rule in entries(hook, "rules")
        for resource in dig(rule, "resources", [])
    )


def _is_on_create(rule: Json) -> bool:
    return any(operation in ("CREATE", "*") for operation in dig(rule, "operations", []))


def _admission_kind(kind: str) -> Kind[list[Hook]]:
    def parse(item: Json) -> list[Hook]:
        default = "Ignore" if dig(item, "apiVersion", "").endswith("/v1beta1") else "Fail"
        return [
            _hook(
                kind,
                item,
                dig(hook, "clientConfig", {}),
                _rules(hook),
                dig(hook, "failurePolicy", default) == "Fail",
                name=dig(hook, "name", ""),
                has_conditions=bool(entries(hook, "matchConditions")),
                namespace_selector=dig(hook, "namespaceSelector", {}),
                object_selector=dig(hook, "objectSelector", {}),
            )
            for hook in entries(item, "webhooks")
        ]

    versions = ("admissionregistration.k8s.io/v1", "admissionregistration.k8s.io/v1beta1")
    return Kind(kind, f"{kind.lower()}s", versions, False, parse, required=True)


def _parse_conversion(item: Json) -> list[Hook]:
    conversion = dig(item, "spec.conversion", {})
    if conversion.get("strategy") != "Webhook":
        return []
    client = dig(conversion, "webhook.clientConfig", {}) or dig(conversion, "webhookClientConfig", {})
    versions = {dig(v, "name", "") for v in entries(item, "spec.versions") if v.get("served") or v.get("storage")}
    versions.update(map(str, dig(item, "status.storedVersions", [])))
    # With one version there is nothing to convert.
    return [_hook(CRDS.kind, item, client, () if len(versions) == 1 else (Rule(name_of(item)),), True)]


CRDS: Kind[list[Hook]] = Kind(
    "CustomResourceDefinition",
    "customresourcedefinitions",
    ("apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"),
    False,
    _parse_conversion,
    required=True,
)
HOOK_KINDS = (_admission_kind("ValidatingWebhookConfiguration"), _admission_kind("MutatingWebhookConfiguration"), CRDS)
REACH_KINDS = (API_SERVICES, NAMESPACES, PODS, *WORKLOAD_KINDS)


def owners_of(hooks: Iterable[Hook]) -> list[str]:
    return sorted({f"{hook.kind}/{hook.owner}" for hook in hooks})


def reached_resources(cluster: Cluster, hook: Hook) -> set[str]:
    """The resources whose requests the hook gets, as the cluster is now. What cannot be told counts as a match."""
    return {rule.resource for rule in hook.rules if _is_served(cluster, rule) and _is_selected(cluster, hook, rule)}


def _is_served(cluster: Cluster, rule: Rule) -> bool:
    """An operator that was uninstalled takes its API group along, and may leave its webhook."""
    if not rule.groups or any("." not in group for group in rule.groups):
        return True
    served = {dig(api, "spec.group", "") for api in cluster.optional(API_SERVICES) or ()}
    # Every server has the group apps, so a list without it is not whole.
    return "apps" not in served or not cluster.covers(API_SERVICES, "") or not served.isdisjoint(rule.groups)


def _is_selected(cluster: Cluster, hook: Hook, rule: Rule) -> bool:
    built_in = rule.resource.partition("/")[0] in _NAMESPACED.split()
    namespaces = _selected_namespaces(cluster, hook) if built_in or rule.scope == "Namespaced" else None
    if namespaces == set():
        return False
    if rule.resource not in _POD_REQUESTS or selects(hook.object_selector, {}):
        return True
    pods = cluster.optional(PODS)
    if pods is None or not cluster.covers(PODS, ""):
        return True
    wanted = [*((pod.namespace, pod.labels) for pod in pods), *_template_labels(cluster)]
    candidates = (labels for namespace, labels in wanted if namespaces is None or namespace in namespaces)
    return any(selects(hook.object_selector, labels) for labels in candidates)


def _template_labels(cluster: Cluster) -> Iterator[tuple[str, Mapping[str, str]]]:
    """A pod that the dead webhook keeps out is seen only in its workload."""
    for kind in WORKLOAD_KINDS:
        for item in cluster.optional(kind) or ():
            if dig(item, "spec.replicas") != 0:
                yield namespace_of(item), labels_of(dig(item, "spec.template", {}))


def _selected_namespaces(cluster: Cluster, hook: Hook) -> set[str] | None:
    """None for all of them, and where they are not all to be seen."""
    if not any(hook.namespace_selector.values()):
        return None
    namespaces = cluster.optional(NAMESPACES)
    if not namespaces or not cluster.covers(NAMESPACES, ""):
        return None
    return {name_of(item) for item in namespaces if selects(hook.namespace_selector, labels_of(item))}
