"""Aggregated APIs that the API server cannot reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..._formats.selectors import selector_text
from ..api import API_SERVICES, FAIL, FOREVER, SERVICES, Cluster, Code, Effect, Events, Every, Examined, Finding, Fix
from ..api import Json, Part, Ref, Run, as_choice, by_hand, cluster_check, command, condition, condition_is, dig
from ..api import excerpt, listed, name_of, sentence, shell, verify
from ..common.explanation.explainer import POD_EVIDENCE, Explainer
from ..common.pods.backends import behind, pods_among, selector_of
from ..common.pods.repairs import delete

# What does not clear by itself may still be in the middle of being installed or restarted.
SHORT_PATIENCE = 60


UNAVAILABLE = Code(
    "unavailable",
    "An aggregated API is not Available. That breaks discovery, which can stop controllers and the deletion of "
    "namespaces.",
    effects=[Effect.API_DOWN],
    explained_by=[Effect.API_UNTRUSTED, Every(Effect.POD_DOWN), Effect.PROXIED],
    severity=[FAIL],
    fix="Get the pods behind it ready. If its server was removed on purpose, delete the APIService.",
)
X509 = Code(
    "x509",
    "An aggregated API is not Available, because its certificate is not trusted.",
    effects=[Effect.API_DOWN],
    explained_by=[Effect.API_UNTRUSTED, Effect.ROLLOUT_UNFINISHED],
    severity=[FAIL],
    fix="Restart the pods behind it, so that they serve the present certificate. If that does not help, correct the "
    "caBundle.",
)


@cluster_check(
    codes=[UNAVAILABLE, X509],
    needs=[API_SERVICES],
    part_is_enough=[SERVICES, *POD_EVIDENCE],
)
def api_services(cluster: Cluster, run: Run) -> Events:
    """Every aggregated API is Available. One that is not breaks discovery, and the controllers that rely on it."""
    items = cluster.objects(API_SERVICES)
    yield Examined(len(items))
    by_backend: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for item in items:
        # The others are served by the API server itself.
        if name := dig(item, "spec.service.name", ""):
            by_backend[dig(item, "spec.service.namespace", ""), name].append(item)
    explainer = Explainer(cluster, run)
    for (namespace, name), apis in by_backend.items():
        if down := [api for api in apis if not condition_is(api, "Available")]:
            subject = Ref("APIService", name=name_of(apis[0])) if len(apis) == 1 else Ref("Service", namespace, name)
            finding = _finding(cluster, subject, namespace, name, down)
            yield finding if finding.code is X509 else _with_its_pods(cluster, explainer, namespace, finding)


def _with_its_pods(cluster: Cluster, explainer: Explainer, namespace: str, finding: Finding) -> Finding:
    pods = pods_among(cluster, namespace, finding.depends_on or ())
    explanation = None if any(pod.ready for pod in pods) else explainer.pods(pods, grace=0)
    if explanation is None:
        return finding
    message, details = f"{finding.message} {explanation.message}", {**finding.details, **explanation.details}
    return replace(finding, message=message, fix=explanation.fix, details=details)


def _finding(cluster: Cluster, subject: Ref, namespace: str, service: str, down: Sequence[Json]) -> Finding:
    states = [condition(api, "Available") for api in down]
    untrusted = [state for state in states if "x509" in dig(state, "message", "")]
    state = (untrusted or states)[0]
    names, reason = sorted(map(name_of, down)), dig(state, "reason", "")
    quote = ": ".join(filter(None, (reason, dig(state, "message", "")))) or "it has no status yet"
    message = (
        f"{listed(names)}, served by {namespace}/{service}, {'is' if len(names) == 1 else 'are'} not Available: "
        f"{sentence(excerpt(quote, 600))} Discovery fails meanwhile, which can stop controllers and namespace deletion."
    )
    details = {"api_services": names, "service": f"{namespace}/{service}", "reason": reason, "count": len(names)}
    apis = {Ref("APIService", name=name) for name in names}
    needs = {*apis, *behind(cluster, namespace, service)}
    patience: float = SHORT_PATIENCE
    if untrusted:
        wait = command(cluster.cli, "wait", "--for=condition=Available", "--timeout=5m", "apiservice", *names)
        fix = _restart(cluster, namespace, service) + verify(shell(wait))
    elif reason == "ServiceNotFound":
        remove = shell(delete(cluster.cli, "apiservice", *names))
        fix = by_hand("Install its server again.") + as_choice("Or, if that was removed on purpose:", remove)
    else:
        pods = command(
            cluster.cli, "get", "pods", "-n", namespace, *_selecting(cluster, namespace, service), "-o", "wide"
        )
        fix = by_hand("Get its pods ready. If they are, check the network from the control plane to them.") + shell(
            pods
        )
        patience = FOREVER
        if reason == "FailedDiscoveryCheck":
            needs.add(Ref.part(Part.API_SERVER))
    return Finding(
        X509 if untrusted else UNAVAILABLE,
        status=FAIL,
        subject=subject,
        message=message,
        fix=fix,
        details=details,
        patience=patience,
        affects=apis,
        depends_on=needs,
    )


def _restart(cluster: Cluster, namespace: str, service: str) -> Fix:
    why = "Its pods probably still serve an old certificate. If new ones fail too, correct the caBundle."
    if selecting := _selecting(cluster, namespace, service):
        return shell(delete(cluster.cli, "pod", "-n", namespace, *selecting), purpose=why)
    describe = command(cluster.cli, "describe", "service", "-n", namespace, service)
    return by_hand(f"{why} Delete the pods behind this Service:") + shell(describe)


def _selecting(cluster: Cluster, namespace: str, service: str) -> tuple[str, ...]:
    selector = selector_text(selector_of(cluster, namespace, service))
    return ("-l", selector) if selector else ()
