"""Learn cheaply whether a wait on a live cluster must go on. One finding that still stands is reason enough."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Collection, Sequence

from .._checks.common.pods.workloads import Workload
from .._checks.workloads.rollout_codes import ROLLOUT_CODES
from .._evidence.focus import Focus
from .._evidence.kinds import DAEMON_SETS, DEPLOYMENT_CONFIGS, DEPLOYMENTS, NODES, PODS, STATEFUL_SETS
from .._formats.objects import dig
from .._formats.selectors import selector_text
from .._model.codes import UNREADABLE
from .._model.errors import Unreadable
from .._model.findings import Finding
from .._model.refs import Ref
from .._sources.live.source import LiveSource
from .runner import Outcome
from .waiting import FaultId, Pending, pending_in

# When this many findings have cleared in a row, a whole pass is the quicker way to learn of the rest.
MOST_CLEARED = 5
# A finding that plainly stands is still judged again, since it may have got stuck. That happens at most this
# often, and may read as many bytes as a whole pass in this long.
SHORTEST_REST, SECONDS_PER_PASS = 30, 900
# So that a tiny cluster, of which any check reads a large share, is not left alone for minutes.
SMALLEST_PASS = 256 * 1024
_WORKLOADS = {kind.kind: kind for kind in (DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS, DEPLOYMENT_CONFIGS)}


class Poller:
    def __init__(
        self, source: LiveSource, judge: Callable[[str, Focus | None], Outcome], statuses: Collection[str]
    ) -> None:
        self._source, self._judge, self._statuses = source, judge, statuses
        self._pass_bytes = 0
        self._judge_at = 0.0
        # If one of these is pending again, a narrowed run may be unable to see it.
        self._thought_cleared: set[FaultId] = set()

    def __call__(self, pending: Sequence[Pending]) -> list[Pending]:
        if not self._pass_bytes:
            self._pass_bytes = max(self._source.client.bytes_read, SMALLEST_PASS)
            self._judge_at = time.monotonic() + SHORTEST_REST
        self._source.begin_pass()
        queue = sorted((one for one in pending if not _is_outage(one)), key=_longest_first) or [pending[0]]
        for _look in range(MOST_CLEARED):
            first, *rest = queue
            if time.monotonic() < self._judge_at and self._plainly_stands(first.finding):
                return queue
            found, is_whole = self._judge_again(first)
            if outages := [one for one in found if _is_outage(one)]:
                return outages if _is_outage(first) else [outages[0], *queue]
            queue = [*found, *(one for one in rest if not _is_replaced(one, first, is_whole))]
            if found or not queue:
                return queue
        return []

    def _plainly_stands(self, finding: Finding) -> bool:
        """By one or two single objects, where the check would read hundreds."""
        if finding.subject.kind not in (*_WORKLOADS, PODS.kind):
            return False
        with contextlib.suppress(Unreadable):
            workload = self._workload(finding.subject) if finding.code in ROLLOUT_CODES else None
            if workload and _has_pods_to_replace(workload):
                return True
            if pods := [ref for ref in (finding.subject, *finding.affects) if ref.kind == PODS.kind]:
                return self._is_unwell(min(pods))
        return False

    def _judge_again(self, one: Pending) -> tuple[list[Pending], bool]:
        """What is pending now, and whether that is of the whole check, and not just of this finding's subject."""
        before = self._source.client.bytes_read
        focus = None if one.id in self._thought_cleared else self._focus(one.finding.subject)
        found = pending_in([self._judge(one.check.id, focus)], self._statuses)
        share = (self._source.client.bytes_read - before) / self._pass_bytes
        self._judge_at = time.monotonic() + max(SHORTEST_REST, share * SECONDS_PER_PASS)
        if focus:
            found = [new for new in found if new.finding.subject == focus.subject or _is_outage(new)]
            self._thought_cleared |= set() if found else {one.id}
        return found, focus is None

    def _focus(self, subject: Ref) -> Focus | None:
        if not subject.namespace:
            return Focus(subject) if subject.kind == NODES.kind else None
        with contextlib.suppress(Unreadable):
            if workload := self._workload(subject):
                selector = dig(workload.item, "spec.selector", {})
                is_plain = subject.kind == DEPLOYMENT_CONFIGS.kind
                return Focus(subject, selector_text({"matchLabels": selector} if is_plain else selector))
        return Focus(subject)

    def _workload(self, subject: Ref) -> Workload | None:
        if subject.kind not in _WORKLOADS:
            return None
        items = self._source.objects(_WORKLOADS[subject.kind].where(namespace=subject.namespace, name=subject.name))
        return Workload(subject.kind, items[0]) if items else None

    def _is_unwell(self, ref: Ref) -> bool:
        pods = self._source.objects(PODS.where(namespace=ref.namespace, name=ref.name))
        return any(not pod.finished and (pod.deleted or not pod.ready) for pod in pods)


def _has_pods_to_replace(workload: Workload) -> bool:
    """By its own counters. Where old pods are kept on purpose, those say nothing."""
    item = workload.item
    if workload.on_delete or dig(item, "spec.paused") or dig(item, "spec.updateStrategy.rollingUpdate.partition"):
        return False
    if workload.kind == DAEMON_SETS.kind:
        return workload.counter("updatedNumberScheduled") < workload.desired
    return workload.counter("updatedReplicas") < max(workload.desired, workload.counter("replicas"))


def _is_outage(one: Pending) -> bool:
    return one.finding.code is UNREADABLE


def _is_replaced(one: Pending, judged: Pending, is_whole: bool) -> bool:
    return one.check is judged.check and (is_whole or one.finding.subject == judged.finding.subject)


def _longest_first(one: Pending) -> tuple[float, bool]:
    return -one.finding.patience, not one.finding.code.unfinished
