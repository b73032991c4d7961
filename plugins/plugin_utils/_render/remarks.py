"""What no finding tells: what was left out of the run, and the checks' advice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ...module_utils._checks.declaration import ClusterCheck, HostCheck
from ...module_utils._checks.registry import CHECKS
from ...module_utils._model.results import Row
from ...module_utils._model.text import counted, listed
from ...module_utils._run.gate import RUN
from .._report.shape import Report
from . import wording
from .outline import Outline


@dataclass(frozen=True)
class Remark:
    checks: list[str]
    hosts: list[str]
    text: str

    @property
    def about(self) -> str:
        checks = listed(self.checks) if len(self.checks) <= 3 else f"{len(self.checks)} checks"
        return f"{checks} on {wording.hosts(self.hosts)}" if self.hosts else checks


def left_out(report: Report) -> list[Remark]:
    """All that was not checked without costing the verdict. The operator's own choices come first."""
    return [*_by_choice(report), *_of_rows(report, "unchecked")]


def gaps(outline: Outline) -> list[Remark]:
    """What could not be seen, in the form of what was left out."""
    return [Remark(entry.checks, entry.hosts, entry.first["message"]) for entry in outline.unchecked]


def extent(remarks: Iterable[Remark]) -> str:
    """How many checks these cost. One reason may cost twenty, and one check may have three."""
    checks = {check for remark in remarks for check in remark.checks} - {RUN}
    return f"{counted(len(checks), 'check')}, in whole or in part" if checks else ""


def advice(report: Report) -> list[Remark]:
    rehearsal = report.get("rehearsal")
    offer = [Remark(["rehearsal"], [], rehearsal["note"])] if rehearsal and rehearsal["note"] else []
    return [*_of_rows(report, "advice"), *offer]


def _by_choice(report: Report) -> list[Remark]:
    ran = {row["id"] for row in report["checks"]}
    platform = report["cluster"]["platform"] if report["cluster"] else None
    absent = [
        check
        for check in CHECKS
        if check.id not in ran and report["phase"] in check.phases and platform in (None, *check.platforms)
    ]
    if only := wording.chosen_checks(report):
        remarks = [
            Remark(
                [c.id for c in absent if not (isinstance(c, ClusterCheck) and c.layout)],
                [],
                f"Only {listed(only, 12)} ran, as was asked.",
            )
        ]
    elif "nodes" in report:
        why = "One node's gate leaves these to pre_upgrade and post_upgrade."
        remarks = [Remark([c.id for c in absent if not (isinstance(c, ClusterCheck) and c.layout)], [], why)]
    else:
        why = "No inventory was given, so nothing on the hosts was looked at. Add -i INVENTORY --become."
        if report.get("fleet"):
            why = "A fleet's run reads no hosts. For those, check this cluster alone, with its own inventory."
        remarks = [
            Remark([c.id for c in absent if isinstance(c, HostCheck) and report.get("inventory") is False], [], why)
        ]
    return [remark for remark in remarks if remark.checks]


def _of_rows(report: Report, key: Literal["unchecked", "advice"]) -> list[Remark]:
    rows_with: dict[str, list[Row]] = defaultdict(list)
    for row in report["checks"]:
        for text in row.get(key, ()):
            rows_with[text].append(row)
    return [
        Remark(
            list(dict.fromkeys(row["id"] for row in rows)),
            list(dict.fromkeys(r["host"] for r in rows if r["host"])),
            text,
        )
        for text, rows in rows_with.items()
    ]
