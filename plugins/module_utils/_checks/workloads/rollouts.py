"""Name the reason why a workload's pods are not those of its template."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._formats.images import DIFFERENT, REWRITTEN, parse_image
from ..api import FAIL, FOREVER, OPENSHIFT4, WARN, Cluster, Code, Finding, Json, Pod, Ref, Status, command, counted, dig
from ..api import is_platform_namespace, listed
from ..common.logs.quote import Quote
from ..common.pods import faults as pod_faults
from ..common.pods.causes import fault_fix, status_of
from ..common.pods.components import CONTROLLER_MANAGER, platform_of, revive
from ..common.pods.events import EventReader
from ..common.pods.faults import RETRY_PATIENCE, by_code, makes_way, needs_of, pod_fault, pods_details
from ..common.pods.workloads import Mismatch, Workload
from ..common.signatures.signature import Speaker
from .rollout_codes import (
    IMAGE_REWRITTEN,
    IN_PROGRESS,
    NOT_OBSERVED,
    NOT_REPLACED,
    ON_DELETE,
    PODS_MISSING,
    STUCK_CRASHING,
    STUCK_IMAGE_PULL,
    STUCK_NOT_READY,
    STUCK_SCHEDULING,
    STUCK_TERMINATING,
)

# A working controller reacts within a second; a new leader takes about fifteen.
CONTROLLER_PATIENCE = 30
PODS_PER_COMMAND, MOST_PODS_NAMED = 10, 50

_STUCK = {
    pod_faults.IMAGE_PULL: (STUCK_IMAGE_PULL, RETRY_PATIENCE),
    pod_faults.CANNOT_START: (STUCK_CRASHING, RETRY_PATIENCE),
    pod_faults.CRASH_LOOP: (STUCK_CRASHING, RETRY_PATIENCE),
    pod_faults.UNSCHEDULABLE: (STUCK_SCHEDULING, RETRY_PATIENCE),
    # A large image, or a node that reboots, can take this long and still come right.
    pod_faults.PENDING: (STUCK_SCHEDULING, FOREVER),
    pod_faults.NOT_READY: (STUCK_NOT_READY, FOREVER),
    pod_faults.TERMINATING: (STUCK_TERMINATING, FOREVER),
}


@dataclass
class Rollout:
    """A workload's pods, sorted, and the findings that any kind of workload can have."""

    cluster: Cluster
    workload: Workload
    status: Status
    events: EventReader
    current: list[Pod] = field(default_factory=list)
    old: list[Pod] = field(default_factory=list)
    terminating: list[Pod] = field(default_factory=list)
    mismatches: dict[str, Mismatch] = field(default_factory=dict)

    def add(self, pod: Pod, mismatch: Mismatch | None, old_revision: bool) -> None:
        if mismatch:
            self.mismatches[pod.name] = mismatch
        old = old_revision or (mismatch is not None and mismatch.verdict == DIFFERENT)
        (self.terminating if pod.deleted else self.old if old else self.current).append(pod)

    def finding(self, code: Code, message: str, remedy: str, pods: Sequence[Pod] = (), patience: float = 0) -> Finding:
        mismatch = self._difference(pods)
        details = {**pods_details(pods), **(mismatch.details if mismatch else {})} if pods else {}
        refs = {pod.ref for pod in pods}
        return Finding(
            code,
            status=self.status,
            subject=self.workload.subject,
            message=message.strip(),
            fix=remedy,
            details=details,
            patience=patience,
            affects=refs,
            depends_on=refs | needs_of(pods),
        )

    def progress(self, pods_seen: bool = True) -> Json:
        workload = self.workload
        counter = "updatedNumberScheduled" if workload.kind == "DaemonSet" else "updatedReplicas"
        # The counter can be green over old images, and the pods cannot show a Deployment's revision.
        updated = min(workload.counter(counter), workload.desired, len(self.current) if pods_seen else workload.desired)
        return {
            "subject": str(workload.subject),
            "desired": workload.desired,
            "updated": updated,
            "ready": workload.ready,
        }

    def old_pods_sentence(self, pods: Sequence[Pod]) -> str:
        if not pods:
            return ""
        start = f"{len(pods)} of {len(self.current) + len(self.old)} pods still run{'s' if len(pods) == 1 else ''}"
        mismatch = self._difference(pods)
        return f"{start} {mismatch.words}." if mismatch else f"{start} an earlier revision of the template."

    def not_observed(self) -> Finding:
        generation, seen = (
            dig(self.workload.item, "metadata.generation", 0),
            self.workload.counter("observedGeneration"),
        )
        message = (
            f"{self.old_pods_sentence(self.old)} The controller has not seen the change (generation {generation}, "
            f"observed {seen}), so the status is out of date and the controller manager is probably down. "
            "Do not delete pods: nothing would replace them."
        )
        remedy = revive(self.cluster, CONTROLLER_MANAGER)
        finding = self.finding(NOT_OBSERVED, message, remedy, self.old, CONTROLLER_PATIENCE)
        return replace(finding, depends_on={Ref.part(CONTROLLER_MANAGER)})

    def on_delete(self, pods: Sequence[Pod]) -> Finding:
        message = f"{self.old_pods_sentence(pods)} The update strategy is OnDelete, so waiting will not help."
        remedy = self._delete(pods)
        if len(pods) > MOST_PODS_NAMED:
            patch = json.dumps({"spec": {"updateStrategy": {"type": "RollingUpdate"}}})
            rolling = self.workload.command(self.cluster.cli, "patch", "-p", patch)
            remedy = f"# Too many to delete by hand: have the controller replace them in turn.\n{rolling}"
        return self.finding(ON_DELETE, message, remedy, pods)

    def not_replaced(self, pods: Sequence[Pod], why: str = "") -> Finding:
        message = (
            f"{self.old_pods_sentence(pods)} The controller counts the rollout as finished{why}, "
            "so waiting will not help."
        )
        return self.finding(NOT_REPLACED, message, self._delete(pods), pods)

    def in_progress(self, pods: Sequence[Pod]) -> Finding:
        ready = sum(pod.ready for pod in self.current)
        message = (
            f"{self.old_pods_sentence(self.old)} The rollout is under way, with {counted(ready, 'new pod')} ready."
        )
        if gates := listed(gate for pod in self.current for gate in pod.gates):
            message += f" A new pod waits for the scheduling gate {gates}."
        if waiting := next((pod for pod in self.current if self._waits_for_place(pod)), None):
            message += f" Pod {waiting.name} waits for the place of an old pod that is stopping."
        follow = self.workload.command(self.cluster.cli, "rollout status")
        if self.workload.on_delete:
            follow = command(self.cluster.cli, "get", "pods", "-n", self.workload.namespace, "-o", "wide")
        remedy = f"# Give it time, or set wait_timeout.\n{follow}"
        finding = self.finding(IN_PROGRESS, message, remedy, pods, FOREVER)
        # It waits for the pods that are coming or going, and not for the old ones whose turn has not come.
        return replace(finding, depends_on=needs_of([pod for pod in pods if pod.deleted or not pod.ready] or pods))

    def stuck(self, terminating: Sequence[Pod] = ()) -> Finding | None:
        """The first fault of the new pods, or of terminating ones that are in their way."""
        pods = (pod for pod in (*self.current, *terminating) if not self._waits_for_place(pod))
        groups = by_code(_blocking_fault(self.cluster, pod) for pod in pods)
        if not groups:
            return None
        first, count = groups[0][0], len(groups[0])
        others = f" So it is with {counted(count - 1, 'more pod')}." if count > 1 else ""
        message = f"The rollout cannot finish. {first.description}{others} {self.old_pods_sentence(self.old)}"
        code, patience = _STUCK[first.code]
        quote = status_of(first)
        remedy = fault_fix(self.cluster, first, quote)
        if self._can_go_back() and first.code in (pod_faults.IMAGE_PULL, pod_faults.CRASH_LOOP):
            remedy += f"\n# Or go back: {self.workload.command(self.cluster.cli, 'rollout undo')}"
        return self.finding(code, quote.added_to(message.strip()), remedy, [fault.pod for fault in groups[0]], patience)

    def pods_missing(
        self, message: str, details: Mapping[str, object], refusal: Quote | None = None, nodes: Sequence[str] = ()
    ) -> Finding:
        """`refusal` is what its status says. Only a Deployment's says anything, so for others the Events are read."""
        cluster, subject = self.cluster, self.workload.subject
        quote = refusal or self.events.about(subject, ["FailedCreate"])
        describe = self.workload.command(cluster.cli, "describe")
        remedy = f"# The events say what refuses the pods: a quota, a security policy or a webhook.\n{describe}"
        if quote.signature:
            remedy = quote.fix(Speaker(cluster.installer, cluster.cli, workload=subject))
        return Finding(
            PODS_MISSING,
            status=self.status,
            subject=subject,
            message=quote.added_to(message),
            fix=remedy,
            details={**details, **quote.details},
            patience=FOREVER,
            affects={Ref("Namespace", name=subject.namespace)} if self.status == FAIL else set(),
            depends_on=Ref.nodes(nodes) | quote.needs([]),
        )

    def rewritten(self) -> Finding | None:
        pods = [p for p in self.current if p.name in self.mismatches and self.mismatches[p.name].verdict == REWRITTEN]
        if not pods:
            return None
        mismatch = self.mismatches[pods[0].name]
        message = (
            f"{counted(len(pods), 'pod')} of the current revision ({listed(pod.name for pod in pods)}) "
            f"run{'s' if len(pods) == 1 else ''} {mismatch.words}. An admission webhook probably rewrote the reference."
        )
        wanted, actual = parse_image(mismatch.wanted), parse_image(mismatch.actual)
        remedy = "Confirm in the registry that the tag still points at that digest."
        if wanted and actual and actual.tag:
            remedy = (
                f"If that is your mirror, set the option image_mirrors to {json.dumps({wanted.folder: actual.folder})}."
            )
        details = {**pods_details(pods), **mismatch.details}
        return Finding(
            IMAGE_REWRITTEN, status=WARN, subject=self.workload.subject, message=message, fix=remedy, details=details
        )

    def _waits_for_place(self, pod: Pod) -> bool:
        return bool(pod.unschedulable) and any(makes_way(self.cluster, old, pod) for old in self.terminating)

    def _can_go_back(self) -> bool:
        """OpenShift 4's operators would put their own template back."""
        operated = platform_of(self.cluster) == OPENSHIFT4 and is_platform_namespace(self.workload.namespace)
        return bool(self.old) and not self.workload.on_delete and not operated

    def _difference(self, pods: Sequence[Pod]) -> Mismatch | None:
        found = (self.mismatches.get(pod.name) for pod in pods)
        return next((mismatch for mismatch in found if mismatch and mismatch.verdict == DIFFERENT), None)

    def _delete(self, pods: Sequence[Pod]) -> str:
        names = sorted(pod.name for pod in pods)
        # A StatefulSet's pods often hold a quorum, so they are not named in one command.
        size = 1 if self.workload.kind == "StatefulSet" else PODS_PER_COMMAND
        lines = [
            command(self.cluster.cli, "delete", "pod", "-n", self.workload.namespace, *names[start : start + size])
            for start in range(0, len(names), size)
        ]
        caution = ["# To keep the service up, delete one at a time and let each new pod become ready."]
        return "\n".join((caution if len(names) > 1 else []) + lines)


def _blocking_fault(cluster: Cluster, pod: Pod) -> pod_faults.Fault | None:
    # The scheduler has given its answer, so there is no more to wait for than a retry.
    return pod_fault(cluster, pod, 0 if pod.unschedulable and not pod.deleted else pod_faults.GRACE_SECONDS)
