"""Before an upgrade: what must be fixed and then what should be, in order, as plain text for a ticket."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from ...module_utils._model.plan import PRE
from ...module_utils._model.statuses import ERROR
from ...module_utils._model.text import bounded, listed
from .._report.shape import Report
from . import wording
from .outline import OF_A_KIND, Entry, Outline, alike

MUST, SHOULD = "Must be fixed before the upgrade", "Should be fixed"


@dataclass(frozen=True)
class Task:
    number: int
    entry: Entry
    # Further faults of its kind, which have no task of their own.
    others: list[Entry]

    @property
    def title(self) -> str:
        return wording.heading(self.entry)

    @property
    def likewise(self) -> str:
        subjects = [subject for entry in self.others for subject in entry.subjects]
        return f"Likewise {bounded(listed(subjects, 20), 1000)}." if subjects else ""


def todo_list(report: Report, outline: Outline) -> dict[str, list[Task]]:
    """The tasks under each heading that has any. They are numbered through."""
    if report["phase"] != PRE or report["name"] in ("diagnose", "bootstrap"):
        return {}
    unread = [entry for entry in outline.unchecked if entry.blocks or entry.first["status"] == ERROR]
    tasks: dict[str, list[Task]] = {}
    number = 0
    for heading, entries in ((MUST, [*outline.causes, *unread]), (SHOULD, outline.warnings)):
        for kind in alike(entries):
            for position, entry in enumerate(kind[:OF_A_KIND], 1):
                number += 1
                tasks.setdefault(heading, []).append(
                    Task(number, entry, kind[position:] if position == OF_A_KIND else [])
                )
    return tasks


def as_text(tasks: dict[str, list[Task]]) -> str:
    return "\n\n".join("\n".join([f"{heading}:", *map(_task, some)]) for heading, some in tasks.items())


def _task(task: Task) -> str:
    first = task.entry.first
    below = "\n".join(filter(None, (str(task.entry.fix), task.likewise)))
    return f"{task.number}. {task.title}: {first['message']}\n{textwrap.indent(below, '   ')}".rstrip()
