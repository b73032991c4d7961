"""Webhooks whose backend is up, and that refuse requests all the same, or will after a drain."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ...._formats.certificates import BadCertificate
from ...._formats.selectors import selects
from ...api import FAIL, NAMESPACES, WARN, Cluster, Code, Effect, Finding, Fix, Pod, Ref, by_hand, command, format_time
from ...api import labels_of, listed, shell
from ...common.pods.backends import behind, pods_among
from ..tls_secrets import decode_bundle
from .rules import Hook, owners_of, reached_resources

BUNDLE_EXPIRED = Code(
    "bundle_expired",
    "Every authority in the caBundle of a webhook that fails closed has expired.",
    [Effect.WEBHOOK_DOWN],
    severity=[FAIL, WARN],
    fix="Have whatever installed the webhook issue a new authority and a new serving certificate.",
)
ADMITS_ITSELF = Code(
    "admits_itself",
    "A webhook must admit its own pods, and one drain evicts them all. They then cannot come back.",
    severity=[WARN],
    fix="Leave its own namespace out with a namespaceSelector, or run a second replica on another node.",
)


def expired_bundle(cluster: Cluster, service: Ref, hooks: Sequence[Hook]) -> Iterator[Finding]:
    for bundle in dict.fromkeys(hook.ca_bundle for hook in hooks):
        ends = []
        with contextlib.suppress(BadCertificate):
            ends = [authority.not_after for authority in decode_bundle(bundle)]
        if ends and max(ends) < cluster.now:
            users = [hook for hook in hooks if hook.ca_bundle == bundle]
            yield Finding(
                BUNDLE_EXPIRED,
                status=FAIL if any(reached_resources(cluster, hook) for hook in users) else WARN,
                subject=service,
                message=f"The caBundle of {listed(owners_of(users))} expired at {format_time(max(ends))}. "
                "The API server cannot trust this Service, and rejects the requests that go to it.",
                fix=by_hand("Have whatever installed the webhook issue a new authority and serving certificate."),
                details={"webhooks": owners_of(users)},
            )
            return


def admits_itself(cluster: Cluster, service: Ref, hooks: Sequence[Hook]) -> Iterator[Finding]:
    refs = behind(cluster, service.namespace, service.name)
    pods = [pod for pod in pods_among(cluster, service.namespace, refs) if pod.ready]
    # A drain leaves a DaemonSet's pod where it is.
    if len({pod.node for pod in pods}) != 1 or any(pod.controller == "DaemonSet" or pod.mirror for pod in pods):
        return
    if guards := [hook for hook in hooks if _is_asked_about(cluster, hook, pods[0])]:
        advice = f"Leave {service.namespace} out with a namespaceSelector, or run a second replica on another node."
        yield Finding(
            ADMITS_ITSELF,
            status=WARN,
            subject=service,
            message=f"{listed(owners_of(guards))} must admit each new pod of its own backend, which runs only on "
            f"{pods[0].node}. After a drain the backend cannot come back, nor can any pod that the webhook covers.",
            fix=by_hand(advice) + show(cluster, "pods", service.namespace),
            details={"webhooks": owners_of(guards), "nodes": [pods[0].node]},
        )


def show(cluster: Cluster, kinds: str, namespace: str) -> Fix:
    return shell(command(cluster.cli, "get", kinds, "-n", namespace, "-o", "wide"))


def _is_asked_about(cluster: Cluster, hook: Hook, pod: Pod) -> bool:
    """What cannot be told counts as no, since nothing is broken yet."""
    takes_pods = any(
        rule.resource in ("pods", "*", "*/*")
        and rule.on_create
        and rule.scope != "Cluster"
        and {"", "*"} & {*rule.groups}
        for rule in hook.rules
    )
    if not takes_pods or hook.has_conditions or not selects(hook.object_selector, pod.labels):
        return False
    namespaces = cluster.detail(NAMESPACES.where(name=pod.namespace)) if any(hook.namespace_selector.values()) else [{}]
    return any(selects(hook.namespace_selector, labels_of(namespace)) for namespace in namespaces)
