"""Before and after: how each finding stands against the baseline."""

from __future__ import annotations

from ...module_utils._formats.objects import dig
from ...module_utils._model.findings import FAIL, PASS, STATUSES, WARN
from ...module_utils._model.results import FindingRecord
from .baseline import Baseline, RecordedFinding, entries_of
from .joining import Joined
from .shape import EarlierFinding, EarlierRow

NEW, WORSE, EXISTING = "new", "worse", "existing"


def count_of(finding: FindingRecord) -> int:
    return int(dig(finding, "evidence.count", 1))


def mark_changes(findings: list[FindingRecord], baseline: Baseline) -> None:
    before = {finding["id"]: finding for _check, _host, finding in _recorded(baseline)}
    # A pre-check only warns of some faults, or does not look for them. They have not got worse for that.
    for check in baseline["cluster"]["checks"].values() if baseline["cluster"] else ():
        before |= {finding["id"]: finding for finding in check["rehearsed"] or ()}
    for finding in findings:
        earlier = before.get(finding["id"])
        if earlier is None:
            finding["change"] = NEW
            continue
        rank, earlier_rank = STATUSES.index(finding["status"]), STATUSES.index(earlier["status"])
        is_worse = rank < earlier_rank or (rank == earlier_rank and count_of(finding) > earlier["count"])
        finding["change"] = WORSE if is_worse else EXISTING


def findings_before(baseline: Baseline) -> list[EarlierFinding]:
    return [
        {
            "id": finding["id"],
            "check": check,
            "host": host,
            "status": finding["status"],
            "subject": finding["subject"],
            "message": finding["message"],
        }
        for check, host, finding in _recorded(baseline)
        if finding["status"] in (FAIL, WARN)
    ]


def resolved_since(baseline: Baseline, joined: Joined) -> list[EarlierFinding]:
    """A finding is gone only if its check has looked again, and has nothing else to say of that subject."""
    present = {(finding["check"], finding["subject"]) for finding in joined.findings}

    def is_gone(check: str, host: str | None, subject: str) -> bool:
        # What a host check foretold of one file may have come true in another.
        cleared = (WARN, PASS) if host else () if joined.one_host else (FAIL, WARN, PASS)
        return dig(joined.rows.get((check, host)), "status") in cleared and (check, subject) not in present

    return [old for old in findings_before(baseline) if is_gone(old["check"], old["host"], old["subject"])]


def rows_before(baseline: Baseline) -> list[EarlierRow]:
    return [
        {"id": name, "host": host, "status": check["status"]}
        for host, entry in entries_of(baseline).items()
        for name, check in entry["checks"].items()
    ]


def _recorded(baseline: Baseline) -> list[tuple[str, str | None, RecordedFinding]]:
    return [
        (name, host, finding)
        for host, entry in entries_of(baseline).items()
        for name, check in entry["checks"].items()
        for finding in check["findings"]
    ]
