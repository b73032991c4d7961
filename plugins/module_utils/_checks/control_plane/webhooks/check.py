"""Webhooks that reject requests while their backend is down."""

from __future__ import annotations

from collections import defaultdict

from ...api import DAEMON_SETS, FAIL, FOREVER, INFRASTRUCTURES, OPENSHIFT4, PODS, PRE, WARN, Cluster, Code, Effect
from ...api import Events, Examined, Finding, Fix, Gap, Note, Ref, Run, as_choice, by_hand, cluster_check, command, dig
from ...api import listed, risk, shell, way_back
from ...common.openshift.topology import is_hosted
from ...common.pods.backends import BACKEND_KINDS, Backend, backend_of, behind, pods_among, ports_of
from ...common.pods.components import platform_of
from ...common.pods.repairs import fail_open, retry
from ...common.pods.workloads import lacking_pods
from .rules import CRDS, HOOK_KINDS, REACH_KINDS, Hook, owners_of, reached_resources
from .traps import ADMITS_ITSELF, BUNDLE_EXPIRED, admits_itself, expired_bundle, show

NO_SERVICE = Code(
    "no_service",
    "A webhook that fails closed names a Service that does not exist, so the requests that it covers are refused.",
    [Effect.WEBHOOK_DOWN],
    severity=[FAIL, WARN],
    fix="Install its backend again. Until then, or if it was uninstalled, set its failurePolicy to Ignore or delete "
    "its configuration.",
)
NO_PORT = Code(
    "no_port",
    "A webhook that fails closed names a port that its Service does not have.",
    [Effect.WEBHOOK_DOWN],
    severity=[FAIL, WARN],
    fix="Give the webhook a port that its Service has, or add the port to the Service.",
)
NO_READY_BACKEND = Code(
    "no_ready_backend",
    "The Service of a webhook that fails closed has no ready endpoint on its port, so the requests that it covers are "
    "refused.",
    effects=[Effect.WEBHOOK_DOWN],
    explained_by=[Effect.POD_DOWN],
    severity=[FAIL, WARN],
    fix="Get its pods ready. If it has none, set its failurePolicy to Ignore until they are back.",
)

# OVN-Kubernetes serves its webhooks from a DaemonSet, on each master's loopback address. By how their names begin.
_OVN_BACKENDS = {
    "network-node-identity.openshift.io": Ref("DaemonSet", "openshift-network-node-identity", "network-node-identity"),
    "ovn-kubernetes-admission-webhook-": Ref("DaemonSet", "ovn-kubernetes", "ovnkube-identity"),
}


@cluster_check(
    codes=[NO_SERVICE, NO_PORT, NO_READY_BACKEND, BUNDLE_EXPIRED, ADMITS_ITSELF],
    needs=HOOK_KINDS,
    part_is_enough=[*BACKEND_KINDS, *REACH_KINDS, INFRASTRUCTURES],
)
def webhooks(cluster: Cluster, run: Run) -> Events:
    """Every admission webhook that fails closed, and every conversion webhook, has a ready backend. One that no
    request reaches only warns."""
    hooks = [hook for kind in HOOK_KINDS for declared in cluster.optional(kind) or () for hook in declared]
    yield Examined(len(hooks))
    by_backend: dict[tuple[Backend, str, str], list[Hook]] = defaultdict(list)
    for hook in (hook for hook in hooks if hook.fails_closed):
        backend = backend_of(cluster, *hook.service, hook.port) if hook.service else Backend.EXTERNAL
        namespace, name = hook.service or ("", "")
        by_backend[backend, namespace, name].append(hook)
    external, unseen = [], []
    for (backend, namespace, name), users in by_backend.items():
        service = Ref("Service", namespace, name)
        if backend is Backend.EXTERNAL:
            external += users
        elif backend is Backend.NOT_CARRIED:
            unseen.append(f"{namespace}/{name}")
        elif backend is not Backend.READY:
            yield _dead(cluster, service, backend, users)
        else:
            yield from expired_bundle(cluster, service, users)
            yield from admits_itself(cluster, service, users) if run.phase == PRE and not run.diagnosing else ()
    for start, daemon_set in _OVN_BACKENDS.items():
        if ovns := [hook for hook in external if hook.owner.startswith(start)]:
            yield from _ovn(cluster, daemon_set, ovns)
    yield from _external(cluster, [hook for hook in external if not hook.owner.startswith(tuple(_OVN_BACKENDS))])
    if unseen:
        yield Gap(f"The source does not hold the endpoints of the webhook Service {listed(unseen)}.")


