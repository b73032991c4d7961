"""A fix as every format shows it: sentences, each with the commands that belong to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._model.fixes import Fix, Place, Step


@dataclass
class Block:
    text: str
    commands: list[str] = field(default_factory=list)

    @property
    def script(self) -> str:
        return "\n".join(self.commands)

    def indented(self, margin: str) -> list[str]:
        """A margin would change a command of several lines, such as a here-document."""
        if any("\n" in command for command in self.commands):
            return self.script.split("\n")
        return [margin + command for command in self.commands]


@dataclass(frozen=True)
class ShownFix:
    # Such as "on master-1", where every command is for the finding's hosts.
    where: str
    blocks: list[Block]

    def label(self, start: str = "Fix") -> str:
        return f"{start} {self.where}".strip()

    def lines(self, margin: str, wrap: Callable[[str], list[str]]) -> Iterator[str]:
        """As plain text, with the commands set off from any sentences."""
        inner = margin + ("  " if any(block.text for block in self.blocks) else "")
        for block in self.blocks:
            yield from wrap(block.text) if block.text else ()
            yield from block.indented(inner)

    def __str__(self) -> str:
        return "\n".join([f"{self.label()}:", *self.lines("  ", lambda text: [f"  {text}"])]) if self.blocks else ""


def shown_fix(finding: Mapping[str, Any], hosts: Sequence[str] = ()) -> ShownFix:
    if "fix" not in finding:
        # Before release 1.2.0 a report held only the text, which is shown as it is.
        return ShownFix("", [Block("", [finding["remedy"]])] if finding["remedy"] else [])
    fix = Fix.from_record(finding["fix"])
    on_hosts = f"on {hosts[0]}" if len(hosts) == 1 else "on each host" if hosts else Place.HOST.value

    def where(step: Step) -> str:
        return on_hosts if step.place is Place.HOST else step.where

    places = {where(step) for step in (*fix.steps, *fix.verify, *fix.way_back) if step.command}
    is_implied = places in ({on_hosts}, {Place.CLIENT.value})
    blocks = [Block(f"Take care: {fix.risk}")] if fix.risk else []
    for heading, steps in (
        ("", fix.steps),
        ("Then see that it worked.", fix.verify),
        ("To go back, do this.", fix.way_back),
    ):
        for before, step in zip((None, *steps), steps, strict=False):
            if before and before.command and step.command and not step.text and where(before) == where(step):
                blocks[-1].commands.append(step.command)
                continue
            place = "" if is_implied or not step.command else f"Run {where(step)}:"
            text = " ".join(filter(None, ("" if before else heading, step.text, place)))
            blocks.append(Block(text, [step.command] if step.command else []))
    return ShownFix(on_hosts if places == {on_hosts} else "", blocks)
