"""The shell with which a host check asks for evidence. Paths are the host's own: `root` is added for them.

A probe is plain POSIX shell, so a check may also write its own around the functions of script.sh.
Each runs in a subshell beside the others, so it cannot use what another has set.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from .._model.plan import Run
from .host import Inventory
from .script import BLOCK_START, quote


@dataclass(frozen=True)
class ProbeRun(Run):
    """The Run that a check's `probes` gets: endpoints may come from the inventory."""

    inventory: Inventory = field(default_factory=Inventory)


def inventory_of(run: Run) -> Inventory:
    return run.inventory if isinstance(run, ProbeRun) else Inventory()


def read(path: str) -> str:
    """For `Host.file` and `Host.state`."""
    return f"ug_read {quote(path)}"


def stat(path: str) -> str:
    """For `Host.state`."""
    return f"ug_stat {quote(path)}"


def read_matching(folder: str, pattern: str) -> str:
    """For `Host.children`. The pattern is a glob, and never the user's text."""
    return f"ug_each ug_read {quote(folder)} {quote(pattern)}"


def stat_matching(folder: str, pattern: str = "*") -> str:
    return f"ug_each ug_stat {quote(folder)} {quote(pattern)}"


def run(name: str, tool: str, command: str, seconds: int) -> str:
    """For `Host.output`: a command that needs a running host. It runs beside the others, under a time limit."""
    return f"ug_run {quote(name)} {quote(tool)} {max(1, int(seconds))} {quote(command)}"


def block(*shell: str, **values: object) -> str:
    """Shell that may `exit`, and define functions of its own. Each value becomes a variable, and so stays text.

    It is a whole probe: nothing that follows it would run.
    """
    settings = [f"{name}={quote(str(value))}" for name, value in values.items()]
    return "\n".join([BLOCK_START, *settings, *shell, "exit"])
