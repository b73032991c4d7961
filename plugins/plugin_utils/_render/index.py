"""What the page's links lead to, and by which machines its filter finds each entry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._report.shape import Report
from .outline import Entry, Outline


class Index:
    def __init__(self, report: Report, outline: Outline) -> None:
        roots = [*outline.causes, *outline.unchecked, *outline.warnings, *outline.waived]
        entries = [entry for root in roots for entry in root.tree()]
        self.anchors = {entry: f"f{number}" for number, entry in enumerate(entries, 1)}
        self.by_id = {finding["id"]: self.anchors[entry] for entry in entries for finding in entry.findings}
        # A check's result leads to its first finding on that host.
        self.by_row: dict[tuple[str, str | None], str] = {}
        self._of_subject: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            for finding in entry.findings:
                self.by_row.setdefault((finding["check"], finding["host"]), self.anchors[entry])
                if "/" in finding["subject"]:
                    self._of_subject[finding["subject"]] += Entry([finding]).covered
        self._cause_of = {symptom: entry for entry in entries for symptom in entry.symptoms}
        pairs = [(host["name"], host["node"]) for host in report["hosts"] if host["node"]]
        self._other_name = dict(pairs) | {node: host for host, node in pairs}

    def aliases(self, names: Iterable[str]) -> str:
        """A machine is found by its name in the inventory, and by its Node's."""
        both = (one for name in names for one in (name, self._other_name.get(name, name)))
        return " ".join(dict.fromkeys(both)).lower()

    def machines_below(self, roots: Iterable[Entry]) -> str:
        return self.aliases(name for root in roots for entry in root.tree() for name in self.machines_of(entry).split())

    def machines_of(self, entry: Entry) -> str:
        """A finding about a workload may name no node. Another about the same workload does, or else its cause."""
        names = [*entry.machines, *(name for subject in entry.subjects for name in self._of_subject[subject])]
        if not names and entry in self._cause_of:
            return self.machines_of(self._cause_of[entry])
        return self.aliases(names)
