"""JUnit XML for CI: a case for each check and host, red exactly where the play is stopped."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import ERROR, FAIL, PASS, SKIP, UNKNOWN, WARN
from ...module_utils._model.text import bounded
from ...module_utils._run.gate import RUN
from .._report.shape import Report
from . import wording
from .inert import inert
from .nodes import node_groups
from .outline import Entry, all_findings, grouped, names_beside

MAX_FINDINGS_IN_A_CASE = 20
_COUNTERS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


@dataclass
class _Case:
    name: str
    host: str | None
    status: str | None = None
    reason: str | None = None
    findings: list[FindingRecord] = field(default_factory=list)


def render_junit(report: Report) -> str:
    report = inert(report)
    root = Element("testsuites", name=f"{RUN}.{report['name']}")
    for cases in sorted(grouped(_cases(report), lambda case: case.host), key=lambda cases: bool(cases[0].host)):
        place = cases[0].host or "cluster"
        suite = SubElement(root, "testsuite", name=place, timestamp=report["generated_at"].removesuffix("Z"))
        if len(root) == 1:
            properties = SubElement(suite, "properties")
            for label, value in _facts(report):
                SubElement(properties, "property", name=label.lower(), value=value)
        # CI servers take the last dot of a class name for the end of a package.
        classname = f"{report['name']}.{place.replace('.', '_')}"
        for case in cases:
            _judge(SubElement(suite, "testcase", classname=classname, name=case.name, time="0"), case)
        _count(suite)
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _facts(report: Report) -> list[tuple[str, str]]:
    pairs = [
        ("Verdict", report["verdict"]),
        *wording.facts(report),
        *((f"Nodes {label}", ", ".join(names)) for label, names in node_groups(report).items()),
        ("Rehearsed", ", ".join(map(wording.answers, wording.rehearsed(report)))),
        (wording.CHECK_AGAIN, "".join(block.script for block in wording.check_again(report).steps)),
    ]
    return [(label, value) for label, value in pairs if value]


def _cases(report: Report) -> list[_Case]:
    """Rows with their findings. Findings about the run itself get a case for each code."""
    rows = [row for row in report["checks"] if row["id"] != RUN]
    cases = {(row["id"], row["host"]): _Case(row["id"], row["host"], row["status"], row["reason"]) for row in rows}
    for finding in all_findings(report):
        name = f"{RUN}:{finding['code']}" if finding["check"] == RUN else finding["check"]
        cases.setdefault((name, finding["host"]), _Case(name, finding["host"])).findings.append(finding)
    return list(cases.values())


def _judge(element: Element, case: _Case) -> None:
    findings = sorted(case.findings, key=lambda finding: not finding["blocking"])
    blocking = [finding for finding in findings if finding["blocking"]]
    unpassed = [f for f in findings if f["status"] in (FAIL, ERROR, UNKNOWN) and not f["waiver"]]
    if blocking:
        first = next((finding for finding in blocking if finding["status"] != ERROR), blocking[0])
        tag = "error" if first["status"] == ERROR else "failure"
        SubElement(element, tag, type=first["code"], message=_summary(first)).text = _details(findings)
        return
    if unpassed:
        excuse = "" if unpassed[0]["status"] == UNKNOWN else ", but does not stop the play"
        SubElement(element, "skipped", message=f"{unpassed[0]['status']}{excuse}: {_summary(unpassed[0])}")
    elif case.status not in (PASS, WARN, None):
        SubElement(element, "skipped", message=case.reason or case.status)
    elif findings and all(finding["waiver"] for finding in findings):
        SubElement(element, "skipped", message=f"waived: {findings[0]['waiver']}")
    if output := _details(findings) or (case.status != SKIP and case.reason):
        SubElement(element, "system-out").text = output


def _summary(finding: FindingRecord) -> str:
    return bounded(f"{finding['subject']}: {finding['message']}", 600)


def _details(findings: Sequence[FindingRecord]) -> str:
    paragraphs = [_paragraph(finding) for finding in findings[:MAX_FINDINGS_IN_A_CASE]]
    if rest := findings[MAX_FINDINGS_IN_A_CASE:]:
        subjects = ", ".join(finding["subject"] for finding in rest)
        nodes = names_beside(Entry(list(rest)).covered, subjects)
        named = f"{subjects}, on {', '.join(nodes)}" if nodes else subjects
        paragraphs.append(f"The HTML and JSON reports tell of {len(rest)} more: {named}.")
    return "\n\n".join(paragraphs)


def _paragraph(finding: FindingRecord) -> str:
    notes = {"Caused by": finding["caused_by"], "Against the baseline": finding["change"], "Waived": finding["waiver"]}
    lines = [f"{finding['status'].upper()} {finding['subject']}", finding["message"]]
    entry = Entry([finding])
    lines += [*(f"{label}: {', '.join(names)}" for label, names in entry.covers.items()), *entry.notes]
    lines += [f"{label}: {note}" for label, note in notes.items() if note]
    return "\n".join([*lines, *entry.fix.lines()])


def _count(element: Element) -> None:
    for attribute, tag in _COUNTERS.items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))
