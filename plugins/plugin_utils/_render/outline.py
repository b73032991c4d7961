"""Arrange findings as every format shows them: repeats as one entry, and symptoms beneath their cause."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ...module_utils._model.results import FindingRecord, Row
from ...module_utils._model.statuses import ERROR, FAIL, UNKNOWN, WARN, Status
from ...module_utils._model.text import counted, listed
from ...module_utils._run.gate import RUN
from .._report.about_run import NO_RESULT, run_finding
from .._report.shape import Report
from .steps import ShownFix, shown_fix

T = TypeVar("T")
# Lists of names, by their labels.
Names = dict[str, list[str]]
# A longer chain of causes goes on as siblings at this depth.
MAX_DEPTH = 6
# How many entries of one kind of fault are shown before other kinds.
OF_A_KIND = 3
_NAMED_IN_A_TITLE = 3
FORETOLD = "The pre-check warned of this"
# These say that a check had nothing to look at, in the same words for every check that needed it.
GAP_CODES = ("unreadable", "not_carried", NO_RESULT)


@dataclass(eq=False)
class Entry:
    """Findings that say the same thing of several hosts or objects, and all that they explain."""

    findings: list[FindingRecord]
    symptoms: list[Entry] = field(default_factory=list)

    @property
    def first(self) -> FindingRecord:
        return self.findings[0]

    @property
    def hosts(self) -> list[str]:
        return _distinct(finding["host"] for finding in self.findings)

    @property
    def covered(self) -> list[str]:
        """Every host and node that it is about."""
        return _distinct([*self.hosts, *(name for finding in self.findings for name in covered_by(finding))])

    @property
    def machines(self) -> list[str]:
        """Those, and the nodes that it depends on."""
        return _distinct([*self.covered, *(node for finding in self.findings for node in finding.get("nodes", ()))])

    @property
    def covers(self) -> Names:
        """All that it is about. A list is left out where the title names the whole of it."""
        hosts = self.hosts
        objects = [one["subject"] for one in self.findings if _on_host(one) is None and not _is_of_node(one)]
        groups = {
            "Objects": _distinct(objects) if len(self.subjects) > _NAMED_IN_A_TITLE else [],
            "Hosts": hosts,
            "Nodes": self.covered[len(hosts) :],
        }
        return {
            label: names
            for label, names in groups.items()
            if names and (label == "Objects" or names_beside(names, self.title))
        }

    @property
    def checks(self) -> list[str]:
        return _distinct(finding["check"] for finding in self.findings)

    @property
    def subjects(self) -> list[str]:
        return _distinct(finding["subject"] for finding in self.findings)

    @property
    def title(self) -> str:
        subjects, hosts = self.subjects, self.hosts
        if len(subjects) > 1 and hosts and (what := _on_host(self.first)) is not None:
            where = listed(hosts) if len(hosts) <= _NAMED_IN_A_TITLE else counted(len(hosts), "host")
            return f"{what} on {where}" if what else where
        if len(subjects) <= _NAMED_IN_A_TITLE:
            return listed(subjects)
        if all(map(_is_of_node, self.findings)):
            return counted(len(subjects), "node")
        return f"{subjects[0]} and {len(subjects) - 1} others"

    @property
    def tags(self) -> list[str]:
        return _distinct([self.first["change"], "waived" if self.first["waiver"] else None])

    @property
    def differences(self) -> list[str]:
        """What changed beneath it, but for what its message says already."""
        return [text for text in self.first.get("differences", ()) if text not in self.first["message"]]

    @property
    def forecasts(self) -> list[str]:
        """What the pre-check said of it. One host speaks for all."""
        told = next(filter(None, (finding.get("foretold_by") for finding in self.findings)), [])
        return [earlier["message"] for earlier in told]

    @property
    def notes(self) -> list[str]:
        """What follows the message in plain text."""
        forecasts = [f"{FORETOLD}: {text}" for text in self.forecasts]
        return [*self.differences, *forecasts, *filter(None, [self.whose])]

    @property
    def whose(self) -> str:
        """Says whose message and fix are shown, where the others' differ."""
        if not self.variants:
            return ""
        start = f"The message and the fix are those for {self.first['subject']}."
        if self.other_fixes():
            return f"{start} The others have the same fault, and fixes of their own."
        if any(one["remedy"] != self.first["remedy"] for one in self.variants):
            return f"{start} For each of the others, put its name in the fix."
        return f"The message is that for {self.first['subject']}. The others have the same fault and the same fix."

    @property
    def variants(self) -> list[FindingRecord]:
        """Those of its findings whose words or fix are not the first's."""
        return [one for one in self.findings if any(one[key] != self.first[key] for key in ("message", "remedy"))]

    @property
    def is_gap(self) -> bool:
        return self.first["code"] in GAP_CODES or self.first["status"] == UNKNOWN

    @property
    def blocks(self) -> bool:
        return any(entry.first["blocking"] for entry in self.tree())

    @property
    def explains(self) -> int:
        return sum(len(entry.findings) for entry in self.tree()) - len(self.findings)

    @property
    def fix(self) -> ShownFix:
        hosts = _distinct(one["host"] for one in self.findings if one["remedy"] == self.first["remedy"])
        return shown_fix(self.first, hosts)

    def other_fixes(self) -> list[Entry]:
        """Its findings whose fix is not the first's with another name in it, those with one fix together."""
        pattern = _nameless_fix(self.first)
        others = [
            one for one in self.findings if one["remedy"] != self.first["remedy"] and _nameless_fix(one) != pattern
        ]
        return [Entry(same) for same in grouped(others, lambda finding: finding["remedy"])]

    def graver(self) -> list[Entry]:
        """A cause that only warns may be wrong, or be let be. The failures beneath it then need their own fixes."""
        return self.failures_below()[:OF_A_KIND] if self.first["status"] != FAIL else []

    def changes_below(self) -> list[str]:
        """What changed beneath its symptoms, each change once, but for what its own message says."""
        subject_of: dict[str, str] = {}
        for entry in self.tree():
            for text in entry.first.get("differences", ()):
                subject_of.setdefault(text, "" if entry is self else entry.title)
        told = self.first["message"]
        return [f"{name}: {text}" for text, name in subject_of.items() if name and text.split(": ")[-1] not in told]

    def failures_below(self) -> list[Entry]:
        """The symptoms that fail, one of each kind, with a fix that is not this one's."""
        failing = [entry for symptom in self.symptoms for entry in symptom.tree() if entry.first["status"] == FAIL]
        firsts = [kind[0] for kind in alike(failing) if kind[0].first["code"] != self.first["code"]]
        return [entry for entry in firsts if entry.first["remedy"] not in ("", self.first["remedy"])]

    def tree(self) -> Iterator[Entry]:
        yield self
        for symptom in self.symptoms:
            yield from symptom.tree()


