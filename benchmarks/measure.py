"""Time whole commands side by side, and hold the figures against their targets."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.lab.ansible import Ansible

Json = dict[str, Any]
STOPWATCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]


class NotDone(Exception):
    """A run did not do the work, so its time means nothing."""


def expect(what: str, actual: object, wanted: object) -> None:
    if actual != wanted:
        raise NotDone(f"{what}: {actual!r}, not {wanted!r}")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int
    output: str


@dataclass(frozen=True)
class Contender:
    title: str
    command: Sequence[object]
    env: Mapping[str, object]
    folder: Path
    # Raises NotDone. It is called after each run, off the clock.
    verify: Callable[[Run], None]
    discard_output: bool = False
    runs: int = 3
    warm_up: bool = True

    def run(self) -> Run:
        with tempfile.NamedTemporaryFile("r") as figures, tempfile.TemporaryFile("w+") as output:
            status = subprocess.call(
                [*STOPWATCH, figures.name, *map(str, self.command)],
                cwd=self.folder,
                env={name: str(value) for name, value in self.env.items()},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if self.discard_output else output,
                stderr=output,
            )
            output.seek(0)
            seconds, cpu_seconds, megabytes = map(float, figures.read().split())
            run = Run(seconds, cpu_seconds, megabytes, status, output.read())
        try:
            self.verify(run)
        except NotDone as error:
            raise NotDone(f"{self.title}: {error}\n{run.output[-3000:]}") from None
        return run


@dataclass(frozen=True)
class Figures:
    seconds: float
    cpu_seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, runs: int | None) -> None:
        self.folder = folder
        self.missed: list[str] = []
        self._runs = runs

    def playbook(
        self,
        title: str,
        playbook: str | list[Json],
        verify: Callable[[Run, Path], None],
        variables: Json | None = None,
        inventory: Json | None = None,
        env: Json | None = None,
        **settings: Any,
    ) -> Contender:
        """A run of one of our playbooks, or of some plays. `verify` also gets the folder in which it ran."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))

        def saved(name: str, content: object) -> Path:
            (folder / name).write_text(json.dumps(content, default=str))
            return folder / name

        command: list[object] = [
            "ansible-playbook",
            f"upgrade_guard.cluster.{playbook}" if isinstance(playbook, str) else saved("playbook.yml", playbook),
            *(("-e", f"@{saved('variables.json', variables)}") if variables else ()),
            *(("-i", saved("inventory.json", inventory)) if inventory else ()),
        ]
        environment = Ansible(folder).env | (env or {})
        return Contender(title, command, environment, folder, lambda run: verify(run, folder), **settings)

    def compare(self, *contenders: Contender) -> list[Figures]:
        """Each one's median time and highest peak. They take turns, so that a slow spell of the machine hits all."""
        runs: list[list[Run]] = [[] for _ in contenders]
        for contender in contenders:
            if contender.warm_up:
                contender.run()
        counts = [self._runs or contender.runs for contender in contenders]
        # Each one's runs are spread evenly over the whole comparison.
        turns = sorted(((run + 0.5) / count, who) for who, count in enumerate(counts) for run in range(count))
        for _moment, who in turns:
            runs[who].append(contenders[who].run())
        return [_summarise(contender.title, done) for contender, done in zip(contenders, runs, strict=True)]

    def at_most(self, what: str, figure: float, limit: float) -> None:
        self._judge(f"{what}: {_rounded(figure)}, at most {limit:,}", figure <= limit)

    def at_least(self, what: str, figure: float, limit: float) -> None:
        self._judge(f"{what}: {_rounded(figure)}, at least {limit:,}", figure >= limit)

    def note(self, what: str, figure: float) -> None:
        """A figure that has no target."""
        print(f"  {'':<8}{what}: {_rounded(figure)}", flush=True)

    def _judge(self, line: str, met: bool) -> None:
        print(f"  {'met' if met else 'MISSED':<8}{line}", flush=True)
        self.missed += [] if met else [line]


def play(module: str, args: Json, hosts: str = "localhost", **keywords: Any) -> list[Json]:
    """A playbook of one task."""
    return [{"hosts": hosts, "gather_facts": False, "tasks": [{module: args, **keywords}]}]


def take_report(folder: Path, name: str, below: str = "") -> Json:
    """Removes the reports and the baseline, so that the next run has to write its own."""
    reports = folder / "upgrade-guard" / below
    expect("reports", sorted(path.suffix for path in reports.glob(f"{name}.*")), [".html", ".json", ".md", ".xml"])
    report = json.loads((reports / f"{name}.json").read_text())
    for path in reports.iterdir():
        path.unlink()
    return report


def _summarise(title: str, runs: Sequence[Run]) -> Figures:
    times = [run.seconds for run in runs]
    cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
    figures = Figures(statistics.median(times), cpu_seconds, max(run.megabytes for run in runs))
    spread = f"{min(times):.2f} to {max(times):.2f} s in {len(runs)} runs"
    costs = f"{figures.seconds:7.2f} s{cpu_seconds:7.2f} s of CPU{figures.megabytes:6.0f} MB"
    print(f"  {title:<46}{costs}   ({spread})", flush=True)
    return figures


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 or figure == int(figure) else f"{figure:.2f}"
