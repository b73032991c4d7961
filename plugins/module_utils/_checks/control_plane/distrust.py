"""Aggregated APIs that count as Available, while the control plane dies because their certificate is not trusted.

The aggregator's probe does not verify the certificate, but every real request does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._formats.selectors import selector_text
from ..api import FAIL, POD_LOGS, PODS, SERVICES, SYSTEM_PODS, Cluster, Code, Effect, Finding, Json, Part, Pod, Ref
from ..api import by_hand, condition_is, dig, name_of, shell
from ..common.logs.quote import Quote, quote_line
from ..common.pods.backends import selector_of
from ..common.pods.components import component_of
from ..common.pods.repairs import delete
from ..common.signatures.signature import Program

NOT_ACCEPTED = Code(
    "not_accepted",
    "The controllers die because the certificate of an aggregated API is not accepted, though it counts as Available.",
    effects=[Effect.API_UNTRUSTED],
    severity=[FAIL],
    fix="Delete the pods behind the API, so that the controllers start and make new ones with the present certificate.",
)
DISTRUST_EVIDENCE = (PODS, SERVICES, POD_LOGS)
# Only what a program said shortly before it died.
_LAST_LINES = 50


def distrusted(cluster: Cluster, apis: list[Json]) -> Iterator[Finding]:
    served = [api for api in apis if dig(api, "spec.service.name") and condition_is(api, "Available")]
    pods = cluster.detail(SYSTEM_PODS) if served else []
    dying = (pod for pod in pods if component_of(pod) is Part.CONTROLLER_MANAGER and not pod.ready)
    last_words = [(pod, _last_words(cluster, pod)) for pod in dying]
    for api in served:
        version, _, group = name_of(api).partition(".")
        quotes = ((pod, _refusal(lines, f"{group}/{version}")) for pod, lines in last_words)
        if found := next(((pod, quote) for pod, quote in quotes if quote), None):
            yield _finding(cluster, api, *found)


def _last_words(cluster: Cluster, pod: Pod) -> list[str]:
    container = next((container for container in pod.containers if container.death), None)
    if container is None:
        return []
    text = cluster.log_tail(pod.namespace, pod.name, container.name, "running" in container.state)
    text = text or cluster.log_tail(pod.namespace, pod.name, container.name, True)
    return text.splitlines()[-_LAST_LINES:]


def _refusal(lines: list[str], api: str) -> Quote:
    """The aggregator gives the URL on the line after the error."""
    named = re.compile(rf"(?<![\w.-]){re.escape(api)}\b")
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if "x509: " in line and (named.search(line) or ("/apis/" in following and named.search(following))):
            return Quote(quote_line(line[line.index("x509: ") :], Program.CONTROLLERS).line, "Their log")
    return Quote()


def _finding(cluster: Cluster, api: Json, pod: Pod, quote: Quote) -> Finding:
    namespace, service = dig(api, "spec.service.namespace", ""), dig(api, "spec.service.name", "")
    message = (
        f"The certificate that {namespace}/{service} serves for {name_of(api)} is not accepted, so the controllers "
        f"die on {pod.node}. Its pods keep the certificate that they started with, and only the controllers would "
        "replace them: neither recovers by itself."
    )
    why = "Once its pods are gone the controllers start, and make new ones that serve the present certificate."
    if selector := selector_text(selector_of(cluster, namespace, service)):
        fix = shell(delete(cluster.cli, "pod", "-n", namespace, "-l", selector), purpose=why)
    else:
        fix = by_hand(f"Delete the pods behind the Service {namespace}/{service}. {why}")
    return Finding(
        NOT_ACCEPTED,
        status=FAIL,
        subject=Ref("APIService", name=name_of(api)),
        message=quote.added_to(message),
        fix=fix + by_hand("If the new pods fail too, renew their certificate or correct the APIService's caBundle."),
        details={"api_services": [name_of(api)], "namespace": namespace, **quote.details},
    )
