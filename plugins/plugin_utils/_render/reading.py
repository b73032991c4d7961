"""The report as people are shown it: its texts bounded, and what was waived marked as such."""

from __future__ import annotations

from ...module_utils._model.statuses import ERROR, FAIL, PASS, SKIP, UNKNOWN, WARN
from .._report.shape import Report
from .inert import inert

# No status of the JSON report, which counts a check whose faults were all waived as passed.
WAIVED = "waived"
SHOWN_STATUSES = (FAIL, ERROR, WARN, UNKNOWN, WAIVED, PASS, SKIP)


def for_reading(report: Report) -> Report:
    shown: Report = inert(report)
    waived = {(finding["check"], finding["host"]) for finding in shown["findings"] if finding["waiver"]}
    for row in shown["checks"]:
        if row["status"] in (PASS, SKIP) and (row["id"], row["host"]) in waived:
            row["status"] = WAIVED
    if waived and shown["verdict"] == PASS:
        shown["verdict"] = WAIVED
    return shown


def worst_shown(statuses: list[str]) -> str:
    return min(statuses, key=SHOWN_STATUSES.index, default=SKIP)
