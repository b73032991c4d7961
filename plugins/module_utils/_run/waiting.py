"""Wait for as long as that can help. The verdict always comes from a last pass of every check."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._checks.control_plane.cluster_version.check import UNCHANGED
from .._checks.declaration import Check
from .._model.findings import FOREVER, QUOTED, Finding
from .._model.statuses import DEFAULT_FAIL_ON
from .._model.text import bounded
from .gate import FailOn
from .runner import Outcome
from .settling import LOOKS, Settling, with_restarts

# Pauses grow until one pause and the last pass together take about this long. A slow pass still gets SHORT_PAUSE.
NOTICE_SECONDS = 11.0
FIRST_PAUSE, SHORT_PAUSE = 1.0, 3.0
# An unchanged progress line is repeated this often, so that the run does not look hung.
REMINDER_SECONDS = 60
FaultId = tuple[str, str, str]
_TIME_UNIT = re.compile(r"(second|minute|hour|day)s?\W*")


@dataclass(frozen=True)
class Pending:
    """A finding that may clear by itself."""

    check: Check
    finding: Finding

    @property
    def id(self) -> FaultId:
        return self.check.id, self.finding.code.name, str(self.finding.subject)

    @property
    def state(self) -> str:
        """Its message, without what changes while nothing happens: ages, counters, ids and the quoted line."""
        words = self.finding.message.replace(self.finding.details.get(QUOTED) or "", "").split()
        return " ".join(word for word in words if not (re.search(r"\d", word) or _TIME_UNIT.fullmatch(word)))


@dataclass
class _History:
    """What a wait has seen of one fault. To go round in a circle, as a crash loop does, is not to move on."""

    moved_at: float = 0
    lowest_count: float = FOREVER
    states: set[str] = field(default_factory=set)

    def note(self, one: Pending, now: float) -> None:
        count, state = one.finding.details.get("count", 1), one.state
        if count < self.lowest_count or state not in self.states:
            self.moved_at = now
        self.lowest_count = min(self.lowest_count, count)
        self.states.add(state)


Progress = Callable[[str], None]
# Runs the checks that have these ids.
RunChecks = Callable[[Collection[str]], list[Outcome]]
# Takes what was pending, and gives what may still be. It only says when the next whole pass is worth its cost.
Poll = Callable[[Sequence[Pending]], list[Pending]]


def statuses_waited_for(params: Mapping[str, Any]) -> set[str]:
    """The roles leave the stop to the report, so their `fail_on` comes as part of `policy`."""
    given = (params.get("policy") or params).get("fail_on")
    return {*DEFAULT_FAIL_ON, *FailOn.parse(given).statuses}


def pending_in(outcomes: Iterable[Outcome], statuses: Collection[str]) -> list[Pending]:
    # An update that was asked for a moment ago shows only as the warning that nothing has moved.
    return [
        Pending(outcome.check, finding)
        for outcome in outcomes
        for finding in (*outcome.findings, *outcome.awaited)
        if finding.patience and (finding.status in statuses or finding.code is UNCHANGED)
    ]


def wait_for(
    checks: Collection[str],
    run: RunChecks,
    timeout: float,
    progress: Progress,
    statuses: Collection[str],
    poll: Poll | None = None,
    settling: Settling | None = None,
) -> tuple[list[Outcome], bool]:
    """Return every check's outcome, and whether there was a wait. By default a poll runs the pending checks."""

    def run_pending(pending: Sequence[Pending]) -> list[Pending]:
        return pending_in(run({one.check.id for one in pending}), statuses)

    wait, clean_looks = _Wait(timeout, progress), 0
    while True:
        began = wait.elapsed
        outcomes = run(checks)
        longest_pause = max(SHORT_PAUSE, NOTICE_SECONDS - (wait.elapsed - began))
        pending = wait.within_patience(pending_in(outcomes, statuses))
        if settling and not pending and not settling.is_lost(outcomes):
            restarts = settling.restarts(outcomes)
            clean_looks = 1 if restarts else clean_looks + 1
            # A settling that has begun may outlast the wait, but none begins anew once that is over.
            if clean_looks == LOOKS or (restarts and wait.is_over):
                return with_restarts(outcomes, restarts), wait.has_paused
            wait.settle(settling.seconds, restarts, is_first=clean_looks == 1)
            continue
        if not pending or wait.is_over:
            return outcomes, wait.has_paused
        if settling:
            clean_looks = 0
            settling.forget()
        while pending and wait.pause(pending, longest_pause):
            pending = wait.within_patience((poll or run_pending)(pending), in_place_of=pending)


class _Wait:
    def __init__(self, timeout: float, progress: Progress) -> None:
        self._timeout, self._progress = timeout, progress
        self._started = time.monotonic()
        self._pause = FIRST_PAUSE
        self._histories: dict[FaultId, _History] = {}
        self._last_line, self._last_said = "", 0.0
        self.has_paused = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_over(self) -> bool:
        return self.elapsed >= self._timeout

    def within_patience(self, found: list[Pending], in_place_of: Sequence[Pending] | None = None) -> list[Pending]:
        """A fault's patience counts anew when its count falls, its state moves on, or it clears and comes back."""
        looked_for = set(self._histories) if in_place_of is None else {one.id for one in in_place_of}
        for cleared in looked_for - {one.id for one in found}:
            del self._histories[cleared]
        now = self.elapsed
        for one in found:
            self._histories.setdefault(one.id, _History()).note(one, now)
        return [one for one in found if now - self._histories[one.id].moved_at < one.finding.patience]

    def pause(self, pending: Sequence[Pending], longest: float) -> bool:
        """Whether there is time left after it."""
        line = _describe(pending)
        if line != self._last_line or self.elapsed - self._last_said >= REMINDER_SECONDS:
            self._progress(f"Waiting ({self.elapsed:.0f}s of {self._timeout:.0f}s): {line}")
            self._last_line, self._last_said = line, self.elapsed
        time.sleep(max(0, min(self._pause, self._timeout - self.elapsed)))
        self._pause, self.has_paused = min(self._pause * 1.5, longest), True
        return not self.is_over

    def settle(self, seconds: float, restarts: Sequence[Finding], is_first: bool) -> None:
        """The pause between two clean looks."""
        if is_first:
            news = bounded(restarts[0].message, 200) if restarts else "Nothing is left to wait for."
            self._progress(f"Settling ({self.elapsed:.0f}s): {news} Watching for {seconds:g}s that health lasts.")
        time.sleep(seconds / (LOOKS - 1))
        self.has_paused = True


def _describe(pending: Sequence[Pending]) -> str:
    more = f" (and {len(pending) - 1} more)" if len(pending) > 1 else ""
    return bounded(f"{pending[0].finding.subject}: {pending[0].finding.message}", 200) + more
