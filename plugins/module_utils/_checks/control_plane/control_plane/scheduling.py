"""A scheduler that places no pod."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...api import FAIL, WHOLE_CLUSTER, Cluster, Finding, Pod, Ref, counted, duration
from ...common.explanation.explainer import UNSEEN_SECONDS
from ...common.pods.components import SCHEDULER, revive
from .codes import NOT_SCHEDULING
from .leaders import LEADER_PATIENCE, WITHOUT


def not_scheduling(cluster: Cluster, pods: Sequence[Pod]) -> Iterator[Finding]:
    """It shows without a lease or a pod of the scheduler, as in a capture or a managed cluster."""
    ours = [pod for pod in pods if pod.awaits_scheduler and not pod.scheduler and pod.phase == "Pending"]
    waiting = [pod for pod in ours if (cluster.age(pod.created) or 0) > UNSEEN_SECONDS]
    if not waiting:
        return
    first = min(waiting, key=lambda pod: pod.created)
    # One that has dealt with a later pod is alive, however far behind.
    if any(pod.created > first.created and not (pod.awaits_scheduler or pod.mirror or pod.gates) for pod in pods):
        return
    message = (
        f"No scheduler has tried to place {counted(len(waiting), 'pod')}, such as {first.namespace}/{first.name}, "
        f"in {duration(cluster.age(first.created) or 0)}. {WITHOUT[SCHEDULER]}"
    )
    part = {Ref.part(SCHEDULER)}
    yield Finding(
        NOT_SCHEDULING,
        status=FAIL,
        subject=WHOLE_CLUSTER,
        message=message,
        fix=revive(cluster, SCHEDULER),
        details={"component": SCHEDULER.value, "count": len(waiting)},
        patience=LEADER_PATIENCE,
        affects=part,
        depends_on=part,
    )
