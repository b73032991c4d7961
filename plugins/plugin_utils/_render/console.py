"""The summary that ends a run: one screen for a typical failure, and bounded for any."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from ...module_utils._model.statuses import ERROR
from ...module_utils._model.text import bounded, counted, listed
from .._report.shape import Report
from . import wording
from .answer import explanation, headline
from .inert import MAX_PATH
from .nodes import by_findings
from .outline import Entry, Names, Outline, alike, grouped, names_beside, outline_of
from .reading import for_reading
from .remarks import Remark, advice, extent, gaps, left_out
from .steps import ShownFix
from .todo import SHOULD, Task, Tasks, is_before_upgrade, todo_list

WIDTH = 100
RULE = "=" * WIDTH
# Once a section has this many lines, it begins no further entry.
_CAUSE_LINES, _LINES_BESIDE_CAUSES, _LINES_WITHOUT_CAUSES = 32, 6, 16
_MORE_CAUSE_LINES, _SYMPTOM_LINES, _NOT_CHECKED_LINES, _MOST_TASKS = 10, 16, 40, 15
_MOST_NOTES = 5
_MARGIN = " " * 3
# How many characters of names stand beneath a cause. A task has them all.
_NAMES_LENGTH = 600

Lines = list[str]


def render_console(given: Report, files: Sequence[str]) -> str:
    report = for_reading(given)
    outline = outline_of(report)
    budget = _LINES_BESIDE_CAUSES if outline.causes else _LINES_WITHOUT_CAUSES
    tasks = todo_list(report, outline) if is_before_upgrade(report) else {}
    blocks = [
        _header(report, outline),
        _causes(outline.causes),
        _nodes(by_findings(report)),
        # A to-do list has the warnings.
        _section("Warnings", [] if tasks else outline.warnings, _brief, budget),
        _not_checked(outline, left_out(report)),
        _remarks("Notes:", advice(report), budget),
        _todo(tasks),
        _footer(report, files),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n" + RULE


def wrapped(text: str, first: str = "", rest: str | None = None, most: int = 6) -> Lines:
    """Names are never split, so that they can be copied."""
    lines = textwrap.wrap(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=" " * len(first) if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    if len(lines) > most:
        lines = [*lines[: most - 1], lines[most - 1] + "..."]
    return [line if len(line) <= 3 * WIDTH else line[: 3 * WIDTH] + "..." for line in lines]


def labelled(label: str, text: str, most: int = 3) -> Lines:
    return wrapped(text, f"{label + ':':<10}", most=most)


def fix_lines(fix: ShownFix, label: str = "Fix", margin: str = _MARGIN) -> Lines:
    return list(fix.lines(label, margin, lambda text, start: wrapped(text, start, most=30)))


def name_lines(groups: Names, margin: str = _MARGIN, length: int = _NAMES_LENGTH) -> Lines:
    texts = (f"{label}: {wording.some(names, length)}" for label, names in groups.items())
    return [line for text in texts for line in wrapped(text, margin, margin + "  ", most=len(text))]


def file_lines(files: Sequence[str]) -> Lines:
    """The page in full, so that a terminal can open it, and the files beside it by their endings."""
    paths = sorted((PurePosixPath(bounded(str(file), MAX_PATH)) for file in files), key=lambda p: p.suffix != ".html")
    lines: Lines = []
    for first, *others in grouped(paths, lambda path: (path.parent, path.stem))[:5]:
        also = f" (also {', '.join(path.suffix for path in others)})" if others else ""
        lines.append(f"{'' if lines else 'Reports:':<10}{first}{also}")
    return lines or labelled("Reports", "none could be written")


def _header(report: Report, outline: Outline) -> Lines:
    facts = dict(wording.facts(report))
    verdict = f"{report['verdict'].upper()}: {headline(report, outline)}. {explanation(report, outline)}"
    cluster = ", ".join(facts[label] for label in ("Cluster", "Version") if label in facts)
    hosts = f"with {counted(len(report['hosts']), 'host')}" if report["hosts"] else ""
    checked = ", ".join(filter(None, [wording.tally(wording.check_counts(report)), hosts, facts.get("Scope")]))
    return [
        f"== {bounded(wording.title(report), 80)} ".ljust(WIDTH, "="),
        *wrapped(verdict),
        *labelled("Cluster", cluster),
        *labelled("Source", facts.get("Source", "") if facts.get("Source") != "live" else ""),
        *labelled("Target", facts.get("Target", "")),
        *labelled("Checks", checked),
    ]


def _causes(entries: Sequence[Entry]) -> Lines:
    kinds = alike(entries)
    lines: Lines = []
    # One last cause takes hardly more room in full than under a heading of its own.
    while len(kinds) == 1 or (kinds and len(lines) < _CAUSE_LINES):
        first, *others = kinds.pop(0)
        # Two or three of a kind each get their own fix, if there is room.
        if 0 < len(others) <= 2 and len(kinds) < 2 and len(lines) < _CAUSE_LINES // 2:
            kinds.insert(0, others)
            others = []
        lines += [*_cause(first, others), ""]
    rest = [entry for kind in kinds for entry in kind]
    return lines + _section("More causes", rest, _brief_with_fix, _MORE_CAUSE_LINES) if rest else lines[:-1]


def _cause(entry: Entry, others: Sequence[Entry]) -> Lines:
    symptoms = list(_symptoms(entry.symptoms, _MARGIN))
    if len(symptoms) > _SYMPTOM_LINES:
        symptoms[_SYMPTOM_LINES - 1 :] = [f"{_MARGIN}... {counted(entry.explains, 'symptom')} in all"]
    message = entry.first["message"]
    return [
        *wrapped(_heading(entry), rest=_MARGIN, most=3),
        *wrapped(message, _MARGIN, most=8),
        *name_lines({label: names for label, names in entry.covers.items() if names_beside(names, message)}),
        *(line for note in entry.notes[:_MOST_NOTES] for line in wrapped(note, _MARGIN, most=4)),
        *symptoms,
        *(line for text in entry.changes_below()[:_MOST_NOTES] for line in wrapped(text, _MARGIN, most=3)),
        *fix_lines(entry.fix),
        *(line for symptom in entry.graver() for line in fix_lines(symptom.fix, f"Then, for {symptom.title}")),
        *(wrapped(f"And {wording.more_alike(others)}", _MARGIN) if others else []),
    ]


def _nodes(groups: Names) -> Lines:
    lines = name_lines({f"{label} ({len(names)})": names for label, names in groups.items()}, length=400)
    return ["Nodes:", *lines] if lines else []


def _heading(entry: Entry) -> str:
    return f"{entry.first['status'].upper()} {entry.title} [{', '.join([wording.checks_of(entry), *entry.tags])}]"


def _symptoms(entries: Sequence[Entry], margin: str) -> Iterator[str]:
    kinds = alike(entries)
    for kind in kinds:
        last = kind is kinds[-1]
        inner = margin + ("   " if last else "|  ")
        gist = wording.gist(kind[0].first["message"])
        yield from wrapped(_summary(kind, gist), margin + ("`- " if last else "|- "), inner + "  ", most=2)
        if len(kind[0].findings) > 1:
            yield from name_lines(kind[0].covers, inner + "  ", length=130)
        below = [symptom for entry in kind for symptom in entry.symptoms]
        yield from _symptoms(below, inner)


def _summary(kind: Sequence[Entry], message: str) -> str:
    entry = kind[0]
    others = sum(len(other.subjects) for other in kind[1:])
    notes = ([f"and {others} more"] if others else []) + [tag for tag in entry.tags if tag != "new"]
    aside = f" ({'; '.join(notes)})" if notes else ""
    opening = f"{entry.first['status'].upper()} {bounded(entry.title, 160)}{aside}"
    # A message that begins with the subject's name goes on from it.
    name, _, rest = message.partition(" ")
    return f"{opening} {rest}" if opening.endswith((f":{name}", f"/{name}")) else f"{opening}: {message}"


def _brief(kind: Sequence[Entry]) -> Lines:
    explains = sum(entry.explains for entry in kind)
    more = [f"{_MARGIN}  It explains {counted(explains, 'more finding')}."] if explains else []
    first = kind[0].first
    lines = wrapped(_summary(kind, first["message"]), _MARGIN, _MARGIN + "  ", most=3)
    # The end of a long message is cut off here, and a difference with it.
    shown = " ".join(line.strip() for line in lines)
    differences = " ".join(text for text in first.get("differences", ()) if text not in shown)
    return lines + wrapped(differences, _MARGIN + "  ", most=2) + more


def _brief_with_fix(kind: Sequence[Entry]) -> Lines:
    return _brief(kind) + fix_lines(kind[0].fix, margin=_MARGIN + "  ")


def _not_checked(outline: Outline, omitted: Sequence[Remark]) -> Lines:
    entries = sorted(outline.unchecked, key=lambda entry: not _needs_a_fix(entry))
    # A cause must not scroll out of sight.
    budget = _NOT_CHECKED_LINES // 4 if outline.causes else _NOT_CHECKED_LINES
    lines = _section("", entries, _unchecked, budget)[1:] + _remarks("", omitted, budget)[1:]
    return [f"Not checked: {extent([*gaps(outline), *omitted])}".strip(), *lines] if lines else []


def _remarks(heading: str, remarks: Sequence[Remark], budget: int) -> Lines:
    lines: Lines = []
    waiting = list(remarks)
    while waiting and len(lines) < budget:
        remark = waiting.pop(0)
        lines += wrapped(f"{remark.about}: {remark.text}", _MARGIN, _MARGIN + "  ", most=3)
    if waiting:
        lines += _and_more(len(waiting), (check for remark in waiting for check in remark.checks))
    return [heading, *lines] if lines else []


def _todo(tasks: Tasks) -> Lines:
    """The reports have the list with its fixes."""
    lines: Lines = []
    for heading, some in tasks.items():
        lines.append(f"{heading}:")
        lines += [line for task in some[:_MOST_TASKS] for line in _task(task, is_told=heading != SHOULD)]
        if len(some) > _MOST_TASKS:
            lines.append(f"{_MARGIN}... and {len(some) - _MOST_TASKS} more, which the HTML report lists.")
    return lines


def _task(task: Task, is_told: bool) -> Lines:
    """What `is_told` above, among the causes, needs only its first words here."""
    message, margin = task.entry.first["message"], " " * 6
    told = wording.gist(message) if is_told else " ".join([message, *task.entry.differences])
    lines = wrapped(f"{bounded(task.title, 200)}: {told}", f"{task.number:>4}. ", most=6)
    return lines + name_lines(task.covers, margin, length=sys.maxsize)


def _needs_a_fix(entry: Entry) -> bool:
    return entry.first["status"] == ERROR or entry.blocks


def _unchecked(kind: Sequence[Entry]) -> Lines:
    entry, *others = kind
    margin = _MARGIN + "  "
    if not _needs_a_fix(entry):
        more = f" And {wording.more_alike(others, 100)}." if others else ""
        text = f"UNKNOWN {wording.heading(entry)}: {entry.first['message']}{more}"
        return wrapped(text, _MARGIN, margin, most=5)
    return [
        *wrapped(_heading(entry), _MARGIN, margin, most=3),
        *wrapped(entry.first["message"], margin),
        *name_lines(entry.covers, margin),
        *list(_symptoms(entry.symptoms, margin))[:_SYMPTOM_LINES],
        *fix_lines(entry.fix, margin=margin),
        *(wrapped(f"And {wording.more_alike(others)}", margin) if others else []),
    ]


def _section(heading: str, entries: Sequence[Entry], show: Callable[[Sequence[Entry]], Lines], budget: int) -> Lines:
    kinds = alike(entries)
    lines: Lines = []
    while kinds and len(lines) < budget:
        lines += show(kinds.pop(0))
    if left := [entry for kind in kinds for entry in kind]:
        lines += _and_more(len(left), (check for entry in left for check in entry.checks))
    return [f"{heading}:", *lines] if lines else []


def _and_more(count: int, checks: Iterable[str]) -> Lines:
    return wrapped(f"... and {count} more, from {listed(checks, 30)}.", _MARGIN, most=6)


def _footer(report: Report, files: Sequence[str]) -> Lines:
    waived = [finding["check"] for finding in report["findings"] if finding["waiver"]]
    rehearsed = [wording.answers(program) for program in wording.rehearsed(report)]
    changes = ", ".join(f"{count} {change}" for change, count in wording.changes(report).items())
    return [
        *labelled("Waived", f"{counted(len(waived), 'finding')} of {listed(waived)}" if waived else ""),
        *labelled("Findings", changes),
        *labelled("Programs", f"Rehearsed {', '.join(rehearsed)}." if rehearsed else "", most=6),
        *labelled("Nodes", wording.nodes_progress(report), most=14),
        *labelled("Baseline", wording.baseline_note(report)),
        *file_lines(files),
    ]
