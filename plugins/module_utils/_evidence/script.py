"""The one command that collects a host's evidence, and the reading of its answer.

Every line of the answer is `MARKER WHAT VALUE NAME`, short enough to be written whole even to a terminal, so
probes can run side by side, and banners and carriage returns do no harm. Each probe has a process of its own, so one
that hangs holds up no other, and adds its number to the marker. Probes call the functions of script.sh.
"""

from __future__ import annotations

import base64
import binascii
import functools
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._model.errors import Unreadable

MAX_FILE_BYTES = 4 * 1024 * 1024
# The host's limit is this, plus the longest limit of a command for each that a probe may run in turn.
# It must stay below the controller's limit, at which the whole answer is lost.
SPARE_SECONDS, COMMANDS_IN_TURN = 60, 2
# In place of a probe's number, for the lines that have none.
_SUPERVISOR = -1
_ONE_WORD, _SPECIAL = re.compile(r"[\w@%+:,./-]+", re.ASCII), re.compile(r'([\\"$`])')
BLOCK_START = "trap ug_done EXIT"
# Looks at one path in /etc share a process: if that folder hangs, the host cannot be judged in any case.
_IN_ETC = re.compile(r"ug_(?:stat|read) /etc/\S+")


@dataclass
class Answer:
    """Keyed by (what, name)."""

    values: dict[tuple[str, str], str] = field(default_factory=dict)
    data: dict[tuple[str, str], bytes] = field(default_factory=dict)
    # The probes that had not finished at the host's limit. What they had said by then is left out.
    unanswered: set[str] = field(default_factory=set)


def quote(text: str) -> str:
    """One shell word. Ansible quotes the script again and again, which triples every single quote each time."""
    if _ONE_WORD.fullmatch(text):
        return text
    return '"' + _SPECIAL.sub(r"\\\1", text.replace("\0", "\ufffd")) + '"'


def shell_file(beside: str, name: str) -> str:
    """A probe's shell file, from the folder of the module `beside`, without its comments and indentation.

    Call it when the probes are asked for, never on import: Ansible sends only Python to a bastion.
    """
    return _stripped(os.path.join(os.path.dirname(beside), name))


def read_shell_files() -> None:
    """Ahead of their first use, so that the forks of a process share the work."""
    for path in Path(__file__).parents[1].rglob("*.sh"):
        _stripped(str(path))


@functools.cache
def _stripped(path: str) -> str:
    lines = (line.strip() for line in Path(path).read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def overall_limit(command_limits: Iterable[int] = ()) -> int:
    return SPARE_SECONDS + COMMANDS_IN_TURN * max([0, *command_limits])


def build_script(probes: Sequence[str], root: str, marker: str, seconds: int = SPARE_SECONDS) -> str:
    prefix = root.rstrip("/")
    shared = dict.fromkeys(filter(_is_shared, probes))
    jobs = {probe: f"M=${{M%.*}}.{number}\n{probe}\nug_done" for number, probe in enumerate(_jobs(probes))}
    in_etc = [jobs.pop(probe) for probe in list(jobs) if _IN_ETC.fullmatch(probe)]
    processes = [f"({job}) &" for job in (*jobs.values(), "\n".join(in_etc)) if job]
    body = "\n".join([shell_file(__file__, "script.sh"), *shared, *processes, "wait"])
    settings = f"M={marker} R={quote(prefix)} LIVE={'' if prefix else 1} LIMIT={MAX_FILE_BYTES + 1} OVERALL={seconds}"
    return "\n".join([settings, f"PROBES={shlex.quote(body)}", shell_file(__file__, "supervisor.sh")])


def _is_shared(probe: str) -> bool:
    """Outside a block, shell that defines a function ug_NAME does so for the other probes, and must read nothing."""
    return not probe.startswith(BLOCK_START) and re.search(r"^ug_\w+\(\) ", probe, re.MULTILINE) is not None


def _jobs(probes: Sequence[str]) -> list[str]:
    return [probe for probe in dict.fromkeys(probes) if not _is_shared(probe)]


def is_whole(output: str, marker: str) -> bool:
    return f"{marker} end - -" in output


def parse_answer(output: str, marker: str, probes: Sequence[str] = ()) -> Answer:
    """`probes` are those that the script was built of."""
    facts: dict[int, list[tuple[str, str, str]]] = defaultdict(list)
    for number, *fact in re.findall(rf"{marker}(?:\.(\d+))? ([^ \n]*) ([^ \n]*) (.*)", output):
        facts[int(number or _SUPERVISOR)].append((fact[0], fact[1], fact[2].rstrip("\r")))
    finished = {_SUPERVISOR, *(number for number, said in facts.items() if ("finished", "-", "-") in said)}
    answer = Answer(unanswered={probe for number, probe in enumerate(_jobs(probes)) if number not in finished})
    chunks: dict[tuple[str, str], list[str]] = {}
    for what, value, name in (fact for number in sorted(finished) for fact in facts[number]):
        if what not in ("file", "output"):
            answer.values[what, name] = value
        elif value == "-":
            # The content starts, or starts again because two probes asked for it.
            chunks[what, name] = []
        else:
            chunks.setdefault((what, name), []).append(value)
    if tool := answer.values.get(("fatal", "-")):
        raise Unreadable(f"The host has no {tool} command, so nothing can be read.", "Install coreutils on it.")
    if not is_whole(output, marker):
        raise Unreadable("The host's answer was cut short.", "Run the checks again.", transient=True)
    try:
        answer.data = {key: base64.b64decode("".join(parts), validate=True) for key, parts in chunks.items()}
    except (binascii.Error, ValueError):
        raise Unreadable("The host's answer arrived damaged.", "Run the checks again.", transient=True) from None
    return answer