def _external(cluster: Cluster, hooks: list[Hook]) -> Events:
    providers = [hook for hook in hooks if hook.beside_api_server and _is_run_by_provider(cluster)]
    if providers:
        yield Note(f"The provider runs the backend of {listed(owners_of(providers))} beside the API server.")
    if others := [hook for hook in hooks if hook not in providers and reached_resources(cluster, hook)]:
        reason = f"The backend of {listed(owners_of(others))} is a URL or an external name, which is not probed."
        yield Gap(reason, "Check that the API server can reach it.")


def _is_run_by_provider(cluster: Cluster) -> bool:
    return cluster.installer.managed or (platform_of(cluster) == OPENSHIFT4 and is_hosted(cluster))


def _ovn(cluster: Cluster, subject: Ref, hooks: list[Hook]) -> Events:
    """One master without it is for the checks of pods to judge: that happens in every update."""
    found = cluster.optional(DAEMON_SETS.where(namespace=subject.namespace, name=subject.name))
    if not found:
        yield Note(f"The backend of OVN's own {listed(owners_of(hooks))} is not to be seen.")
    elif not dig(found[0], "status.numberReady", 0):
        pods = {pod.ref for pod in cluster.optional(PODS.where(namespace=subject.namespace)) or ()}
        yield Finding(
            NO_READY_BACKEND,
            status=FAIL,
            subject=subject,
            message=f"No pod of it is ready to serve {listed(owners_of(hooks))}, so new pods get no network.",
            fix=by_hand("Bring them back.") + show(cluster, "pods", subject.namespace),
            patience=FOREVER,
            depends_on={subject, *pods},
        )


def _dead(cluster: Cluster, service: Ref, backend: Backend, hooks: list[Hook]) -> Finding:
    namespace, name = service.namespace, service.name
    reached = {resource for hook in hooks for resource in reached_resources(cluster, hook)}
    resources = sorted({"all resources" if resource.startswith("*") else resource for resource in reached})
    ports = listed(str(port) for port in sorted({hook.port for hook in hooks}))
    needs = behind(cluster, namespace, name)
    fix = _without_backend(cluster, service, hooks, has_pods=bool(pods_among(cluster, namespace, needs)))
    if backend is Backend.NO_PORT:
        offered = sorted(ports_of(cluster, namespace, name))
        code, state = NO_PORT, f"has no port {ports}, only {listed(map(str, offered))}"
        fix = by_hand(
            f"Set the webhook's clientConfig.service.port to {offered[0]}, or give the Service the port {ports}."
        )
        fix += shell(command(cluster.cli, "describe", "service", "-n", namespace, name))
    elif backend is Backend.MISSING:
        code, state = NO_SERVICE, "does not exist"
    else:
        code, state = NO_READY_BACKEND, f"has no ready endpoint on port {ports}"
    effect = (
        f"The API server rejects matching requests for {listed(resources)}."
        if resources
        else "Nothing calls it yet: its rules, selectors and conditions take nothing that the cluster has."
    )
    message = f"The Service {namespace}/{name} {state}, and {listed(owners_of(hooks))} cannot do without it. {effect}"
    return Finding(
        code,
        status=FAIL if resources else WARN,
        subject=service,
        message=message,
        fix=fix,
        details={"webhooks": owners_of(hooks), "namespace": namespace, "count": len(hooks)},
        patience=FOREVER if code is NO_READY_BACKEND else 0,
        depends_on=needs,
    )


def _without_backend(cluster: Cluster, service: Ref, hooks: list[Hook], has_pods: bool) -> Fix:
    """A backend without a pod was uninstalled, or is kept out by its own webhook. Either way, that must give way."""
    names: dict[Ref, list[str]] = defaultdict(list)
    for hook in hooks:
        if hook.kind != CRDS.kind:
            names[Ref(hook.kind, name=hook.owner)].append(hook.name)
    opening = sum((fail_open(cluster.cli, owner, some) for owner, some in names.items()), Fix())
    bring_back = by_hand("Bring the backend back.") + show(cluster, "services,pods", service.namespace)
    if not opening:
        return bring_back + by_hand("Do not delete the CustomResourceDefinition: all of its objects would go with it.")
    opening += risk("Requests then pass without what the webhook checks or adds, until its backend is back.")
    reached = {resource for hook in hooks for resource in reached_resources(cluster, hook)}
    if has_pods or not reached or not cluster.covers(PODS, service.namespace):
        return bring_back + as_choice("If it was uninstalled, or you cannot wait:", opening)
    if not reached.isdisjoint(("pods", "*", "*/*")):
        opening += retry(cluster.cli, lacking_pods(cluster))
    afterwards = "Once the backend runs again, set failurePolicy back. If it was uninstalled, delete its configuration."
    return opening + way_back(by_hand(afterwards))
