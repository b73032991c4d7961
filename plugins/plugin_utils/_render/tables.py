"""The report's tables: hosts by checks, before beside after, and rollouts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ...module_utils._model.results import FindingRecord, Row
from ...module_utils._model.statuses import PASS, SKIP
from .._report.shape import EarlierFinding, Report, RolloutProgress
from .outline import grouped
from .reading import SHOWN_STATUSES, worst_shown

# With more hosts than this, those whose results are the same share a row.
MAX_SINGLE_HOSTS = 16
_FATES = ("came true", "worse", "still there", "waived", "not checked again", "resolved")


@dataclass(frozen=True)
class GridRow:
    hosts: list[str]
    about: str
    # The first host's row for each check.
    cells: Mapping[str, Row]


@dataclass(frozen=True)
class Grid:
    checks: list[str]
    rows: list[GridRow]


@dataclass(frozen=True)
class Compared:
    id: str
    hosts: list[str]
    before: str | None
    after: str


def host_grid(report: Report) -> Grid:
    """Hosts in trouble come first. A host without any result still has a row."""
    about = {host["name"]: " ".join([", ".join(host["roles"][:4]), host["version"] or ""]) for host in report["hosts"]}
    cells: dict[str, dict[str, Row]] = {name: {} for name in about}
    for row in report["checks"]:
        if row["host"]:
            cells.setdefault(row["host"], {})[row["id"]] = row

    def results(host: str) -> tuple[str, frozenset[tuple[str, str]]]:
        own = about.get(host, "") if len(cells) > MAX_SINGLE_HOSTS else host
        return own, frozenset((check, row["status"]) for check, row in cells[host].items())

    def rank(host: str) -> int:
        return SHOWN_STATUSES.index(worst_shown([row["status"] for row in cells[host].values()])) if cells[host] else 0

    return Grid(
        list(dict.fromkeys(check for row in cells.values() for check in row)),
        [GridRow(same, about.get(same[0], ""), cells[same[0]]) for same in grouped(sorted(cells, key=rank), results)],
    )


def host_notes(report: Report) -> list[list[Row]]:
    """Why checks did not apply to hosts. Other reasons are told by a finding or a remark."""
    noted = [row for row in report["checks"] if row["host"] and row["reason"] and row["status"] == SKIP]
    return grouped(noted, lambda row: (row["id"], row["status"], row["reason"]))


def comparison(report: Report) -> list[Compared]:
    """Each check that is in trouble now or was before, with the hosts that went the same way together."""
    earlier = report["baseline"]["checks"] if report["baseline"] else []
    before = {(row["id"], row["host"]): row["status"] for row in earlier}
    pairs = [(row, before.get((row["id"], row["host"]))) for row in report["checks"]] if before else []
    notable = [(row, was) for row, was in pairs if {row["status"], was} - {PASS, SKIP, None}]
    rows = []
    for same in grouped(notable, lambda pair: (pair[0]["id"], pair[0]["status"], pair[1])):
        first, was = same[0]
        hosts = [row["host"] for row, _ in same if row["host"]]
        rows.append(Compared(first["id"], hosts, was, first["status"]))
    return sorted(rows, key=lambda row: (SHOWN_STATUSES.index(row.after), row.before == row.after))


def earlier_findings(report: Report) -> list[tuple[str, list[EarlierFinding], FindingRecord | None]]:
    """What the pre-check reported, with what has become of it, and the failure if it came true.

    Those that say the same go together.
    """
    came_true = {told["id"]: finding for finding in report["findings"] for told in finding.get("foretold_by", ())}
    now = {finding["id"]: finding for finding in report["findings"]}
    gone = {finding["id"] for finding in report["resolved"]}
    recorded = report["baseline"].get("findings", []) if report["baseline"] else []
    before = {finding["id"]: finding for finding in [*recorded, *report["resolved"]]}

    def fate(earlier: EarlierFinding) -> str:
        if earlier["id"] in came_true:
            return "came true"
        if found := now.get(earlier["id"]):
            return "waived" if found["waiver"] else "worse" if found["change"] == "worse" else "still there"
        return "resolved" if earlier["id"] in gone else "not checked again"

    groups = grouped(before.values(), lambda earlier: (fate(earlier), earlier["check"], earlier["message"]))
    told = [(fate(same[0]), same, came_true.get(same[0]["id"])) for same in groups]
    return sorted(told, key=lambda group: _FATES.index(group[0]))


def unfinished(rollout: RolloutProgress) -> bool:
    return min(rollout["updated"] or 0, rollout["ready"] or 0) < (rollout["desired"] or 0)
