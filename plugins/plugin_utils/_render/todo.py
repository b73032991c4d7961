"""What must be fixed and then what should be, in order. Each task names all that it covers."""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils._model.plan import PRE
from ...module_utils._model.statuses import ERROR
from .._report.shape import Report
from . import wording
from .outline import OF_A_KIND, Entry, Names, Outline, alike, names_beside

SHOULD = "Should be fixed"
# A longer list is written out for the first task that has it, and later ones refer to that.
_SHORT_LIST = 10


@dataclass(frozen=True)
class Task:
    number: int
    entry: Entry
    # Further faults of its kind, which have no task of their own.
    others: list[Entry]
    covers: Names

    @property
    def title(self) -> str:
        return wording.heading(self.entry)


Tasks = dict[str, list[Task]]


def is_before_upgrade(report: Report) -> bool:
    return report["phase"] == PRE and report["name"] not in ("diagnose", "bootstrap")


def todo_list(report: Report, outline: Outline) -> Tasks:
    """The tasks under each heading that has any. They are numbered through."""
    must = "Must be fixed before the upgrade" if is_before_upgrade(report) else "Must be fixed"
    unread = [entry for entry in outline.unchecked if entry.blocks or entry.first["status"] == ERROR]
    tasks: Tasks = {}
    first_with: dict[frozenset[str], int] = {}
    number = 0
    for heading, entries in ((must, [*outline.causes, *unread]), (SHOULD, outline.warnings)):
        for kind in alike(entries):
            for position, entry in enumerate(kind[:OF_A_KIND], 1):
                number += 1
                others = kind[position:] if position == OF_A_KIND else []
                covers = _covers(entry, others)
                for label, names in covers.items():
                    if len(names) > _SHORT_LIST and (first := first_with.setdefault(frozenset(names), number)) < number:
                        covers[label] = [f"the {len(names)} that task {first} names"]
                tasks.setdefault(heading, []).append(Task(number, entry, others, covers))
    return tasks


def _covers(entry: Entry, others: list[Entry]) -> Names:
    likewise = [subject for other in others for subject in other.subjects]
    own = {name for one in (entry, *others) for name in one.covered}
    below = [name for root in (entry, *others) for one in root.tree() for name in one.covered]
    groups = {
        **entry.covers,
        "Likewise": likewise,
        "Those are on": names_beside((name for other in others for name in other.covered), " ".join(likewise)),
        "Its symptoms are also on": [name for name in dict.fromkeys(below) if name not in own],
    }
    return {label: names for label, names in groups.items() if names}
