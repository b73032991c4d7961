"""Markdown that fits in a ticket."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...module_utils._model.results import FindingRecord, Row
from ...module_utils._model.text import bounded, counted
from .._report.shape import EarlierFinding, Report, RolloutProgress
from . import wording
from .answer import explanation, headline
from .nodes import node_groups
from .outline import OF_A_KIND, Entry, Names, Outline, alike, grouped, outline_of
from .reading import for_reading, worst_shown
from .remarks import Remark, advice, extent, gaps, left_out
from .steps import RISK, VERIFY, WAY_BACK, Block, ShownFix
from .tables import Compared, comparison, earlier_findings, unfinished
from .todo import Task, Tasks, todo_list

# GitHub takes 65,536 characters in one comment.
MAX_LENGTH = 60_000
_CAUSES_LENGTH, _SECTION_LENGTH, _LIST_LENGTH = 18_000, 6_000, 3_000
_TASKS_LENGTH = 15_000
_SYMPTOMS = 15
_MARKUP = re.compile(r"[\\`*\[\]<>|&~${}]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#+=-]))")
# Trackers turn these into links, mentions and references even when they are escaped.
_LINKABLE = re.compile(r"@|://|www\.|#\d", re.IGNORECASE)


def render_markdown(given: Report) -> str:
    report = for_reading(given)
    outline = outline_of(report)
    blocks = [
        f"# {_text(wording.title(report))}: {report['verdict'].upper()}",
        f"**{_text(headline(report, outline))}.** {_text(explanation(report, outline))}".strip(),
        "\n".join(f"- **{label}:** {_text(bounded(value, 500))}" for label, value in _facts(report)),
        *_section("Causes", _entries(outline.causes), _CAUSES_LENGTH),
        *_section("Nodes", _names(node_groups(report), _LIST_LENGTH), 2 * _SECTION_LENGTH),
        *_section("Warnings", _entries(outline.warnings), _SECTION_LENGTH),
        *_section("Not checked", _not_checked(report, outline), 2 * _SECTION_LENGTH),
        *_list("Rehearsed", (_text(wording.answers(program)) for program in wording.rehearsed(report))),
        *_section("Notes", _remarks(advice(report)), _LIST_LENGTH),
        *_list("Waived", (_waived(entry) for entry in _waived_entries(report))),
        *_list("Unfinished rollouts", map(_rollout, filter(unfinished, report["rollouts"]))),
        *_list("Before and after", map(_compared, comparison(report))),
        *_list("What the pre-check reported", (_earlier(*group) for group in earlier_findings(report))),
        *_checks(report["checks"]),
    ]
    todo = [*_todo(todo_list(report, outline)), *_fix(wording.check_again(report), wording.CHECK_AGAIN)]
    room = MAX_LENGTH - 200 - sum(len(block) + 2 for block in todo)
    return "\n\n".join([*_within(blocks, room, 2), *todo]) + "\n"


def _text(text: str) -> str:
    """One line that shows as it is written."""
    pieces = re.split(r"([\s|`]+)", text)
    return _BLOCK_START.sub(r"\1\\", "".join(map(_piece, pieces)))


def _piece(word: str) -> str:
    if _LINKABLE.search(word):
        core = word.rstrip(".,:;)")
        return f"`{core}`{word[len(core) :]}"
    return _MARKUP.sub(r"\\\g<0>", word)


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _facts(report: Report) -> list[tuple[str, str]]:
    pairs = [
        *wording.facts(report),
        ("Time", wording.moment(report["generated_at"])),
        ("Checks", wording.tally(wording.check_counts(report))),
        ("Findings", ", ".join(f"{count} {change}" for change, count in wording.changes(report).items())),
        ("Baseline", wording.baseline_note(report)),
    ]
    return [(label, value) for label, value in pairs if value]


def _entries(entries: Sequence[Entry]) -> Iterator[str]:
    for kind in alike(entries):
        yield from map(_entry, kind[:OF_A_KIND])
        if others := kind[OF_A_KIND:]:
            yield f"And {_text(wording.more_alike(others, _LIST_LENGTH))}."


def _entry(entry: Entry) -> str:
    first = entry.first
    about = ", ".join([*map(_code, entry.checks[:30]), *map(_text, entry.tags)])
    blocks = [f"### {first['status'].upper()} {_code(entry.title)}", f"{_text(first['message'])} ({about})"]
    blocks += _names(entry.covers, _LIST_LENGTH)
    blocks += map(_text, entry.notes)
    if first["waiver"]:
        blocks.append(f"Waived: {_text(first['waiver'])}")
    if symptoms := list(_symptoms(entry.symptoms, "")):
        more = ["- *There is more in the HTML and JSON reports.*"] if len(symptoms) > _SYMPTOMS else []
        blocks += [f"It explains {counted(entry.explains, 'finding')}:", "\n".join(symptoms[:_SYMPTOMS] + more)]
    blocks += map(_text, entry.changes_below()[:_SYMPTOMS])
    blocks += _fix(entry.fix)
    for other in entry.other_fixes()[:OF_A_KIND]:
        blocks += _fix(other.fix, f"For {bounded(other.title, 200)}")
    for symptom in entry.failures_below()[:OF_A_KIND]:
        blocks += _fix(symptom.fix, f"If {bounded(symptom.title, 200)} outlasts it")
    return "\n\n".join(blocks)


def _fix(fix: ShownFix, label: str = "Fix") -> list[str]:
    """No fence is in a list, whose margin would be copied with a command from the Markdown's source."""
    if not fix:
        return []
    parts = [f"**{_text(fix.label(label))}:**"]
    if fix.risk:
        parts.append(f"> **{RISK}:** {_text(fix.risk)}")
    for number, block in enumerate(fix.steps, 1):
        parts += _block(block, f"**{number}.** " if len(fix.steps) > 1 else "")
    for heading, blocks in ((VERIFY, fix.verify), (WAY_BACK, fix.way_back)):
        if blocks:
            parts += [f"**{heading}:**", *(part for block in blocks for part in _block(block))]
    return parts


