"""Health must last: several clean looks in a row, with no restart of a platform container between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .._checks.common.pods.faults import pods_details
from .._checks.workloads.pod_health import pod_health
from .._evidence.pods import Container, Pod
from .._formats.objects import dig
from .._model.codes import UNSETTLED
from .._model.findings import Finding
from .._model.fixes import shell
from .._model.refs import Ref
from .._model.statuses import FAIL
from .._model.text import command, counted
from .runner import Outcome

# The first look and those that follow it, evenly spread over the settling time.
LOOKS = 3


@dataclass
class Settling:
    seconds: float
    # The platform's pods in the latest pass. None if they were not read.
    pods: Callable[[], Sequence[Pod] | None]
    cli: Callable[[], str]
    # Whether these outcomes stop the play already, which no settling would change.
    is_lost: Callable[[Sequence[Outcome]], bool]
    _counts: dict[tuple[str, str, str], int] | None = field(default=None, init=False)

    def forget(self) -> None:
        """A restart while the cluster was known to be unwell is no news."""
        self._counts = None

    def restarts(self, outcomes: Sequence[Outcome]) -> list[Finding]:
        """One for each workload with a container that has restarted since the last look."""
        pods, earlier = self.pods(), self._counts
        if pods is None:
            return []
        self._counts = {(pod.namespace, pod.name, one.name): one.restarts for pod in pods for one in pod.containers}
        if earlier is None:
            return []
        # Those have a finding of their own, which may be waived.
        failed = {f.subject for outcome in outcomes for f in outcome.findings if f.status == FAIL}
        found: dict[Ref, Finding] = {}
        for pod in pods:
            for container in pod.containers if pod.restart_policy == "Always" and pod.workload not in failed else ():
                if container.restarts > earlier.get((pod.namespace, pod.name, container.name), 0):
                    found.setdefault(pod.workload, self._finding(pod, container))
        return list(found.values())

    def _finding(self, pod: Pod, container: Container) -> Finding:
        status = dig(container.death, "exitCode")
        message = f"The container {container.name} of {pod.name} on {pod.node} has restarted again, "
        message += (
            f"so it does not stay up for {self.seconds:g} seconds. It has had {counted(container.restarts, 'restart')}"
        )
        message += "." if status is None else f", and last exited with {status}."
        logs = command(self.cli(), "logs", "-n", pod.namespace, pod.name, "-c", container.name, "--previous")
        fix = shell(logs, purpose="The end of its last run's log says why it died.")
        return Finding(
            UNSETTLED, status=FAIL, subject=pod.workload, message=message, fix=fix, details=pods_details([pod])
        )


def with_restarts(outcomes: list[Outcome], restarts: Sequence[Finding]) -> list[Outcome]:
    """They count as pod_health's, whose pods they are."""
    for outcome in outcomes:
        if outcome.check is pod_health:
            outcome.findings += restarts
    return outcomes
