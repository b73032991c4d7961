"""Run trials side by side, each distinct one once, and find the place that a refusal comes from."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .asking import ask
from .programs import Program
from .trial import Answer, Trial, Verdict

_AT_ONCE = min(8, 2 * (os.cpu_count() or 1))


@dataclass(frozen=True)
class Tried:
    trial: Trial
    answer: Answer
    # For a refusal, the file or ConfigMap to mend.
    place: str


class Answers:
    def __init__(self, programs: Mapping[str, Program]) -> None:
        self._programs = programs
        self._known: dict[str, Answer] = {}

    def to(self, trials: Iterable[Trial]) -> list[Tried]:
        """Trials of a program that is not there are left out."""
        possible = [trial for trial in trials if trial.program in self._programs]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(self._answer, {trial.text: trial for trial in possible}.values()))
        return [Tried(trial, self._answer(trial), self._place(trial)) for trial in possible]

    def _answer(self, trial: Trial) -> Answer:
        text = trial.text
        if text not in self._known:
            self._known[text] = ask(trial, self._programs[trial.program].path)
        return self._known[text]

    def _place(self, trial: Trial) -> str:
        """A program seldom names it. It is the one without which the program no longer says the same."""
        answer = self._answer(trial)
        if answer.verdict is not Verdict.REFUSED:
            return trial.origin
        # Each try is a start of the program, so the files that it names come first.
        named = {file.place for path, file in trial.files.items() if path in answer.quote}
        places = sorted(trial.other_places, key=lambda place: place not in named)
        return next((place for place in places if self._answer(trial.without(place)) != answer), trial.origin)
