"""What to type about a pod's fault: the fix of a known line, or else where to look."""

from __future__ import annotations

from ...api import Cluster, Fix, Part, Pod, Ref, by_hand, command, shell
from ..logs.quote import Quote
from ..pods.components import SCHEDULER, component_of, is_service_proxy, revive
from ..pods.faults import CANNOT_START, CRASH_LOOP, IMAGE_PULL, NOT_READY, PENDING, TERMINATING, UNSCHEDULABLE, Fault
from ..signatures.signature import Speaker

_ADVICE = {
    IMAGE_PULL: "Correct the image's name, or push it, or fix the pull secret. The events say which.",
    CANNOT_START: "Supply what the container lacks, often a ConfigMap or a Secret. The events name it.",
    UNSCHEDULABLE: "Uncordon or add a node that fits, or relax what the pod asks for.",
    PENDING: "The events say what it waits for: a volume, the network, an init container or the scheduler.",
    NOT_READY: "The events say which probe fails, or that its node is down.",
}


def fault_fix(cluster: Cluster, fault: Fault, quote: Quote) -> Fix:
    pod, container, cli = fault.pod, fault.container, cluster.cli
    if quote.signature:
        return quote.fix(speaker_of(cluster, pod))
    describe = command(cli, "describe", "pod", "-n", pod.namespace, pod.name)
    if fault.code == TERMINATING:
        delete = command(cli, "delete", "pod", "-n", pod.namespace, pod.name, "--grace-period=0", "--force")
        look = shell(describe, purpose="Look for a finalizer, or a node that is down.")
        return look + by_hand(f"If the node is gone for good: {delete}")
    if pod.awaits_scheduler:
        return by_hand(f"Get the scheduler {pod.scheduler} running.") if pod.scheduler else revive(cluster, SCHEDULER)
    if fault.code == PENDING and not quote and pod.node and pod.controller and not pod.runs:
        delete = command(cli, "delete", "pod", "-n", pod.namespace, pod.name)
        return shell(describe) + by_hand(f"If nothing says what it waits for, have it made anew: {delete}")
    if container is None or fault.code not in (CRASH_LOOP, NOT_READY):
        return by_hand(_ADVICE[fault.code]) + shell(describe)
    logs = (cli, "logs", "-n", pod.namespace, pod.name, "-c", container.name)
    if fault.code == NOT_READY:
        return by_hand(_ADVICE[fault.code]) + shell(describe, command(*logs, "--tail=50") if pod.runs else "")
    advice = by_hand("Fix what the log of its last run complains of; the kubelet then restarts it.")
    return advice + shell(command(*logs, "--previous", "--tail=50")) + _edit_settings(cli, pod, quote)


def refusal_fix(cluster: Cluster, workload: Ref, quote: Quote) -> Fix:
    describe = command(cluster.cli, "describe", "-n", workload.namespace, f"{workload.kind.lower()}/{workload.name}")
    unknown = by_hand("The events say what refuses the pods: a quota, a security policy or a webhook.")
    return quote.fix(Speaker(cluster.installer, cluster.cli, workload=workload)) or unknown + shell(describe)


def speaker_of(cluster: Cluster, pod: Pod) -> Speaker:
    component = component_of(pod)
    part = Part.SERVICE_PROXY if is_service_proxy(pod) else component
    return Speaker(cluster.installer.on(component is not None), cluster.cli, part, pod.workload, pod.node)


def _edit_settings(cli: str, pod: Pod, quote: Quote) -> Fix:
    if not quote or len(pod.config_maps) != 1:
        return Fix()
    edit = command(cli, "edit", "configmap", "-n", pod.namespace, *pod.config_maps)
    return by_hand(f"If that is a setting, it may come from the ConfigMap that the pod mounts: {edit}")
