"""Run one check, and turn what it yields or raises into a row and findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._checks.declaration import Check
from .._model.codes import INTERNAL_ERROR, NOT_CARRIED, UNREADABLE, Code
from .._model.errors import OUT_OF_MEMORY, BadInput, NotApplicable, NotCarried, NotEnabled, Unreadable
from .._model.findings import FOREVER, QUOTED, Advice, Await, Event, Examined, Finding, Gap, Note, Observe, Withdraw
from .._model.fixes import Fix, as_fix
from .._model.libraries import missing_library
from .._model.plan import Run
from .._model.refs import WHOLE_CLUSTER, Ref
from .._model.results import FindingRecord, Result, Row, finding_record, in_order, row_record
from .._model.statuses import ERROR, PASS, SKIP, UNKNOWN, Status, verdict_of, worst
from .._model.versions import Version
from .._releases.known import KNOWN_THROUGH
from .selection import SKIPPED_BY_USER

BEYOND_THE_TABLES = "is not known: the collection knows up to"


@dataclass
class Outcome:
    check: Check
    host: str | None = None
    findings: list[Finding] = field(default_factory=list)
    # None until the check says how much it has looked at.
    examined: int | None = None
    reasons: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    skipped: bool = False
    # Whether it stopped for want of evidence.
    interrupted: bool = False
    observation: Any = None
    # The ids of the host's findings that a comparison overrules.
    withdrawn: set[str] = field(default_factory=set)
    # What only the report will show, and a wait holds for all the same.
    awaited: list[Finding] = field(default_factory=list)

    @property
    def status(self) -> Status:
        return worst([SKIP if self.skipped else PASS, *(finding.status for finding in self.findings)])

    def row(self) -> Row:
        reason = " ".join(dict.fromkeys(self.reasons))
        return row_record(
            self.check.id, self.host, self.status, self.examined or 0, reason, self.unchecked, self.advice
        )

    def records(self) -> list[FindingRecord]:
        return [finding_record(self.check.id, finding, self.host) for finding in self.findings]

    def add(self, event: Event) -> None:
        if isinstance(event, Finding):
            if event.code not in self.check.codes:
                raise LookupError(f"the code {event.code.name} is not declared")
            if event.code.explained_by and event.depends_on is None and not (self.host or event.host):
                raise LookupError(
                    f"the code {event.code.name} is explained by others, and its finding has no depends_on"
                )
            self.findings.append(event)
        elif isinstance(event, Examined):
            self.examined = (self.examined or 0) + event.count
        elif isinstance(event, Gap):
            fix = event.fix or "Run this check against the live cluster or the running host."
            self._without_answer(NOT_CARRIED, UNKNOWN, event.reason, fix)
        elif isinstance(event, Note):
            self.reasons.append(event.reason)
            self.unchecked.append(event.reason)
        elif isinstance(event, Advice):
            self.reasons.append(event.text)
            self.advice.append(event.text)
        elif isinstance(event, Observe):
            self.observation = event.data
        elif isinstance(event, Withdraw):
            self.withdrawn.update(event.ids)
        elif isinstance(event, Await):
            self.awaited.append(event.finding)

    def add_unreadable(self, error: Unreadable) -> None:
        fix = error.fix or "Fix the cause and run the checks again."
        self._without_answer(UNREADABLE, ERROR, error.message, fix, FOREVER if error.transient else 0)

    def add_crash(self, error: Exception) -> None:
        # The exception's text is left out: it may quote a secret that was being parsed.
        message = f"The check stopped on data that it did not expect ({type(error).__name__} in {_place(error)})."
        fix = f"Report this as a bug. To go on without the check, add {self.check.id} to upgrade_guard_skip."
        self._without_answer(INTERNAL_ERROR, ERROR, message, fix)

    def _without_answer(self, code: Code, status: Status, message: str, fix: Fix | str, patience: float = 0) -> None:
        self.reasons.append(message)
        subject = Ref.on_host(self.host) if self.host else WHOLE_CLUSTER
        self.findings.append(
            Finding(code, status=status, subject=subject, message=message, fix=as_fix(fix), patience=patience)
        )


def evaluate(check: Check, events: Callable[[], Iterable[Event]], host: str | None = None) -> Outcome:
    """What the check found before it lost its evidence is kept."""
    outcome = Outcome(check, host)
    try:
        for event in events():
            outcome.add(event)
    except NotApplicable as reason:
        outcome.skipped = True
        outcome.reasons.append(reason.message)
    except NotEnabled as reason:
        outcome.skipped = True
        outcome.add(Note(reason.message))
    except NotCarried as gap:
        outcome.interrupted = True
        outcome.add(Gap(gap.message, gap.fix))
    except Unreadable as error:
        outcome.add_unreadable(error)
    except BadInput:
        raise
    except MemoryError:
        outcome.add_unreadable(Unreadable(OUT_OF_MEMORY))
    except ImportError as error:
        outcome.add_unreadable(missing_library((error.name or "kubernetes").partition(".")[0]))
    except Exception as error:  # one odd object must not cost the other checks
        outcome.add_crash(error)
    return outcome


def concluded(outcome: Outcome, run: Run, running: Version | None) -> Outcome:
    """The rules that no check can forget: silence is no pass, and neither is a release that the tables do not know."""
    if outcome.status is PASS and outcome.examined is None:
        outcome.add(Gap("The check did not examine anything.", "Report this as a bug."))
    minor = max(run.forecasts, default=0)
    if minor > max(KNOWN_THROUGH[1], running.minor if running else 0) and not outcome.skipped:
        reason = f"What Kubernetes 1.{minor} refuses {BEYOND_THE_TABLES} 1.{KNOWN_THROUGH[1]}."
        outcome.add(Gap(reason, f"Update the collection, or read the urgent upgrade notes of 1.{minor}."))
    return outcome


def skipped(check: Check, reason: str, host: str | None = None) -> Outcome:
    return Outcome(check, host, reasons=[reason], unchecked=[reason] if reason == SKIPPED_BY_USER else [], skipped=True)


def result_of(outcomes: Sequence[Outcome], params: Mapping[str, Any]) -> Result:
    if params.get("quote_logs") is False:
        outcomes = [replace(outcome, findings=list(map(_unquoted, outcome.findings))) for outcome in outcomes]
    rows = [outcome.row() for outcome in outcomes]
    findings = in_order(record for outcome in outcomes for record in outcome.records())
    verdict = verdict_of([*(row["status"] for row in rows), *(finding["status"] for finding in findings)])
    return {"verdict": verdict, "checks": rows, "findings": findings}


def observed_by_check(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {o.check.id: o.observation for o in outcomes if o.observation is not None}


def _unquoted(finding: Finding) -> Finding:
    """A known line's cause and fix stay."""
    line = finding.details.get(QUOTED)
    message = finding.message.replace(line, "[not quoted]") if line else finding.message
    details = {key: value for key, value in finding.details.items() if key != QUOTED and not key.endswith("_logs")}
    return replace(finding, message=message, details=details)


def _place(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"{trace.tb_frame.f_code.co_name}, line {trace.tb_lineno}" if trace else "an unknown place"
