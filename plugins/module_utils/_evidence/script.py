"""The one command that collects a host's evidence, and the reading of its answer.

Every line of the answer is `MARKER WHAT VALUE NAME`, short enough to be written whole even to a terminal, so
probes can run side by side, and banners and carriage returns do no harm. Probes call the functions of script.sh.
"""

from __future__ import annotations

import base64
import binascii
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._model.errors import Unreadable

MAX_FILE_BYTES = 4 * 1024 * 1024


@dataclass
class Answer:
    """Keyed by (what, name)."""

    values: dict[tuple[str, str], str] = field(default_factory=dict)
    data: dict[tuple[str, str], bytes] = field(default_factory=dict)


def quote(text: str) -> str:
    """One shell word. Ansible quotes the script again and again, which triples every single quote each time."""
    if re.fullmatch(r"[\w@%+:,./-]+", text, re.ASCII):
        return text
    return '"' + re.sub(r'([\\"$`])', r"\\\1", text.replace("\0", "\ufffd")) + '"'


@functools.cache
def shell_file(beside: str, name: str) -> str:
    """A probe's shell file, from the folder of the module `beside`, without its comments and indentation.

    Call it when the probes are asked for, never on import: Ansible sends only Python to a bastion.
    """
    lines = (line.strip() for line in Path(beside).with_name(name).read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def build_script(probes: Iterable[str], root: str, marker: str) -> str:
    prefix = root.rstrip("/")
    settings = f"M={marker} R={quote(prefix)} LIVE={'' if prefix else 1} LIMIT={MAX_FILE_BYTES + 1}"
    functions = shell_file(__file__, "script.sh")
    return "\n".join([settings, functions, *dict.fromkeys(probes), "wait", "ug_last", "ug_say end - -"])


def is_whole(output: str, marker: str) -> bool:
    return f"{marker} end - -" in output


def parse_answer(output: str, marker: str) -> Answer:
    answer = Answer()
    chunks: dict[tuple[str, str], list[str]] = {}
    for line in output.split("\n"):
        words = line.partition(marker + " ")[2].rstrip("\r").split(" ", 2)
        if len(words) < 3:
            continue
        what, value, name = words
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
