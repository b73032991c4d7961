"""A cluster without DNS. No grace period excuses that, before an upgrade or after it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...api import FAIL, FOREVER, WARN, Advice, Cluster, Code, Effect, Every, Finding, Part, Pod, Ref, Run, by_hand
from ...api import command, counted, dig, shell
from ...common.explanation.explainer import Explainer
from ...common.pods.faults import RETRY_PATIENCE, is_being_replaced, needs_of
from ...common.settings.stored_config import KUBELET_CONFIG
from .services import Service

NO_DNS = Code(
    "no_dns",
    "No pod of the cluster's DNS is Ready, so pods cannot resolve names.",
    effects=[Effect.NETWORK_DOWN],
    explained_by=[Every(Effect.NETWORK_DOWN), Effect.POD_DOWN, Every(Effect.NODE_DOWN)],
    severity=[FAIL, WARN],
    fix="Mend what keeps its pods from being ready. If it has none, install the add-on again or scale it up.",
)
_HARM = "so pods cannot resolve names"


def no_dns(cluster: Cluster, run: Run, service: Ref, pods: Sequence[Pod], workloads: Sequence[str]) -> Finding:
    """`workloads` are the names of those that are meant to serve it."""
    explainer = Explainer(cluster, run)
    meant = [Ref(kind, service.namespace, name) for name in workloads for kind in ("Deployment", "DaemonSet")]
    is_passing = run.diagnosing and is_being_replaced(cluster, pods) and not explainer.pods(pods)
    if is_passing:
        message = f"The pods of the cluster's DNS have just been replaced and none is Ready yet, {_HARM} for now."
        explanation = explainer.pods(pods, grace=0)
    elif pods:
        message = f"The cluster's DNS has {counted(len(pods), 'pod')} and none is Ready, {_HARM}."
        explanation = explainer.pods(pods, grace=0)
    else:
        message = f"The cluster's DNS has no pod, {_HARM}."
        explanation = next(filter(None, map(explainer.workload, meant)), None)
    look = shell(command(cluster.cli, "get", "deployments,daemonsets,pods", "-n", service.namespace, "-o", "wide"))
    return Finding(
        NO_DNS,
        status=WARN if is_passing else FAIL,
        subject=service,
        message=f"{message} {explanation.message}" if explanation else message,
        fix=explanation.fix if explanation else by_hand("Install the DNS add-on again, or scale it up.") + look,
        details=explanation.details if explanation else {},
        # After a reboot its pods are among the last to be Ready.
        patience=FOREVER if pods else RETRY_PATIENCE,
        affects={Ref.part(Part.CLUSTER_DNS), *meant},
        depends_on={*meant, *(pod.ref for pod in pods), *needs_of(pods), *(explanation.needs if explanation else ())},
    )


def nameservers(services: Iterable[Service], served: Mapping[Ref, Mapping[str, int]]) -> list[Service]:
    """The Services that have a ready endpoint at 53/UDP."""
    return [
        service
        for service in services
        if any(str(port) == "53/UDP" and port.name in served.get(service.ref, {}) for port in service.ports)
    ]


def unless_another_serves(
    cluster: Cluster, finding: Finding, empty: Service, others: Sequence[Service], had_pods: bool
) -> Finding | Advice:
    """For a Service without pods. What counts is the address that the kubelets give their pods."""
    configs = cluster.detail(KUBELET_CONFIG) if others else []
    given = [address for config in configs for address in dig(config.document, "clusterDNS", [])]
    if used := next((other for other in others if other.address in given), None):
        return Advice(f"{empty.ref} has no pod, but the kubelets' clusterDNS is {used.ref}, which has.")
    if cluster.installer.may_serve_dns and not had_pods:
        message = f"It has no pod. Unless {cluster.installer.name} serves the cluster's DNS, pods cannot resolve names."
        return replace(finding, status=WARN, message=message, patience=0, affects=set())
    # A nameserver in another namespace is more likely an application.
    beside = next((other for other in others if other.ref.namespace == empty.ref.namespace), None)
    if not beside or empty.address in given:
        return finding
    message = f"It has no pod, while {beside.ref} serves DNS. Pods that are sent here cannot resolve names."
    fix = by_hand(f"Read /etc/resolv.conf in a pod. If it names {beside.address}, this Service is a leftover.")
    return replace(finding, status=WARN, message=message, fix=fix, patience=0, affects=set())


def dns_service_gone(cluster: Cluster, service: Ref) -> Finding:
    look = shell(command(cluster.cli, "get", "services", "-n", service.namespace))
    return Finding(
        NO_DNS,
        status=FAIL,
        subject=service,
        message=f"The Service of the cluster's DNS was there before the upgrade and is gone, {_HARM}.",
        fix=by_hand("Install the DNS add-on again, with the address that the kubelets have as clusterDNS.") + look,
        patience=RETRY_PATIENCE,
        affects={Ref.part(Part.CLUSTER_DNS)},
        depends_on=set(),
    )