@dataclass
class Outline:
    """Each tree is in one section, by the worst thing in it that is not waived."""

    causes: list[Entry] = field(default_factory=list)
    unchecked: list[Entry] = field(default_factory=list)
    warnings: list[Entry] = field(default_factory=list)
    waived: list[Entry] = field(default_factory=list)


def outline_of(report: Report) -> Outline:
    roots, symptoms = _forest(all_findings(report))
    outline = Outline()
    for entry in sorted(_entries(roots, symptoms), key=_urgency):
        _section(outline, entry).append(entry)
    return outline


def all_findings(report: Report) -> list[FindingRecord]:
    """The findings, and one for each row that is in trouble without having any, so that no format can miss it."""
    explained = {(finding["check"], finding["host"]) for finding in report["findings"]}
    checks = {check for check, _ in explained}
    bare = [
        row
        for row in report["checks"]
        if row["status"] in (ERROR, UNKNOWN)
        and (row["id"], row["host"]) not in explained
        and (row["host"] or row["id"] not in checks)
    ]
    return [*report["findings"], *(_row_as_finding(row, report) for row in bare)]


def alike(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Entries of one kind of fault together, for formats that show the first and count the rest."""

    def kind(entry: Entry) -> Hashable:
        first = entry.first
        # Two reasons for not reading the cluster are two things to fix; 200 hosts that are down are one.
        reason = first["message"] if entry.is_gap and not first["host"] else None
        return first["check"], first["code"], first["status"], first["blocking"], bool(first["waiver"]), reason

    return grouped(entries, kind)


def varied(entries: Sequence[Entry]) -> list[Entry]:
    """A few of each kind first, so that a fault on 200 nodes does not bury the one that follows it."""
    kinds = alike(entries)
    return [entry for kind in kinds for entry in kind[:OF_A_KIND]] + [e for kind in kinds for e in kind[OF_A_KIND:]]


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def covered_by(finding: FindingRecord) -> list[str]:
    """A report of a release before 1.2.0 lacks `covers`."""
    return finding["covers"] if "covers" in finding else _distinct([finding["host"], *finding.get("nodes", ())])


def names_beside(names: Iterable[str], text: str) -> list[str]:
    """Those that the text does not name."""

    def is_named(name: str) -> bool:
        return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))

    return [name for name in _distinct(names) if not is_named(name)]


def _is_of_node(finding: FindingRecord) -> bool:
    return finding["subject"].startswith("Node/") and finding["subject"][len("Node/") :] in covered_by(finding)


def _nameless_fix(finding: FindingRecord) -> tuple[str, ...]:
    name = finding["host"] or finding["subject"].rpartition("/")[2]
    return tuple("" if word == name else word for word in re.split(r"([\s=/'\"]+)", finding["remedy"]))


def _row_as_finding(row: Row, report: Report) -> FindingRecord:
    finding = run_finding(
        NO_RESULT,
        row["host"] or "cluster",
        row["reason"] or "There is no result.",
        "",
        Status(row["status"]),
        row["host"],
    )
    blocking = report["blocked"] and row["status"] in report["fail_on"]
    return {**finding, "id": f"{row['id']}:no_result:{finding['subject']}", "check": row["id"], "blocking": blocking}


def _forest(findings: Iterable[FindingRecord]) -> tuple[list[FindingRecord], dict[str, list[FindingRecord]]]:
    """Causes come first in a report, so a link to a finding not yet seen is no link, and there is no cycle."""
    roots: list[FindingRecord] = []
    symptoms: dict[str, list[FindingRecord]] = defaultdict(list)
    ancestry: dict[str, tuple[str, ...]] = {}
    for finding in findings:
        above = ancestry.get(finding["caused_by"] or "", ())[:MAX_DEPTH]
        (symptoms[above[-1]] if above else roots).append(finding)
        ancestry.setdefault(finding["id"], (*above, finding["id"]))
    return roots, symptoms


def _entries(findings: Sequence[FindingRecord], symptoms: dict[str, list[FindingRecord]]) -> list[Entry]:
    return [
        Entry(same, _entries([symptom for cause in same for symptom in symptoms.pop(cause["id"], [])], symptoms))
        for same in grouped(findings, _sameness)
    ]


def _sameness(finding: FindingRecord) -> Hashable:
    if same_as := finding.get("same_as"):
        return same_as, finding["change"]
    words = [finding[key] for key in ("code", "status", "message", "change", "waiver", "blocking")]
    fix = _nameless_fix(finding) if _is_of_node(finding) else finding["remedy"]
    return *words, fix, _on_host(finding), None if finding["code"] in GAP_CODES else finding["check"]


def _on_host(finding: FindingRecord) -> str | None:
    """The WHAT of a subject HOST:WHAT; empty for the host itself, and None for any other subject."""
    host, subject = finding["host"], finding["subject"]
    return subject[len(host) + 1 :] if host and f"{subject}:".startswith(f"{host}:") else None


def _urgency(root: Entry) -> tuple[bool, bool]:
    """What stops the play must not be cut off, least of all an error that puts the whole run in doubt."""
    return not root.blocks, not (root.first["check"] == RUN and root.first["status"] == ERROR)


def _section(outline: Outline, root: Entry) -> list[Entry]:
    live = [entry for entry in root.tree() if not entry.first["waiver"]]
    faults = [entry.first for entry in live if not entry.is_gap]
    if any(fault["status"] in (FAIL, ERROR) or fault["blocking"] for fault in faults):
        return outline.causes
    if not live:
        return outline.waived
    if any(entry.first["status"] == ERROR or entry.first["blocking"] for entry in live):
        return outline.unchecked
    return outline.warnings if any(fault["status"] == WARN for fault in faults) else outline.unchecked


def _distinct(names: Iterable[str | None]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name]
