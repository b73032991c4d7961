"""Whether a node can start pods. Those that ran before its kubelet restarted run on, so they show nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..api import FAIL, FOREVER, Cluster, Code, Effect, Finding, Part, Pod, Ref, command, counted, dig, shell
from ..common.explanation.explainer import Explainer
from ..common.pods.faults import RECENT_SECONDS, pods_details

STARTS_NO_POD = Code(
    "starts_no_pod",
    "Pods wait to start on the node, and none like them has started there since.",
    severity=[FAIL],
    fix="Mend what the waiting pod's events complain of: usually the runtime, the sandbox image or the network plugin.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.NETWORK_DOWN, Effect.NODE_DOWN],
)
_OF_ITS_VOLUMES = ("FailedMount", "FailedAttachVolume", "FailedMapVolume")


def started_at(pod: Pod) -> str:
    """When the oldest of its containers began. Empty if none has."""
    states = (state for container in pod.containers for state in container.state.values())
    return min(filter(None, (dig(state, "startedAt", "") for state in states)), default="")


def unstarted(cluster: Cluster, explainer: Explainer, node: str, pods: Sequence[Pod]) -> Iterator[Finding]:
    waiting = [pod for pod in pods if _waits_for_node(cluster, explainer, pod, pods)]
    if not waiting:
        return
    first = min(waiting, key=lambda pod: pod.created)
    which = "no pod" if first.host_network else "no pod of the pod network"
    message = (
        f"{node} has started {which} since it was given {first.namespace}/{first.name}, "
        f"and has {counted(len(waiting), 'pod')} waiting."
    )
    fix = shell(command(cluster.cli, "describe", "pod", "-n", first.namespace, first.name))
    details = pods_details(waiting)
    if explanation := explainer.pods([first], grace=0):
        message, fix, details = explanation.quote.added_to(message), explanation.fix, details | explanation.details
    beneath = (Part.KUBELET, Part.RUNTIME, Part.NETWORK_PLUGIN)
    yield Finding(
        STARTS_NO_POD,
        status=FAIL,
        subject=Ref.node(node),
        message=message,
        fix=fix,
        details=details,
        patience=FOREVER,
        depends_on={Ref.node(node), *(Ref.part(part, node) for part in beneath)},
    )


def _waits_for_node(cluster: Cluster, explainer: Explainer, pod: Pod, neighbours: Sequence[Pod]) -> bool:
    """A pod that waits for something of its own, or that others have overtaken, says nothing of the node."""
    if pod.runs or pod.ready or pod.deleted or pod.finished:
        return False
    # A pod on the host's network needs no network plugin, so it proves less.
    peers = (other for other in neighbours if other.ready and (pod.host_network or not other.host_network))
    given = max(pod.created, pod.ready_changed)
    if any(started_at(other) >= given for other in peers):
        return False
    if explainer.events.has_no_sandbox(pod):
        return True
    reasons = {dig(container.state, "waiting.reason", "") for container in pod.containers}
    is_creating = (
        pod.phase == "Pending" and not started_at(pod) and reasons <= {"", "ContainerCreating", "PodInitializing"}
    )
    is_recent = (cluster.age(pod.created) or 0) < RECENT_SECONDS
    return is_creating and is_recent and not explainer.events.of_pod(pod, _OF_ITS_VOLUMES)
