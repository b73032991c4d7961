"""The step that runs one of an upgrader's playbooks. It is a step by hand until the run knows the inventory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .fixes import Fix, Place, Step, by_hand
from .text import command

_BEFORE, _AFTER = "Run `ansible-playbook ", "`, with -i and your inventory."


def run_playbooks(upgrader: str, *runs: Sequence[str], purpose: str = "") -> Fix:
    """Each run is the arguments of one ansible-playbook."""
    where = by_hand(f"{purpose} Go to {upgrader}'s folder, and add any -e options that you give it.".lstrip())
    # No other step by hand has a place, so no text from a cluster can pass for one of these.
    return where + Fix(
        tuple(Step(f"{_BEFORE}{command(*arguments)}{_AFTER}", place=Place.INSTALLER) for arguments in runs)
    )


def needs_inventory(step: Step) -> bool:
    return step.place is Place.INSTALLER and not step.command and step.text.endswith(_AFTER)


def with_inventory(fix: Fix, sources: Sequence[str]) -> Fix:
    start = command("ansible-playbook", *(word for source in sources for word in ("-i", source)))

    def complete(step: Step) -> Step:
        return Step(command=f"{start} {step.text.removeprefix(_BEFORE).removesuffix(_AFTER)}", place=Place.INSTALLER)

    return replace(fix, steps=tuple(complete(step) if needs_inventory(step) else step for step in fix.steps))
