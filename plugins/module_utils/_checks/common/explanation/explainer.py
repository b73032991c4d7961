"""Follow a workload to its pods, and a pod to what it needs, until something says what is wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...api import DEPLOYMENTS, NODES, POD_LOGS, PODS, Cluster, Need, Pod, Ref, Run, condition, condition_is, dig
from ...api import sentence
from ..logs.quote import Quote, best_of, quote_line
from ..logs.reading import LogReader, death_message
from ..pods.components import component_of
from ..pods.crashes import was_lately_restarted
from ..pods.events import EVENTS, EventReader
from ..pods.faults import (
    CRASH_LOOP,
    GRACE_SECONDS,
    NOT_READY,
    PENDING,
    UNSCHEDULABLE,
    Fault,
    by_code,
    pod_fault,
    probe_fault,
)
from ..pods.master_role import renamed_role
from ..pods.platform_parts import may_read_log
from ..pods.workloads import WORKLOAD_KINDS, Workload
from ..signatures.signature import Program
from .explanation import Explanation
from .fixes import fault_fix, refusal_fix
from .needs import fault_needs

_WORKLOADS = {kind.kind: kind for kind in WORKLOAD_KINDS}
# What a check that has an Explainer adds to `part_is_enough`. To ask it about a `workload`, it takes the second.
POD_EVIDENCE = (PODS, NODES, EVENTS, POD_LOGS)
WORKLOAD_EVIDENCE: tuple[Need, ...] = (*POD_EVIDENCE, *_WORKLOADS.values())
# Nothing is asked about a pod that has been on its way for less, so a healthy start costs no request.
STARTING_SECONDS = 5
# A scheduler answers within a second, and a new leader takes about fifteen.
UNSEEN_SECONDS = 60


def _provisioners(pods: Sequence[Pod]) -> list[Pod]:
    return [pod for pod in pods if "provisioner" in pod.workload.name and pod.ready and pod.containers]


class Explainer:
    """For one check. It reads only about what is not up, and bounds what is read in all."""

    def __init__(self, cluster: Cluster, run: Run) -> None:
        self._cluster, self._run = cluster, run
        self.logs, self.events = LogReader(cluster), EventReader(cluster)

    def workload(self, subject: Ref, grace: float = GRACE_SECONDS) -> Explanation | None:
        """Why its pods are refused, or else the most telling fault of one. None if nothing is wrong."""
        in_namespace = self._cluster.detail(PODS.where(namespace=subject.namespace))
        pods = [pod for pod in in_namespace if pod.workload == subject and not pod.finished]
        kind = _WORKLOADS.get(subject.kind)
        for item in self._cluster.detail(kind.where(namespace=subject.namespace, name=subject.name)) if kind else ():
            workload = Workload(subject.kind, item)
            if workload.is_short and (refusal := self.refusal(workload, pods)):
                return refusal
        return self.pods(pods, grace)

    def pods(self, pods: Iterable[Pod], grace: float = GRACE_SECONDS) -> Explanation | None:
        """The most telling fault among them. None if nothing is wrong."""
        groups = by_code(self.fault(pod, grace) for pod in pods)
        return self.explain(groups[0][0]) if groups else None

    def fault(self, pod: Pod, grace: float = GRACE_SECONDS) -> Fault | None:
        """The grace is for a pod that is on its way. One that has been refused gets none."""
        fault = pod_fault(self._cluster, pod, grace)
        if fault or pod.deleted or pod.finished:
            return fault
        for container in pod.containers:
            if was_lately_restarted(self._cluster, container) and self.events.liveness_kills(pod, container):
                return probe_fault(pod, container)
        early = None if pod.ready else pod_fault(self._cluster, pod, STARTING_SECONDS)
        return early if early and self._cannot_move(early) else None

    def explain(self, fault: Fault) -> Explanation:
        pod, with_log = fault.pod, may_read_log(self._cluster, self._run, fault.pod)
        key = fault.predicate, with_log
        if key not in pod.explanations:
            quote = self._quote(fault, with_log)
            fix, needs = fault_fix(self._cluster, fault, quote), fault_needs([fault], quote)
            since = pod.deleted or pod.ready_changed or pod.created
            pod.explanations[key] = Explanation(pod.ref, fault.description, quote, fix, needs, since)
        explanation: Explanation = pod.explanations[key]
        return explanation

    def refusal(self, workload: Workload, pods: Sequence[Pod]) -> Explanation | None:
        """Why the API server does not let its controller make a pod: a quota, a policy, a missing service account."""
        description, failure = "Its pods cannot be created.", condition(workload.item, "ReplicaFailure")
        if condition_is(workload.item, "ReplicaFailure"):
            quote = quote_line(dig(failure, "message", ""), Program.STATUS, source="")
            description = f"Its pods cannot be created: {sentence(quote.line)}"
        elif workload.kind == DEPLOYMENTS.kind or not (
            quote := self.events.refused(workload, max((pod.created for pod in pods), default=""))
        ):
            return None
        fix, since = refusal_fix(self._cluster, workload.subject, quote), dig(failure, "lastTransitionTime", "")
        return Explanation(workload.subject, description, quote, fix, quote.needs([]), since)

    def claim(self, claim: Ref) -> Quote:
        """Why it has no volume. A provisioner that fails before it can refer to the claim leaves no Event."""
        event = self.events.of_claim(claim)
        for pod in () if event.is_cause else self._cluster.index(self._cluster.detail(PODS), _provisioners):
            if found := self.logs.complaint(pod, pod.containers[0], about=f'"{claim.namespace}/{claim.name}"'):
                return replace(found, source=f"The log of {pod.namespace}/{pod.name}")
        return event

    def prefetch(self, faults: Iterable[Fault]) -> None:
        self.logs.prefetch(
            (fault.pod, fault.container)
            for fault in faults
            if fault.container
            and fault.code in (CRASH_LOOP, NOT_READY, PENDING)
            and may_read_log(self._cluster, self._run, fault.pod)
        )

    def _cannot_move(self, fault: Fault) -> bool:
        pod = fault.pod
        if not pod.node:
            return not pod.unschedulable and (self._cluster.age(pod.created) or 0) > UNSEEN_SECONDS
        if not pod.runs:
            return self.events.has_no_sandbox(pod)
        # A scheduler often starts before its API server has read the roles. Its lease tells more.
        if fault.container and not component_of(pod) and may_read_log(self._cluster, self._run, pod):
            return bool(self.logs.refusal(pod, fault.container))
        return False

    def _quote(self, fault: Fault, with_log: bool) -> Quote:
        # The fault's own words quote the status already.
        status = quote_line(fault.status, Program.STATUS, source="")
        found = status if status.is_cause else best_of(self._quotes(fault, with_log))
        return found if found.signature or not status.signature else status

    def _quotes(self, fault: Fault, with_log: bool) -> Iterator[Quote]:
        """The best witness first."""
        pod, container = fault.pod, fault.container
        if fault.code == CRASH_LOOP and container:
            words = self.logs.last_words(pod, container) if with_log else _known_only(death_message(container))
            if not words.is_cause and fault.was_stopped:
                yield self.events.lost_sandboxes(pod)
            if not words.signature:
                yield self.events.failed_probe(pod) if fault.was_stopped else self.events.liveness_kills(pod, container)
            yield words
        elif fault.code == NOT_READY or (container and "running" in container.state):
            if container and with_log and pod.runs:
                yield self.logs.refusal(pod, container) or self.logs.complaint(pod, container)
            yield self.events.of_pod(pod)
        elif fault.code == UNSCHEDULABLE:
            yield renamed_role(self._cluster, pod)
            for claim in pod.claims if "PersistentVolumeClaim" in pod.unschedulable else ():
                yield self.events.of_claim(Ref("PersistentVolumeClaim", pod.namespace, claim))
        else:
            event = self.events.of_pod(pod, ["Failed"] if container else [])
            # Without a known cause it would only repeat the status, unless that is a mere back-off.
            yield event if event.signature or not container or fault.status.startswith("Back-off") else Quote()


def _known_only(quote: Quote) -> Quote:
    """A user's words are not quoted."""
    return replace(quote, source="") if quote.signature else Quote()
