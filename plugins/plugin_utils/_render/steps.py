"""A fix as every format shows it: its risk, its steps, how to see that it worked, and apart from those the way back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...module_utils._model.fixes import Fix, Place, Step

RISK, VERIFY, WAY_BACK = "Take care", "To see that it worked", "Only to go back"
# Takes a text and the start of its first line, and gives the lines.
Wrap = Callable[[str, str], list[str]]


@dataclass
class Block:
    """A sentence, with the commands that belong to it. They are all typed in one place."""

    text: str
    commands: list[str] = field(default_factory=list)
    is_choice: bool = False

    @property
    def script(self) -> str:
        return "\n".join(self.commands)

    def indented(self, margin: str) -> list[str]:
        """A choice is a comment. A margin would change a command of several lines, such as a here-document."""
        if self.is_choice:
            return [f"{margin}# {line}" for line in self.script.split("\n")]
        if any("\n" in command for command in self.commands):
            return self.script.split("\n")
        return [margin + command for command in self.commands]


def unwrapped(text: str, start: str) -> list[str]:
    return [start + text]


@dataclass(frozen=True)
class ShownFix:
    steps: list[Block]
    # Such as "on master-1", where every command is for the finding's hosts.
    where: str = ""
    risk: str = ""
    verify: list[Block] = field(default_factory=list)
    way_back: list[Block] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.steps)

    @property
    def sentence(self) -> str:
        """The whole fix, if it is no more than one step by hand."""
        is_more = self.risk or self.verify or self.way_back or len(self.steps) != 1 or self.steps[0].commands
        return "" if is_more else self.steps[0].text

    def label(self, start: str = "Fix") -> str:
        return f"{start} {self.where}".strip()

    def lines(self, label: str = "Fix", margin: str = "", wrap: Wrap = unwrapped) -> Iterator[str]:
        """As plain text. Commands stand whole on lines of their own, so that they can be pasted."""
        if not self:
            return
        if self.sentence:
            yield from wrap(self.sentence, f"{margin}{label}: ")
            return
        yield f"{margin}{self.label(label)}:"
        margin += "  "
        if self.risk:
            yield from wrap(f"{RISK}: {self.risk}", margin)
        for number, block in enumerate(self.steps, 1):
            start = f"{margin}{number}. " if len(self.steps) > 1 else margin
            yield from _block_lines(block, start, wrap)
        if self.verify:
            yield f"{margin}{VERIFY}:"
        for block in self.verify:
            yield from _block_lines(block, margin + "  ", wrap)
        # Plain text is selected by the screenful, and this would undo the fix. So all of it is a comment.
        if self.way_back:
            yield f"{margin}# {WAY_BACK}:"
        for block in self.way_back:
            yield from (f"{margin}#   {line}" for line in _block_lines(block, "", unwrapped))


def _block_lines(block: Block, start: str, wrap: Wrap) -> list[str]:
    if not block.text:
        return block.indented(start)
    return [*wrap(block.text, start), *block.indented(" " * (len(start) + 2))]


def shown_fix(finding: Mapping[str, Any], hosts: Sequence[str] = ()) -> ShownFix:
    if "fix" not in finding:
        # Before release 1.2.0 a report held only the text, which is shown as it is.
        return ShownFix([Block("", [finding["remedy"]])] if finding["remedy"] else [])
    fix = Fix.from_record(finding["fix"])
    on_hosts = f"on {hosts[0]}" if len(hosts) == 1 else "on each host" if hosts else Place.HOST.value

    def where(step: Step) -> str:
        return on_hosts if step.place is Place.HOST and not step.machine else step.where

    places = {where(step) for step in (*fix.steps, *fix.verify, *fix.way_back) if step.command}
    is_implied = places in ({on_hosts}, {Place.CLIENT.value})

    def blocks(steps: Sequence[Step]) -> list[Block]:
        shown: list[Block] = []
        for before, step in zip((None, *steps), steps, strict=False):
            if before and before.command and step.command and not step.text and where(before) == where(step):
                shown[-1].commands.append(step.command)
                continue
            # A sentence that ends in a colon leads to what follows it.
            lead = shown.pop().text if shown and not shown[-1].commands and shown[-1].text.endswith(":") else ""
            text = " ".join(filter(None, (lead, step.text)))
            if step.command and not is_implied:
                text = f"{text[:-1]}, {where(step)}:" if text.endswith(":") else f"{text} Run {where(step)}:".lstrip()
            shown.append(Block(text, list(filter(None, [step.command or step.choice])), bool(step.choice)))
        # Among numbered steps, each needs words.
        return [replace(block, text=block.text or "Run:") for block in shown] if len(shown) > 1 else shown

    label = on_hosts if places == {on_hosts} else ""
    return ShownFix(blocks(fix.steps), label, fix.risk, blocks(fix.verify), blocks(fix.way_back))
