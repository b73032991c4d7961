"""Decide whether a result stops the play."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._formats.values import as_names
from .._model.codes import Code
from .._model.findings import Finding
from .._model.fixes import by_hand
from .._model.refs import Ref
from .._model.results import FindingRecord, Result, Row, finding_record, in_order
from .._model.statuses import DEFAULT_FAIL_ON, ERROR, FAIL, PASS, SKIP, STATUSES, UNKNOWN, WARN
from .._model.text import bounded, counted

# The `check` of findings that are about the run itself.
RUN = "upgrade_guard"
NOTHING_EXAMINED = Code(
    "nothing_examined",
    "No check examined anything, so nothing can be called healthy.",
    severity=[ERROR],
    fix="Give a kubeconfig, a source or an inventory of the cluster's hosts, and check the only and skip lists.",
)


@dataclass(frozen=True)
class FailOn:
    """The statuses that stop a task or the play."""

    statuses: Sequence[str] = DEFAULT_FAIL_ON

    @classmethod
    def parse(cls, value: object) -> FailOn:
        # Before 2.19, Ansible makes empty text of a null. That is no empty list, which would never fail.
        if value in (None, ""):
            return cls()
        statuses = as_names(value, "fail_on", STATUSES)
        # Whoever stops for a warning does not mean to go on after a failure.
        return cls([FAIL.value, *statuses] if WARN in statuses and FAIL not in statuses else statuses)

    def stops(self, status: str) -> bool:
        return status in self.statuses


def examined_something(rows: Iterable[Row]) -> bool:
    return any(row["status"] in (FAIL, WARN, PASS) or (row["status"] == UNKNOWN and row["examined"]) for row in rows)


def nothing_examined(rows: Sequence[Row], subject: str) -> list[FindingRecord]:
    """The finding for a run that looked at nothing, unless an error already says why."""
    if examined_something(rows) or any(row["status"] == ERROR for row in rows):
        return []
    # What could not be seen explains more than what did not apply.
    reasons = [row["reason"] for row in sorted(rows, key=lambda row: row["status"] == SKIP) if row["reason"]]
    finding = Finding(
        NOTHING_EXAMINED,
        status=ERROR,
        subject=Ref.named(subject),
        message=f"Nothing was examined, so nothing can be called healthy. {reasons[0] if reasons else 'No check ran.'}",
        fix=by_hand(
            "Give it a kubeconfig, a source or an inventory of the cluster's hosts, and check the only and skip lists."
        ),
    )
    return [finding_record(RUN, finding)]


def refuse_empty(result: Result, subject: str) -> Result:
    extra = nothing_examined(result["checks"], subject)
    return {**result, "verdict": ERROR, "findings": in_order(extra + result["findings"])} if extra else result


def gated(result: Result, fail_on: FailOn) -> Result:
    """Add Ansible's `changed`, `failed` and `msg`."""
    blocking = [finding for finding in result["findings"] if fail_on.stops(finding["status"])]
    if not blocking:
        return {**result, "changed": False}
    first = blocking[0]
    more = f" And {counted(len(blocking) - 1, 'more finding')}." if len(blocking) > 1 else ""
    message = f"{first['subject']}: {bounded(first['message'], 600)} Fix: {first['remedy']}{more}"
    return {**result, "changed": False, "failed": True, "msg": message}


def refused(message: str) -> Result:
    """The result of a task whose options are wrong."""
    return {"changed": False, "failed": True, "msg": message, "verdict": ERROR, "checks": [], "findings": []}
