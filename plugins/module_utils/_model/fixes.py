"""A fix: ordered steps, each a command with its place or a step by hand. It is printed, and never run."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict


class Place(enum.Enum):
    """Where a command is typed. Each value completes "Run this ..."."""

    CLIENT = "where you are logged in to the cluster"
    # The finding's host. It goes unnamed, so that one fault on 200 hosts has one fix.
    HOST = "on the host"
    NODE = "on the node"
    MASTER = "on one control-plane node"
    MASTERS = "on each control-plane node, one at a time"
    INSTALLER = "where you run the installer"
    CONTROLLER = "where you run this playbook"


class StepRecord(TypedDict):
    text: str
    command: str | None
    place: str | None
    machine: str | None
    choice: str | None


class FixRecord(TypedDict):
    risk: str | None
    steps: list[StepRecord]
    verify: list[StepRecord]
    way_back: list[StepRecord]


@dataclass(frozen=True)
class Step:
    # What to do by hand, or what the command is for.
    text: str = ""
    command: str = ""
    # None for a step by hand.
    place: Place | None = None
    # The machine's name, where the place is one that is known.
    machine: str = ""
    # The command of a step by hand, which a person may choose to run. A paste of the whole fix does not run it.
    choice: str = ""

    @property
    def words(self) -> str:
        return f"{self.text} {self.choice}".strip()

    @property
    def where(self) -> str:
        if self.machine:
            return f"on {self.machine}"
        return self.place.value if self.place else ""

    def record(self) -> StepRecord:
        return {
            "text": self.text,
            "command": self.command or None,
            "place": self.place.name.lower() if self.place else None,
            "machine": self.machine or None,
            "choice": self.choice or None,
        }

    @classmethod
    def from_record(cls, record: StepRecord) -> Step:
        place = Place[record["place"].upper()] if record["place"] else None
        return cls(record["text"], record["command"] or "", place, record["machine"] or "", record["choice"] or "")


@dataclass(frozen=True)
class Fix:
    """Built from the functions below, and joined with +. False where it has no steps."""

    steps: tuple[Step, ...] = ()
    # What can be lost. It is shown before the steps.
    risk: str = ""
    verify: tuple[Step, ...] = ()
    way_back: tuple[Step, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __add__(self, other: Fix) -> Fix:
        risks = self.risk if other.risk in self.risk else f"{self.risk} {other.risk}".lstrip()
        return Fix(self.steps + other.steps, risks, self.verify + other.verify, other.way_back + self.way_back)

    def __str__(self) -> str:
        """The `remedy` of a result: plain sentences, or else shell in which all that is not to be run is a comment."""
        if not any(step.command for step in (*self.steps, *self.verify, *self.way_back)):
            texts = (step.words for step in (*self.steps, *self.verify, *self.way_back))
            return " ".join(filter(None, (self.risk, *texts)))
        return "\n".join(self._script())

    def record(self) -> FixRecord:
        return {
            "risk": self.risk or None,
            "steps": [step.record() for step in self.steps],
            "verify": [step.record() for step in self.verify],
            "way_back": [step.record() for step in self.way_back],
        }

    @classmethod
    def from_record(cls, record: FixRecord) -> Fix:
        def steps(records: Sequence[StepRecord]) -> tuple[Step, ...]:
            return tuple(map(Step.from_record, records))

        return cls(steps(record["steps"]), record["risk"] or "", steps(record["verify"]), steps(record["way_back"]))

    def _script(self) -> Iterator[str]:
        first = next(step for step in (*self.steps, *self.verify, *self.way_back) if step.command)
        # These two go without saying, until the fix moves elsewhere.
        where = first.where if first.place in (Place.CLIENT, Place.HOST) else ""
        if self.risk:
            yield _comment(self.risk)
        for heading, steps in (("", self.steps), ("To see that it worked:", self.verify)):
            if heading and steps:
                yield _comment(heading)
            for step in steps:
                if step.words:
                    yield _comment(step.words)
                if step.command and step.where != where:
                    where = step.where
                    yield _comment(f"{where[0].upper()}{where[1:]}:")
                if step.command:
                    yield step.command
        # Pasted with the rest, it would undo the fix.
        for step in self.way_back:
            yield _comment(f"To go back{f', {step.where}' if step.command else ''}: {step.text} {step.command}")


def by_hand(text: str) -> Fix:
    """A step that a person carries out or decides, in whole sentences."""
    return Fix((Step(text),) if text else ())


def shell(*commands: str, on: Place = Place.CLIENT, machine: str = "", purpose: str = "") -> Fix:
    """Commands that work when pasted, a step each. Build them with `command`, which quotes. Empty ones are left out."""
    given = enumerate(filter(None, commands))
    return Fix(tuple(Step("" if number else purpose, text, on, machine) for number, text in given))


def as_choice(words: str, fix: Fix) -> Fix:
    """A fix that is for a person to choose, so that a paste does not run it. `words` lead up to its commands."""
    commands = " && ".join(step.command for step in fix.steps if step.command)
    return Fix((Step(f"{fix.risk} {words}".lstrip(), choice=commands),))


def risk(text: str) -> Fix:
    return Fix(risk=text)


def verify(fix: Fix) -> Fix:
    return Fix(verify=fix.steps)


def way_back(fix: Fix) -> Fix:
    return Fix(way_back=fix.steps)


def as_fix(given: Fix | str) -> Fix:
    """Most errors and gaps have one sentence of advice, and give it as text."""
    return given if isinstance(given, Fix) else by_hand(given)


def _comment(text: str) -> str:
    return f"# {' '.join(text.split())}"
