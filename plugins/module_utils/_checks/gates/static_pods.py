"""The control plane's static pods, master by master. A gate asks for a few nodes' pods, and never for all."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..api import FAIL, FOREVER, NODES, PODS, WARN, Area, Cluster, Code, Effect, Finding, Part, Pod, Ref, by_hand
from ..api import name_of
from ..common.explanation.explainer import Explainer
from ..common.pods.components import component_of
from ..common.pods.on_nodes import pods_on

STATIC_POD_DOWN = Code(
    "static_pod_down",
    "A static pod of the control plane is not Ready, or is gone.",
    severity=[FAIL, WARN],
    fix="Mend what the pod's log complains of, or put its manifest back on the node.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.NODE_DOWN],
    area=Area.CONTROL_PLANE,
)
MASTERS = tuple(
    NODES.where(label_selector=f"node-role.kubernetes.io/{role}").beyond_node() for role in ("control-plane", "master")
)


def static_pods(pods: Sequence[Pod]) -> dict[Part, Pod]:
    return {part: pod for pod in pods if not pod.finished and (part := component_of(pod))}


def by_master(cluster: Cluster) -> dict[str, dict[Part, Pod]]:
    """A node that RKE2 keeps for etcd alone has the old role label, and none of the other programs."""
    names = next(filter(None, ([name_of(node) for node in cluster.objects(kind)] for kind in MASTERS)), [])
    return {name: static_pods(pods_on(cluster, name, PODS)) for name in names}


def usual_parts(masters: Collection[dict[Part, Pod]]) -> set[Part]:
    """What every master must run. Members of etcd may be fewer, and are for etcd_health to count."""
    return {part for pods in masters for part in pods} - {Part.ETCD}


def down(
    cluster: Cluster, explainer: Explainer, node: str, pods: dict[Part, Pod], expected: Collection[Part]
) -> Iterator[Finding]:
    """There is no grace: a gate waits instead."""
    for part in (part for part in Part if part in pods or part in expected):
        pod = pods.get(part)
        if pod and pod.ready:
            continue
        message = f"The {part.value} on {node} {'is not Ready' if pod else 'has no pod'}."
        fix = by_hand(f"On {node}, look for its manifest in {cluster.installer.manifests}.")
        fix += cluster.installer.on(control_plane=True).read_kubelet_log(node)
        details: dict[str, object] = {"nodes": [node], "component": part.value}
        if pod and (explanation := explainer.pods([pod], grace=0)):
            message, fix = explanation.quote.added_to(message), explanation.fix
            details |= explanation.details
        yield Finding(
            STATIC_POD_DOWN,
            status=FAIL,
            subject=Ref.part(part, node),
            message=message,
            fix=fix,
            details=details,
            patience=FOREVER,
            depends_on={Ref.node(node), Ref.part(part, node)},
        )
