"""What the inventory keeps of pods: the masters' static pods, and where a workload fails and where it works."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...api import Cluster, Json, Pod, Ref, dig
from ...common.pods.components import component_of
from ...common.pods.faults import TERMINATING, Fault, by_code, pod_fault
from ...common.pods.workloads import pods_by


def static_pods(pods: Sequence[Pod], masters: Collection[str]) -> Json:
    """Each in the form of a workload's record."""
    return {
        str(pod.ref): {
            "ready": int(pod.ready),
            "images": {one.name: one.image for one in pod.containers if not one.init},
        }
        for pod in pods
        if (pod.mirror and pod.node in masters) or component_of(pod)
    }


def troubles(cluster: Cluster, pods: Sequence[Pod]) -> Json:
    """By workload or static pod. A healthy cluster has none."""
    found: Json = {}
    for family in pods_by(_family, (pod for pod in pods if pod.node and not pod.deleted)).values():
        groups = by_code(pod_fault(cluster, pod) for pod in family)
        if groups and groups[0][0].code is not TERMINATING:
            faulty = {fault.pod.name for group in groups for fault in group}
            trouble = _trouble(groups[0], [pod for pod in family if pod.ready and pod.name not in faulty])
            found |= {str(fault.pod.workload): trouble for fault in groups[0]}
    return found


def _family(pod: Pod) -> Ref:
    """The static pods of one manifest are peers, as are the pods of one workload."""
    if pod.mirror or component_of(pod):
        return Ref("Pod", pod.namespace, pod.name.removesuffix(f"-{pod.node}"))
    return pod.workload


def _trouble(faults: Sequence[Fault], working: Sequence[Pod]) -> Json:
    first = faults[0]
    container = first.container or next(iter(first.pod.containers), None)
    name, death = (container.name, container.death) if container else ("", {})

    def images(pods: Sequence[Pod]) -> list[str]:
        return sorted({one.image for pod in pods for one in pod.containers if one.name == name})

    return {
        "how": f"{first.code.name} {dig(death, 'reason', '')} {dig(death, 'exitCode', 0)}",
        "container": name,
        "failing": {"nodes": sorted({one.pod.node for one in faults}), "images": images([one.pod for one in faults])},
        "working": {"nodes": sorted({pod.node for pod in working}), "images": images(working)},
    }
