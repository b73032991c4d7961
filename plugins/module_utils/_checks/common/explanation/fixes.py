"""What to type about a pod's fault: the fix of a known line, or else where to look."""

from __future__ import annotations

from ...api import Cluster, Fix, Part, Pod, Ref, as_choice, by_hand, command, listed, shell
from ..logs.quote import Quote
from ..pods.components import SCHEDULER, component_of, is_service_proxy, revive
from ..pods.faults import CANNOT_START, CRASH_LOOP, IMAGE_PULL, NOT_READY, PENDING, TERMINATING, UNSCHEDULABLE, Fault
from ..signatures.signature import Speaker

_ADVICE = {
    IMAGE_PULL: "Correct the image's name, push the image, or mend the pull secret, as the error says.",
    CANNOT_START: "Supply what the error says that the container lacks, often a ConfigMap or a Secret.",
    UNSCHEDULABLE: "Uncordon or add a node that fits, or relax what the pod asks for.",
    PENDING: "Its Events say what it waits for: a volume, the network, an init container or the scheduler.",
    NOT_READY: "Its Events say which probe fails, or that its node is down.",
}


def fault_fix(cluster: Cluster, fault: Fault, quote: Quote) -> Fix:
    pod, container, cli = fault.pod, fault.container, cluster.cli
    if quote.signature:
        return quote.fix(speaker_of(cluster, pod))
    describe = command(cli, "describe", "pod", "-n", pod.namespace, pod.name)
    if fault.code == TERMINATING:
        delete = command(cli, "delete", "pod", "-n", pod.namespace, pod.name, "--grace-period=0", "--force")
        look = shell(describe, purpose="Look for a finalizer, or a node that is down.")
        warning = "If the pod still runs, a forced deletion lets a second one use its name and its volumes."
        return look + as_choice(f"{warning} Only if the node is off for good:", shell(delete))
    if pod.awaits_scheduler:
        return by_hand(f"Get the scheduler {pod.scheduler} running.") if pod.scheduler else revive(cluster, SCHEDULER)
    if fault.code == PENDING and not quote and pod.node and pod.controller and not pod.runs:
        delete = command(cli, "delete", "pod", "-n", pod.namespace, pod.name, "--timeout=2m")
        return shell(describe) + as_choice("If nothing says what it waits for, have it made anew:", shell(delete))
    if container is None or fault.code not in (CRASH_LOOP, NOT_READY):
        is_quoted = quote and fault.code in (PENDING, NOT_READY)
        return by_hand("Mend what the quoted line names." if is_quoted else _ADVICE[fault.code]) + shell(describe)
    previous = ["--previous"] if fault.code == CRASH_LOOP else []
    logs = command(cli, "logs", "-n", pod.namespace, pod.name, "-c", container.name, *previous, "--tail=50")
    if quote:
        return _mend_quoted(cluster, pod) + shell(
            logs, purpose="If the line is not enough, this shows those before it."
        )
    if fault.code == NOT_READY:
        return by_hand(_ADVICE[fault.code]) + shell(describe, logs if pod.runs else "")
    return by_hand("Mend what the log of its last run complains of. The kubelet then restarts it.") + shell(logs)


def refusal_fix(cluster: Cluster, workload: Ref, quote: Quote) -> Fix:
    describe = command(cluster.cli, "describe", "-n", workload.namespace, f"{workload.kind.lower()}/{workload.name}")
    unknown = by_hand("The events say what refuses the pods: a quota, a security policy or a webhook.")
    return quote.fix(Speaker(cluster.installer, cluster.cli, workload=workload)) or unknown + shell(describe)


def speaker_of(cluster: Cluster, pod: Pod) -> Speaker:
    component = component_of(pod)
    part = Part.SERVICE_PROXY if is_service_proxy(pod) else component
    (installer,) = cluster.installer.on(component is not None).at(pod.node)
    return Speaker(installer, cluster.cli, part, pod.workload, pod.node)


def _mend_quoted(cluster: Cluster, pod: Pod) -> Fix:
    """For a line that is not known. What is known is where the program gets its settings."""
    start = "Mend what the quoted line complains of."
    if component := component_of(pod):
        return by_hand(start) + cluster.installer.on(control_plane=True).change(
            component, "If it is a flag, correct it"
        )
    places = [f"the ConfigMap {pod.namespace}/{name}" for name in pod.config_maps[:3]]
    places.append("the pod's manifest" if pod.workload.kind == "Pod" else f"the template of {pod.workload}")
    return by_hand(f"{start} Its settings come from {listed(places, 4)}.")
