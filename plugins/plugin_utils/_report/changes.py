"""Before and after: how each finding stands against the baseline."""

from __future__ import annotations

from collections.abc import Collection

from ...module_utils._formats.objects import dig
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL, PASS, STATUSES, WARN
from .baseline import Baseline, RecordedFinding, entries_of
from .joining import Joined
from .shape import EarlierFinding, EarlierRow

NEW, WORSE, EXISTING = "new", "worse", "existing"


def recorded_finding(finding: FindingRecord) -> RecordedFinding:
    return {
        "id": finding["id"],
        "status": finding["status"],
        "subject": finding["subject"],
        "message": finding["message"],
        "count": int(dig(finding, "evidence.count", 1)),
        "nodes": [str(node) for node in dig(finding, "evidence.nodes", [])],
        "signature": dig(finding, "evidence.signature", "") or None,
    }


def mark_changes(findings: list[FindingRecord], baseline: Baseline) -> None:
    before = {finding["id"]: finding for _check, _host, finding in recorded_in(baseline)}
    # A pre-check only warns of some faults, or does not look for them. They have not got worse for that.
    for check in baseline["cluster"]["checks"].values() if baseline["cluster"] else ():
        before |= {finding["id"]: finding for finding in check["rehearsed"] or ()}
    for finding in findings:
        finding["change"] = _change(before.get(finding["id"]), recorded_finding(finding), baseline["identity"]["nodes"])


def _change(earlier: RecordedFinding | None, now: RecordedFinding, old_nodes: Collection[str]) -> str:
    if earlier is None:
        return NEW
    has_other_cause = now["signature"] not in (None, earlier["signature"])
    if has_other_cause and earlier["signature"]:
        return NEW
    # A node that joined since was never seen sound, and a list that was cut short does not say which were.
    has_whole_list = len(earlier["nodes"]) >= max(1, earlier["count"])
    struck = [node for node in now["nodes"] if node in old_nodes and node not in earlier["nodes"]]
    # A drain moves other workloads' pods, and their faults with them.
    stays_on_its_node = now["subject"].startswith("DaemonSet/")
    if struck and has_whole_list and (stays_on_its_node or has_other_cause):
        return NEW if set(now["nodes"]).isdisjoint(earlier["nodes"]) else WORSE
    rank, earlier_rank = STATUSES.index(now["status"]), STATUSES.index(earlier["status"])
    return WORSE if rank < earlier_rank or (rank == earlier_rank and now["count"] > earlier["count"]) else EXISTING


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
        for check, host, finding in recorded_in(baseline)
        if finding["status"] in (FAIL, WARN)
    ]


def resolved_since(baseline: Baseline, joined: Joined, came_true: Collection[str]) -> list[EarlierFinding]:
    """A finding is gone only if its check has looked again, and has nothing else to say of that subject."""
    present = {(finding["check"], finding["subject"]) for finding in joined.findings}

    def is_gone(check: str, host: str | None, subject: str) -> bool:
        # What a host check foretold of one file may have come true in another.
        cleared = (WARN, PASS) if host else () if joined.one_host else (FAIL, WARN, PASS)
        return dig(joined.rows.get((check, host)), "status") in cleared and (check, subject) not in present

    gone = [old for old in findings_before(baseline) if is_gone(old["check"], old["host"], old["subject"])]
    return [old for old in gone if old["id"] not in came_true]


def rows_before(baseline: Baseline) -> list[EarlierRow]:
    return [
        {"id": name, "host": host, "status": check["status"]}
        for host, entry in entries_of(baseline).items()
        for name, check in entry["checks"].items()
    ]


def recorded_in(baseline: Baseline) -> list[tuple[str, str | None, RecordedFinding]]:
    return [
        (name, host, finding)
        for host, entry in entries_of(baseline).items()
        for name, check in entry["checks"].items()
        for finding in check["findings"]
    ]
