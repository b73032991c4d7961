"""In what way a pod is not running well, by its status."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...api import FAIL, FOREVER, WARN, Cluster, Code, Container, Effect, Every, Json, Part, Pod, Ref, counted, dig
from ...api import duration, excerpt_ends, sentence
from .crashes import CHRONIC_RESTARTS, is_crash_looping, was_stopped

# The first two reach other pods only where the pod is a network plugin or a CSI driver.
_EFFECTS = (Effect.NETWORK_DOWN, Effect.VOLUME_UNAVAILABLE, Effect.POD_DOWN)
IMAGE_PULL = Code(
    "image_pull",
    "A pod cannot pull its image, so it does not start.",
    effects=_EFFECTS,
    severity=[FAIL, WARN],
    fix="Correct the image's name, the pull secret or the way to the registry, as the quoted error says.",
)
CANNOT_START = Code(
    "cannot_start",
    "A container cannot be created, often for want of a ConfigMap or a Secret.",
    effects=_EFFECTS,
    explained_by=[Every(Effect.CANNOT_START), Every(Effect.NODE_DOWN)],
    severity=[FAIL, WARN],
    fix="Supply what the quoted error names. The kubelet then tries again.",
)
CRASH_LOOP = Code(
    "crash_loop",
    "A container keeps dying, and the kubelet keeps starting it again.",
    effects=_EFFECTS,
    explained_by=[
        Effect.API_UNTRUSTED,
        Effect.API_DOWN,
        Every(Effect.CANNOT_START),
        Every(Effect.NETWORK_DOWN),
        Every(Effect.NODE_DOWN),
        Effect.NEW_PODS_FAIL,
    ],
    severity=[FAIL, WARN],
    fix="Mend what the quoted line names, or go back to the version that worked.",
)
UNSCHEDULABLE = Code(
    "unschedulable",
    "No node takes the pod, so it stays Pending.",
    effects=[Effect.POD_DOWN],
    explained_by=[Effect.VOLUME_UNAVAILABLE, Effect.NODE_DOWN, Effect.NODE_CORDONED],
    severity=[FAIL, WARN],
    fix="Uncordon or add a node that fits, or relax what the pod asks for.",
)
PENDING = Code(
    "pending",
    "The pod has been Pending for longer than a start should take.",
    effects=[Effect.NETWORK_DOWN, Effect.POD_DOWN],
    explained_by=[
        Effect.COMPONENT_DOWN,
        Every(Effect.NETWORK_DOWN),
        Effect.VOLUME_UNAVAILABLE,
        Every(Effect.NODE_DOWN),
    ],
    severity=[FAIL, WARN],
    fix="Give it what its Events say that it waits for, such as a volume or a network.",
)
NOT_READY = Code(
    "not_ready",
    "The pod has not been ready for longer than a start should take, so it gets no traffic.",
    effects=_EFFECTS,
    explained_by=[
        Every(Effect.CANNOT_START),
        Every(Effect.NETWORK_DOWN),
        Every(Effect.NODE_DOWN),
        Effect.NEW_PODS_FAIL,
    ],
    severity=[FAIL, WARN],
    fix="Mend what its probe or its log complains of, or bring back its node.",
)
TERMINATING = Code(
    "terminating",
    "The pod was deleted but does not go, which holds up a drain.",
    effects=[Effect.DRAIN_BLOCKED, Effect.POD_DOWN],
    explained_by=[Every(Effect.NODE_DOWN)],
    severity=[WARN],
    fix="Bring back its node, or the controller that owns its finalizer. Force the deletion only if the node is off "
    "for good.",
)
# In the order in which they explain one another.
FAULTS = (IMAGE_PULL, CANNOT_START, CRASH_LOOP, UNSCHEDULABLE, PENDING, NOT_READY, TERMINATING)

GRACE_SECONDS = 300
RECENT_SECONDS = 1800
# Long enough for a new pod to pull a small image and become Ready.
REPLACING_SECONDS = 60
# Long enough for the kubelet to try again.
RETRY_PATIENCE = 60

_PULL_REASONS = {
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "ErrImageNeverPull",
    "ImageInspectError",
    "RegistryUnavailable",
    "SignatureValidationFailed",
}
_START_REASONS = {"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}
_PLACE_TAKEN = re.compile(r"anti-affinity|free ports|Insufficient|topology spread|Too many pods")


@dataclass(frozen=True)
class Fault:
    code: Code
    pod: Pod
    # Completes a sentence that starts with the pod's name.
    predicate: str
    container: Container | None = None
    # The words of the pod's status that the predicate rests on, whole.
    status: str = ""

    @property
    def description(self) -> str:
        place = f" on {self.pod.node}" if self.pod.node else ""
        return sentence(f"Pod {self.pod.name}{place} {self.predicate}")

    @property
    def was_stopped(self) -> bool:
        """Whether the container did not die by itself, nor for want of memory."""
        return self.code == CRASH_LOOP and self.container is not None and was_stopped(self.container)


def pod_fault(cluster: Cluster, pod: Pod, grace: float = GRACE_SECONDS) -> Fault | None:
    """None for a pod that is well, has finished, or has been on its way for less than `grace` seconds."""
    if pod.finished:
        return None
    if pod.deleted:
        overdue = cluster.age(pod.deleted) or 0
        return Fault(TERMINATING, pod, f"should have stopped {duration(overdue)} ago") if overdue > grace else None
    for container in pod.containers:
        if fault := _container_fault(cluster, pod, container):
            return fault
    # Whoever set a scheduling gate holds the pod back on purpose.
    if pod.ready or pod.gates:
        return None
    # A static pod that was replaced a moment ago can show the times of the one before it.
    waited = cluster.age(pod.created if pod.phase == "Pending" else max(pod.ready_changed, pod.created))
    if waited is None or waited < grace:
        return None
    if pod.unschedulable:
        predicate = f"has had no node for {duration(waited)}: {excerpt_ends(pod.unschedulable)}"
        return Fault(UNSCHEDULABLE, pod, predicate, status=pod.unschedulable)
    if pod.awaits_scheduler:
        return Fault(PENDING, pod, f"has been Pending for {duration(waited)}, and no scheduler has tried to place it")
    if pod.phase == "Pending":
        busy = next((c for c in pod.containers if c.init and not c.ready and "running" in c.state), None)
        where = f", in its init container {busy.name}" if busy else ""
        return Fault(PENDING, pod, f"has been Pending for {duration(waited)}{where}", busy)
    unready = next((c for c in pod.containers if not c.ready and (c.sidecar or not c.init)), None)
    return Fault(NOT_READY, pod, f"has not been ready for {duration(waited)}", unready)


def probe_fault(pod: Pod, container: Container) -> Fault:
    restarts = counted(container.restarts, "restart")
    predicate = f"keeps being restarted by its liveness probe (container {container.name}, {restarts})"
    return Fault(CRASH_LOOP, pod, predicate, container)


def within_grace(cluster: Cluster, pods: Iterable[Pod], grace: float) -> Iterator[str]:
    """The names of the pods that only the grace period excuses."""
    for pod in pods:
        if not pod.deleted and pod_fault(cluster, pod, -FOREVER) and not pod_fault(cluster, pod, grace):
            yield pod.name


def is_being_replaced(cluster: Cluster, pods: Iterable[Pod]) -> bool:
    """Whether those that stay are all new, and nothing is wrong with them yet, as when a drain took all the old."""
    staying = [pod for pod in pods if not pod.deleted and not pod.finished]
    ages = [cluster.age(pod.created) for pod in staying]
    are_new = bool(ages) and all(age is not None and age < REPLACING_SECONDS for age in ages)
    has_died = any(container.death for pod in staying for container in pod.containers if not container.init)
    return are_new and not has_died and not any(pod.unschedulable or pod_fault(cluster, pod) for pod in staying)


def patience_for(cluster: Cluster, fault: Fault) -> float:
    """What went wrong lately may be the upgrade's doing, and clear with it. What has long been wrong will not."""
    if fault.code == CRASH_LOOP and fault.container:
        # It is up again, as after a reboot, and only has to stay up. Restarts add up over a pod's whole life.
        if fault.container.ready:
            return FOREVER
        if fault.container.restarts >= CHRONIC_RESTARTS:
            return RETRY_PATIENCE
    age = cluster.age(fault.pod.ready_changed or fault.pod.created)
    return FOREVER if age is None or age < RECENT_SECONDS else 0


