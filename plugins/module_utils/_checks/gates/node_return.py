"""Whether a node is really back, by what it did before and by what the other nodes do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._formats.quantities import parse_quantity
from ..api import DAEMON_SETS, FAIL, FOREVER, LEASES, NODES, PODS, PRE, Advice, Area, Cluster, Code, Effect, Events
from ..api import Every, Examined, Finding, Json, Moment, Observe, Part, Pod, Ref, Run, by_hand, cluster_check, command
from ..api import counted, dig, duration, format_time, is_control_plane, listed, name_of, shell
from ..common.explanation.explainer import POD_EVIDENCE, Explainer
from ..common.node_findings import node_finding
from ..common.pods.events import EVENTS
from ..common.pods.faults import RECENT_SECONDS, pods_details
from ..common.pods.on_nodes import gated_node, pods_on
from ..common.pods.workloads import Workload
from .pod_starts import STARTS_NO_POD, started_at, unstarted
from .static_pods import STATIC_POD_DOWN, by_master, down, static_pods, usual_parts

LEASE_LAPSED = Code(
    "lease_lapsed",
    "The kubelet does not renew its lease, although the node may still show as Ready.",
    severity=[FAIL],
    fix="Get the kubelet running, and its way to the API server open. The host checks usually name the cause.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.PATH_BLOCKED, Effect.NODE_DOWN],
)
AGENT_DOWN = Code(
    "agent_down",
    "A DaemonSet's pod is not Ready on this node, although it was before, or is on the other nodes.",
    severity=[FAIL],
    fix="Mend what the pod complains of. Since it works elsewhere, look first at what the upgrade changed on this "
    "node.",
    explained_by=[Every(Effect.NETWORK_DOWN), Every(Effect.NODE_DOWN)],
)
DEVICES_LOST = Code(
    "devices_lost",
    "The node no longer offers a device, such as a GPU, that it had before.",
    severity=[FAIL],
    fix="Get the device plugin's pod running on the node, and rebuild its driver if the kernel has changed.",
)
# The kubelet's default. It renews four times as often.
LEASE_SECONDS = 40


@cluster_check(
    codes=[STATIC_POD_DOWN, LEASE_LAPSED, STARTS_NO_POD, AGENT_DOWN, DEVICES_LOST],
    area=Area.NODES,
    uses=[NODES, PODS],
    part_is_enough=[*POD_EVIDENCE, LEASES, DAEMON_SETS],
    remember=True,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def node_return(cluster: Cluster, run: Run) -> Events:
    """After its upgrade a node holds its lease and starts pods, and has its static pods, agents and devices back."""
    node = gated_node(cluster, run)
    name, explainer = name_of(node), Explainer(cluster, run)
    pods = pods_on(cluster, name, PODS)
    agents = [pod for pod in pods if pod.controller == "DaemonSet" and not pod.finished and not pod.deleted]
    yield Examined(1)
    if run.phase == PRE:
        yield Observe(
            {
                "at": format_time(cluster.now),
                "parts": [part.name for part in static_pods(pods)],
                "agents": {str(pod.workload): pod.ready for pod in agents},
                "devices": _devices(node),
            }
        )
        return
    expected = {Part[part] for part in dig(run.before_node, "parts", [])}
    if is_control_plane(node) and name in (masters := by_master(cluster)):
        expected |= usual_parts(masters.values())
    yield from down(cluster, explainer, name, static_pods(pods), expected)
    yield from _lease(cluster, name)
    yield next(unstarted(cluster, explainer, name, pods), None) or _starts(cluster, run, name, pods)
    for pod in agents:
        if not pod.ready and (contrast := _where_it_works(cluster, run, pod)):
            yield _agent_down(cluster, explainer, pod, contrast)
    if lost := sorted(set(dig(run.before_node, "devices", [])) - set(_devices(node))):
        message = f"The node offered {listed(lost)} before its upgrade, and now has none. Pods that ask for it wait."
        fix = by_hand("Look at the device plugin's pod on this node, and at the driver if the kernel has changed.")
        yield replace(node_finding(DEVICES_LOST, FAIL, name, message, fix), patience=FOREVER)


def _devices(node: Json) -> list[str]:
    """Only the resources of plugins have a slash in their names."""
    offered = dig(node, "status.allocatable", {})
    return sorted(name for name, amount in offered.items() if "/" in name and parse_quantity(str(amount)))


def _lease(cluster: Cluster, node: str) -> Events:
    for lease in cluster.detail(LEASES.where(namespace="kube-node-lease", name=node)) if cluster.live else ():
        age = cluster.age(dig(lease, "spec.renewTime")) or 0
        if age > dig(lease, "spec.leaseDurationSeconds", LEASE_SECONDS):
            message = f"The kubelet has not renewed its lease for {duration(age)}: it is down, or cut off from the API."
            finding = node_finding(LEASE_LAPSED, FAIL, node, message, cluster.installer.read_kubelet_log(node))
            yield replace(finding, patience=FOREVER, depends_on={Ref.node(node), Ref.part(Part.KUBELET, node)})


def _starts(cluster: Cluster, run: Run, node: str, pods: Sequence[Pod]) -> Advice:
    events = cluster.detail(EVENTS.where(namespace="default", field_selector="reason=Starting"))
    restarts = [event.time for event in events if event.about.name == node and "kubelet" in event.message]
    since = max([*restarts, dig(run.before_node, "at", "")])
    if not since:
        return Advice("No pod waits to start on the node. It is not known when it restarted, so none may have had to.")
    moment = "its kubelet restarted" if since in restarts else "its upgrade began"
    if started := [pod for pod in pods if started_at(pod) >= since]:
        return Advice(f"The node has started {counted(len(started), 'pod')} since {moment}.")
    return Advice(f"No pod has had to start on the node since {moment}, so it has yet to show that it can start one.")


def _where_it_works(cluster: Cluster, run: Run, pod: Pod) -> str:
    """Empty where the pod's trouble is older than the node's upgrade, or is every node's."""
    was_ready = dig(run.before_node, "agents", {}).get(str(pod.workload))
    is_old = (cluster.age(pod.ready_changed or pod.created) or 0) > RECENT_SECONDS
    if was_ready is False or (is_old and not was_ready):
        return ""
    for item in cluster.detail(DAEMON_SETS.where(namespace=pod.namespace, name=pod.workload.name)):
        daemon_set = Workload(DAEMON_SETS.kind, item)
        if (others := daemon_set.desired - 1) > 0:
            return f"it is on {counted(daemon_set.ready, 'other node')}" if 2 * daemon_set.ready > others else ""
    return "it was before the upgrade" if was_ready else ""


def _agent_down(cluster: Cluster, explainer: Explainer, pod: Pod, contrast: str) -> Finding:
    message = f"Its pod is not Ready on {pod.node}, although {contrast}."
    fix, details = shell(command(cluster.cli, "describe", "pod", "-n", pod.namespace, pod.name)), pods_details([pod])
    if explanation := explainer.pods([pod], grace=0):
        message, fix, details = f"{message} {explanation.message}", explanation.fix, details | explanation.details
    return Finding(
        AGENT_DOWN,
        status=FAIL,
        subject=pod.workload,
        message=message,
        fix=fix,
        details=details,
        patience=FOREVER,
        depends_on={pod.ref, Ref.node(pod.node)},
    )
