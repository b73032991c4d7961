"""What pods are to the platform, and what those that are not up may follow from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set

from ...._evidence.installers.openshift import NODE_DIR
from ...api import Part, Pod, Ref
from ..logs.quote import Quote
from ..pods.components import is_cluster_dns, is_csi_driver, is_network_plugin, is_service_proxy
from ..pods.faults import PENDING, Fault, needs_of

_NO_READY_NODE = re.compile(r"not[ -]?ready|unreachable|no nodes available", re.IGNORECASE)
_NODES_CORDONED = re.compile(r"were unschedulable|NodeUnschedulable")


def provided(pod: Pod, nodes: Iterable[str]) -> Set[Ref]:
    """The part of the platform that pods like this one are on those nodes."""
    if is_cluster_dns(pod):
        return {Ref.part(Part.CLUSTER_DNS)}
    if is_csi_driver(pod):
        return Ref.parts(Part.CSI_DRIVER, nodes) if pod.workload.kind == "DaemonSet" else {Ref.part(Part.CSI_DRIVER)}
    if is_service_proxy(pod):
        return Ref.parts(Part.SERVICE_PROXY, nodes)
    return Ref.parts(Part.NETWORK_PLUGIN, nodes if is_network_plugin(pod) else [])


def fault_needs(faults: Sequence[Fault], quote: Quote) -> set[Ref]:
    """For like faults in the pods of one workload, of which the first said that."""
    fault, pods = faults[0], [fault.pod for fault in faults]
    pod, nodes = fault.pod, [pod.node for pod in pods]
    needs = {
        Ref.next_pods(pod.workload),
        *needs_of(pods),
        *(quote.needs(nodes) - provided(pod, nodes)),
        *(pod.ref for pod in pods),
    }
    if fault.was_stopped and not quote.is_cause:
        needs |= Ref.parts(Part.RUNTIME, nodes)
    if _NO_READY_NODE.search(pod.unschedulable):
        needs.add(Ref.part(Part.READY_NODES))
    if _NODES_CORDONED.search(pod.unschedulable):
        needs.add(Ref.part(Part.SCHEDULABLE_NODES))
        needs |= {Ref("Taint", name=toleration.key) for toleration in pod.placement.tolerations}
    if f"{NODE_DIR}/" in quote.line:
        needs.add(Ref.part(Part.NODE_CONFIG, pod.node))
    elif quote.is_cause or is_service_proxy(pod):
        return needs
    elif is_network_plugin(pod):
        needs |= Ref.parts(Part.NODE_CONFIG, nodes) | Ref.parts(Part.SERVICE_PROXY, nodes)
    elif is_cluster_dns(pod) or fault.code == PENDING:
        needs |= Ref.parts(Part.NETWORK_PLUGIN, nodes)
    return needs