def by_code(faults: Iterable[Fault | None]) -> list[list[Fault]]:
    """Grouped, in the order of FAULTS and then of pod names."""
    ordered = sorted(filter(None, faults), key=lambda fault: fault.pod.name)
    return [group for code in FAULTS if (group := [fault for fault in ordered if fault.code == code])]


def pods_details(pods: Sequence[Pod]) -> Json:
    nodes = sorted({pod.node for pod in pods if pod.node})
    return {"count": len(pods), "nodes": nodes, "pods": sorted(pod.name for pod in pods)}


def needs_of(pods: Sequence[Pod]) -> set[Ref]:
    """What these pods cannot run without: their nodes or, for one that nothing has tried to place, the scheduler."""
    unseen = any(pod.awaits_scheduler and not pod.scheduler for pod in pods)
    return {*Ref.nodes(pod.node for pod in pods), *([Ref.part(Part.SCHEDULER)] if unseen else [])}


def makes_way(cluster: Cluster, leaving: Pod, pod: Pod) -> bool:
    """Whether the pod waits for the place of one of its workload that is still within its grace period."""
    same = bool(leaving.deleted) and leaving.workload == pod.workload
    return same and _PLACE_TAKEN.search(pod.unschedulable) is not None and not pod_fault(cluster, leaving)


def _container_fault(cluster: Cluster, pod: Pod, container: Container) -> Fault | None:
    reason = dig(container.state, "waiting.reason", "")
    if reason in _PULL_REASONS or reason in _START_REASONS:
        status = dig(container.state, "waiting.message", "") or reason
        if reason in _PULL_REASONS:
            return Fault(
                IMAGE_PULL, pod, f"cannot pull {container.image}: {excerpt_ends(status, 400)}", container, status
            )
        predicate = f"cannot start its container {container.name}: {excerpt_ends(status, 400)}"
        return Fault(CANNOT_START, pod, predicate, container, status)
    if not is_crash_looping(cluster, pod, container):
        return None
    status = dig(container.death, "reason", "")
    how = "out of memory" if status == "OOMKilled" else f"exit code {container.death.get('exitCode', 'unknown')}"
    state = "is up again, but has just crashed" if container.ready else "is in a crash loop"
    predicate = f"{state} (container {container.name}, {counted(container.restarts, 'restart')}, {how})"
    return Fault(CRASH_LOOP, pod, predicate, container, status)
