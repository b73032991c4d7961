"""Pods that crash, cannot start or are not ready."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence, Set

from ..._evidence.installers.openshift import NODE_DIR
from ..api import FAIL, NODES, POD_LOGS, PODS, WARN, Advice, Cluster, Events, Examined, Finding, Moment, NotApplicable
from ..api import Option, Part, Pod, Ref, Run, cluster_check, listed
from ..common.coverage import undated
from ..common.logs.quote import Quote
from ..common.pods import faults
from ..common.pods.causes import PodReader, fault_fix
from ..common.pods.components import component_of, is_cluster_dns, is_csi_driver, is_network_plugin, is_service_proxy
from ..common.pods.events import EVENTS
from ..common.pods.faults import Fault, by_code, makes_way, needs_of, patience_for, pod_fault, pods_details
from ..common.pods.platform_parts import PLATFORM_NAMESPACES, is_add_on, is_platform, served_namespace

_NO_READY_NODE = re.compile(r"not[ -]?ready|unreachable|no nodes available", re.IGNORECASE)
_NODES_CORDONED = re.compile(r"were unschedulable|NodeUnschedulable")


@cluster_check(
    codes=faults.FAULTS,
    needs=[PODS],
    uses=[POD_LOGS],
    part_is_enough=[EVENTS, NODES],
    platform_is_enough=[PODS],
    options={
        "grace_seconds": Option(int, faults.GRACE_SECONDS, "How long a pod may be Pending or not ready."),
        "platform_namespaces": PLATFORM_NAMESPACES,
    },
    moments=[Moment.AFTER_NODE],
)
def pod_health(cluster: Cluster, run: Run) -> Events:
    """No pod crashes, fails to pull its image, or stays Pending or unready. The platform's fail; others warn."""
    pods = cluster.objects(PODS)
    if not pods and not cluster.coverage(PODS).gap:
        raise NotApplicable("There are no pods.")
    yield Examined(len(pods))
    by_workload: dict[Ref, list[Fault]] = defaultdict(list)
    static, leaving = [], {pod.workload: pod for pod in pods if pod.deleted and not pod.finished}
    for pod in pods:
        fault = pod_fault(cluster, pod, run.options["grace_seconds"])
        if not fault or (pod.workload in leaving and makes_way(cluster, leaving[pod.workload], pod)):
            continue
        if component_of(pod) and "control_plane" not in run.left_out:
            static.append(pod.name)
        # Nothing is sent to a pod that runs to completion, so its readiness says nothing.
        elif fault.code != faults.NOT_READY or pod.restart_policy == "Always":
            by_workload[pod.workload].append(fault)
    if static:
        yield Advice(f"The faults of {listed(static)} are left to the check control_plane.")
    if gated := [pod for pod in pods if pod.gates and not pod.deleted]:
        gates, names = listed(gate for pod in gated for gate in pod.gates), listed(str(pod.workload) for pod in gated)
        yield Advice(f"Pods of {names} wait on purpose, for the scheduling gate {gates}.")
    yield from undated(cluster, faults.within_grace(cluster, pods, run.options["grace_seconds"]))
    groups = [group for subject in sorted(by_workload) for group in by_code(by_workload[subject])]
    reader = PodReader(cluster)
    # Only so many logs are read, so those that can explain the others come first.
    groups.sort(key=lambda group: (not _provided([group[0].pod]), not _is_platforms(cluster, run, group[0].pod)))
    reader.prefetch(group[0] for group in groups if _may_read_log(cluster, run, group[0].pod))
    yield from (_finding(cluster, run, group, reader) for group in groups)


def _is_platforms(cluster: Cluster, run: Run, pod: Pod) -> bool:
    return is_platform(cluster, run, served_namespace(pod.namespace, pod.labels), pod.name)


def _may_read_log(cluster: Cluster, run: Run, pod: Pod) -> bool:
    return _is_platforms(cluster, run, pod) or is_add_on(served_namespace(pod.namespace, pod.labels))


def _is_harmless(fault: Fault) -> bool:
    """A Job is retried, and then given up. But k3s and RKE2 upgrade their own add-ons with Helm Jobs."""
    pod = fault.pod
    is_job = pod.owner is not None and pod.owner.kind in ("Job", "Build")
    is_helm_job = pod.workload.kind == "Job" and pod.workload.name.startswith("helm-install-")
    return fault.code == faults.TERMINATING or (is_job and not is_helm_job)


def _finding(cluster: Cluster, run: Run, group: Sequence[Fault], reader: PodReader) -> Finding:
    first, pods = group[0], [fault.pod for fault in group]
    pod, platform = first.pod, _is_platforms(cluster, run, first.pod)
    fails = platform and not _is_harmless(first)
    quote = reader.explain(first, with_log=_may_read_log(cluster, run, pod))
    message = first.description if len(group) == 1 else f"{len(group)} pods are affected. {first.description}"
    drains = Ref.parts(Part.DRAIN, [pod.node for pod in pods if pod.deleted])
    namespace = [Ref("Namespace", name=pod.namespace)] if fails else []
    return Finding(
        first.code,
        status=FAIL if fails else WARN,
        subject=pod.workload,
        message=quote.added_to(message),
        fix=fault_fix(cluster, first, quote),
        details=pods_details(pods) | quote.details,
        patience=max(patience_for(cluster, fault) for fault in group) if fails else 0,
        affects={*(pod.ref for pod in pods), *_provided(pods), *drains, *namespace},
        depends_on=_needs(first, pods, quote),
    )


def _provided(pods: Sequence[Pod]) -> Set[Ref]:
    """The part of the platform that these pods of one workload are."""
    pod, nodes = pods[0], [pod.node for pod in pods]
    if is_cluster_dns(pod):
        return {Ref.part(Part.CLUSTER_DNS)}
    if is_csi_driver(pod):
        return Ref.parts(Part.CSI_DRIVER, nodes) if pod.workload.kind == "DaemonSet" else {Ref.part(Part.CSI_DRIVER)}
    if is_service_proxy(pod):
        return Ref.parts(Part.SERVICE_PROXY, nodes)
    return Ref.parts(Part.NETWORK_PLUGIN, nodes if is_network_plugin(pod) else [])


def _needs(fault: Fault, pods: Sequence[Pod], quote: Quote) -> set[Ref]:
    pod, nodes = fault.pod, [pod.node for pod in pods]
    needs = {*needs_of(pods), *(quote.needs(nodes) - _provided(pods)), *(pod.ref for pod in pods)}
    if fault.was_stopped and not quote.is_cause:
        needs |= Ref.parts(Part.RUNTIME, nodes)
    if _NO_READY_NODE.search(pod.unschedulable):
        needs.add(Ref.part(Part.READY_NODES))
    if _NODES_CORDONED.search(pod.unschedulable):
        needs.add(Ref.part(Part.SCHEDULABLE_NODES))
    if f"{NODE_DIR}/" in quote.line:
        needs.add(Ref.part(Part.NODE_CONFIG, pod.node))
    elif quote.is_cause or is_service_proxy(pod):
        return needs
    elif is_network_plugin(pod):
        needs |= Ref.parts(Part.NODE_CONFIG, nodes)
    elif is_cluster_dns(pod) or fault.code == faults.PENDING:
        needs |= Ref.parts(Part.NETWORK_PLUGIN, nodes)
    return needs