def _block(block: Block, start: str = "") -> list[str]:
    fence = _ticks(block.script, 3)
    return list(filter(None, (start + _text(block.text), block.script and f"{fence}sh\n{block.script}\n{fence}")))


def _names(groups: Names, length: int) -> list[str]:
    return [f"**{label}:** {_text(wording.some(names, length))}" for label, names in groups.items()]


def _not_checked(report: Report, outline: Outline) -> Iterator[str]:
    omitted = left_out(report)
    if count := extent([*gaps(outline), *omitted]):
        yield f"{count}."
    yield from _remarks(omitted)
    yield from _entries(outline.unchecked)


def _remarks(remarks: Sequence[Remark]) -> list[str]:
    lines = [f"- {_text(remark.about)}: {_text(bounded(remark.text, 500))}" for remark in remarks]
    return ["\n".join(_within(lines, _SECTION_LENGTH, 1, always=1))] if lines else []


def _todo(tasks: Tasks) -> list[str]:
    """Ticks for a tracker. Each fix stands above, under the same name."""
    blocks = ["## To do"] if tasks else []
    for heading, some in tasks.items():
        blocks += [f"**{heading}**", "\n".join(_within(map(_task, some), _TASKS_LENGTH, 1, always=1))]
    return blocks


def _task(task: Task) -> str:
    gist = _text(bounded(wording.gist(task.entry.first["message"]), 600))
    covers = _names(task.covers, _TASKS_LENGTH // max(1, len(task.covers)))
    return "\n  - ".join([f"- [ ] {task.number}\\. {_code(bounded(task.title, 200))}: {gist}", *covers])


def _earlier(fate: str, same: Sequence[EarlierFinding], failure: FindingRecord | None) -> str:
    subjects = _text(wording.some([finding["subject"] for finding in same], 400))
    outcome = f" It is now {_code(failure['subject'])}." if failure else ""
    said = f"{same[0]['status'].upper()} {subjects}: {_text(bounded(same[0]['message'], 300))}"
    return f"**{fate.capitalize()}:** {said}{outcome}"


def _symptoms(entries: Sequence[Entry], margin: str) -> Iterator[str]:
    for first, *others in alike(entries):
        named = [f"{label}: {wording.some(names, 600)}" for label, names in first.covers.items() if len(names) > 1]
        notes = [*first.tags, *named, *([f"and {wording.more_alike(others, 600)}"] if others else [])]
        words = bounded(first.first["message"], 300) + (f" ({'; '.join(notes)})" if notes else "")
        yield f"{margin}- {first.first['status'].upper()} {_code(bounded(first.title, 200))}: {_text(words)}"
        yield from _symptoms([symptom for entry in (first, *others) for symptom in entry.symptoms], margin + "  ")


def _waived_entries(report: Report) -> list[Entry]:
    waived = [finding for finding in report["findings"] if finding["waiver"]]
    return [Entry(same) for same in grouped(waived, lambda f: (f["check"], f["status"], f["message"], f["waiver"]))]


def _waived(entry: Entry) -> str:
    message, reason = (_text(bounded(text, 400)) for text in (entry.first["message"], entry.first["waiver"] or ""))
    return f"{entry.first['status'].upper()} {_code(entry.title)}: {message} **Waived:** {reason}"


def _rollout(rollout: RolloutProgress) -> str:
    progress = f"{rollout['updated']} of {rollout['desired']} updated, {rollout['ready']} ready"
    return f"{_code(rollout['subject'])}: {_text(progress)}"


def _compared(row: Compared) -> str:
    where = f" on {wording.hosts(row.hosts)}" if row.hosts else ""
    return _code(row.id) + _text(f"{where}: {row.before or 'not run'} before, {row.after} now")


def _checks(rows: Sequence[Row]) -> list[str]:
    lines = ["| Check | Status | Notes |", "|---|---|---|"]
    for same in grouped(rows, lambda row: row["id"]):
        status = worst_shown([row["status"] for row in same])
        counts = f"Hosts: {wording.tally(Counter(row['status'] for row in same))}." if len(same) > 1 else ""
        reason = next((row["reason"] for row in same if row["status"] == status and row["reason"]), "")
        lines.append(f"| {_text(same[0]['id'])} | {status} | {_text(bounded(f'{counts} {reason}', 160))} |")
    return ["## Checks", "\n".join(_within(lines, 2 * _SECTION_LENGTH, 1))] if rows else []


def _section(heading: str, blocks: Iterable[str], length: int) -> list[str]:
    shown = _within(blocks, length, 2, always=1)
    return [f"## {heading}", *shown] if shown else []


def _list(heading: str, items: Iterable[str]) -> list[str]:
    shown = _within((f"- {item}" for item in items), _LIST_LENGTH, 1, always=1)
    return [f"## {heading}", "\n".join(shown)] if shown else []


def _within(blocks: Iterable[str], length: int, gap: int, always: int = 0) -> list[str]:
    """As many whole blocks as fit, when they are joined by `gap` line ends."""
    shown: list[str] = []
    for block in blocks:
        length -= len(block) + gap
        if length < 0 and len(shown) >= always:
            return [*shown, "\n" * (2 - gap) + "*There is more in the HTML and JSON reports.*"]
        shown.append(block)
    return shown
