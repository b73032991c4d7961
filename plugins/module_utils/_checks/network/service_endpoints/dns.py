"""A cluster without DNS. No grace period excuses that, before an upgrade or after it."""

from __future__ import annotations

from collections.abc import Sequence

from ...api import FAIL, FOREVER, Cluster, Code, Effect, Every, Finding, Part, Pod, Ref, Run, by_hand, command, counted
from ...api import shell
from ...common.explanation.explainer import Explainer
from ...common.pods.faults import RETRY_PATIENCE, needs_of

NO_DNS = Code(
    "no_dns",
    "No pod of the cluster's DNS is Ready.",
    effects=[Effect.NETWORK_DOWN],
    explained_by=[Every(Effect.NETWORK_DOWN), Effect.POD_DOWN, Every(Effect.NODE_DOWN)],
)
_HARM = "so pods cannot resolve names"


def no_dns(cluster: Cluster, run: Run, service: Ref, pods: Sequence[Pod], workloads: Sequence[str]) -> Finding:
    """`workloads` are the names of those that are meant to serve it."""
    explainer = Explainer(cluster, run)
    meant = [Ref(kind, service.namespace, name) for name in workloads for kind in ("Deployment", "DaemonSet")]
    if pods:
        message = f"The cluster's DNS has {counted(len(pods), 'pod')} and none is Ready, {_HARM}."
        explanation = explainer.pods(pods, grace=0)
    else:
        message = f"The cluster's DNS has no pod, {_HARM}."
        explanation = next(filter(None, map(explainer.workload, meant)), None)
    look = shell(command(cluster.cli, "get", "deployments,daemonsets,pods", "-n", service.namespace, "-o", "wide"))
    return Finding(
        NO_DNS,
        status=FAIL,
        subject=service,
        message=f"{message} {explanation.message}" if explanation else message,
        fix=explanation.fix if explanation else by_hand("Install the DNS add-on again, or scale it up.") + look,
        details=explanation.details if explanation else {},
        # After a reboot its pods are among the last to be Ready.
        patience=FOREVER if pods else RETRY_PATIENCE,
        affects={Ref.part(Part.CLUSTER_DNS), *meant},
        depends_on={*meant, *(pod.ref for pod in pods), *needs_of(pods), *(explanation.needs if explanation else ())},
    )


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
