"""Ask a faulty pod's status, log and Events what is wrong with it, and say what to type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...api import PODS, Cluster, Fix, Part, Pod, by_hand, command, shell
from ..logs.quote import Quote, best_of, quote_line
from ..logs.reading import LogReader, death_message
from ..signatures.signature import Program, Speaker
from .components import component_of, is_service_proxy
from .events import EventReader
from .faults import CANNOT_START, CRASH_LOOP, IMAGE_PULL, NOT_READY, PENDING, TERMINATING, UNSCHEDULABLE, Fault
from .master_role import renamed_role

_ADVICE = {
    IMAGE_PULL: "Correct the image's name, or push it, or fix the pull secret. The events say which.",
    CANNOT_START: "Supply what the container lacks, often a ConfigMap or a Secret. The events name it.",
    UNSCHEDULABLE: "Uncordon or add a node that fits, or relax what the pod asks for.",
    PENDING: "The events say what it waits for: a volume, the network, an init container or the scheduler.",
    NOT_READY: "The events say which probe fails, or that its node is down.",
}


class PodReader:
    """For one check, which declares PODS, POD_LOGS, EVENTS and NODES. It bounds what is read in all."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._logs, self._events = LogReader(cluster), EventReader(cluster)

    def prefetch(self, faults: Iterable[Fault]) -> None:
        with_logs = (fault for fault in faults if fault.code in (CRASH_LOOP, NOT_READY, PENDING))
        self._logs.prefetch((fault.pod, fault.container) for fault in with_logs if fault.container)

    def explain(self, fault: Fault, with_log: bool = True) -> Quote:
        status = status_of(fault)
        found = status if status.is_cause else best_of(self._quotes(fault, with_log))
        found = found if found.signature or not status.signature else status
        if not found.is_cause and Part.SERVICE_PROXY in found.follows:
            return best_of([found, self._service_proxy(fault.pod)])
        return found

    def _service_proxy(self, pod: Pod) -> Quote:
        """kube-proxy stays Ready while it fails to write its rules, so only its log shows that."""
        for proxy in self._cluster.detail(PODS.where(namespace="kube-system")):
            if is_service_proxy(proxy) and proxy.node == pod.node and proxy.ready and proxy.containers:
                found = self._logs.complaint(proxy, proxy.containers[0])
                return replace(found, source=f"The log of {proxy.name}") if _is_of_rules(found) else Quote()
        return Quote()

    def _quotes(self, fault: Fault, with_log: bool) -> Iterator[Quote]:
        pod, container = fault.pod, fault.container
        if fault.code == CRASH_LOOP and container:
            words = self._logs.last_words(pod, container) if with_log else _known_only(death_message(container))
            if not words.is_cause and fault.was_stopped:
                yield self._events.lost_sandboxes(pod.ref)
            if not words.signature and fault.was_stopped:
                yield self._events.about(pod.ref, ["Unhealthy"])
            yield words
        elif fault.code == NOT_READY or (container and "running" in container.state):
            if container and with_log:
                yield self._logs.complaint(pod, container)
            yield self._events.about(pod.ref)
        elif fault.code == UNSCHEDULABLE:
            yield renamed_role(self._cluster, pod)
        else:
            event = self._events.about(pod.ref, ["Failed"] if container else [])
            # Without a known cause it would only repeat the status, unless that is a mere back-off.
            yield event if event.signature or not container or fault.status.startswith("Back-off") else Quote()


def _is_of_rules(quote: Quote) -> bool:
    return quote.signature is not None and quote.signature.name in ("iptables", "ipset")


def status_of(fault: Fault) -> Quote:
    """What is known without reading more. The fault's own words quote it already."""
    return quote_line(fault.status, Program.STATUS, source="")


def fault_fix(cluster: Cluster, fault: Fault, quote: Quote) -> Fix:
    pod, container, cli = fault.pod, fault.container, cluster.cli
    if quote.signature:
        component = component_of(pod)
        part = Part.SERVICE_PROXY if is_service_proxy(pod) else component
        return quote.fix(Speaker(cluster.installer.on(component is not None), cli, part, pod.workload, pod.node))
    describe = command(cli, "describe", "pod", "-n", pod.namespace, pod.name)
    if fault.code == TERMINATING:
        delete = command(cli, "delete", "pod", "-n", pod.namespace, pod.name, "--grace-period=0", "--force")
        return shell(describe, purpose="Look for a finalizer, or a node that is down.") + by_hand(
            f"If the node is gone for good: {delete}"
        )
    if container and fault.code == CRASH_LOOP:
        logs = command(cli, "logs", "-n", pod.namespace, pod.name, "-c", container.name, "--previous", "--tail=50")
        return by_hand("Fix what the log of its last run complains of; the kubelet then restarts it.") + shell(logs)
    return by_hand(_ADVICE[fault.code]) + shell(describe)


def _known_only(quote: Quote) -> Quote:
    """A user's words are not quoted."""
    return replace(quote, source="") if quote.signature else Quote()
