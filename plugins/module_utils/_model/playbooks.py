"""The step that runs one of an upgrader's playbooks. It is a step by hand until the run knows the inventory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .fixes import Fix, Place, Step, by_hand
from .text import command

_PROGRAM = "ansible-playbook"


def run_playbooks(upgrader: str, *runs: Sequence[str], purpose: str = "") -> Fix:
    """Each run is the arguments of one ansible-playbook."""
    where = by_hand(f"{purpose} Go to {upgrader}'s folder, and add any -e options that you give it.".lstrip())
    words = "Run this with -i and your inventory:"
    return where + Fix(tuple(Step(words, place=Place.INSTALLER, choice=command(_PROGRAM, *run)) for run in runs))


def needs_inventory(step: Step) -> bool:
    return step.place is Place.INSTALLER and bool(step.choice)


def with_inventory(fix: Fix, sources: Sequence[str]) -> Fix:
    start = command(_PROGRAM, *(word for source in sources for word in ("-i", source)))

    def complete(step: Step) -> Step:
        return Step(command=start + step.choice.removeprefix(_PROGRAM), place=Place.INSTALLER)

    return replace(fix, steps=tuple(complete(step) if needs_inventory(step) else step for step in fix.steps))
