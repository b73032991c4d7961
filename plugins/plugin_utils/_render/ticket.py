"""The to-do list as plain text, with all that someone who gets only this text must know."""

from __future__ import annotations

from collections.abc import Iterator

from .._report.shape import Report
from . import wording
from .answer import headline
from .nodes import node_groups
from .outline import Names, Outline, names_beside
from .remarks import Remark, gaps, left_out
from .todo import Task, Tasks

_MARGIN = " " * 3


def ticket(report: Report, outline: Outline, tasks: Tasks) -> str:
    facts = [*wording.facts(report), ("Date", wording.moment(report["generated_at"]))]
    unchecked = [line for remark in (*gaps(outline), *left_out(report)) for line in _remark(remark)]
    waived = [f"- {one['subject']}: {one['waiver']}" for one in report["findings"] if one["waiver"]]
    sections = {
        **{heading: [line for task in some for line in _task(task)][:-1] for heading, some in tasks.items()},
        "Nodes": _names(node_groups(report), "- "),
        "Waived": waived,
        "Not checked": unchecked,
    }
    blocks = [
        [f"{wording.title(report)}: {headline(report, outline)}", *(f"{label}: {value}" for label, value in facts)],
        *([f"{heading}:", *lines] for heading, lines in sections.items() if lines),
        list(wording.check_again(report).lines(wording.CHECK_AGAIN)),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _task(task: Task) -> Iterator[str]:
    entry = task.entry
    yield f"{task.number}. {task.title}: {entry.first['message']}"
    yield from _names(task.covers, _MARGIN)
    yield from (_MARGIN + note for note in entry.notes)
    yield from entry.fix.lines(margin=_MARGIN)
    for other in entry.other_fixes():
        yield from other.fix.lines(f"For {', '.join(other.subjects)}", _MARGIN)
    for symptom in entry.graver():
        yield from symptom.fix.lines(f"Then, for {symptom.title}", _MARGIN)
    yield ""


def _remark(remark: Remark) -> list[str]:
    """A long list follows the reason, which would be lost behind it."""
    groups = {"Checks": remark.checks, "Hosts": remark.hosts}
    unnamed = {label: names for label, names in groups.items() if names_beside(names, remark.about)}
    return [f"- {remark.about}: {remark.text}", *_names(unnamed, "  ")]


def _names(groups: Names, start: str) -> list[str]:
    return [f"{start}{label}: {', '.join(names)}" for label, names in groups.items()]
