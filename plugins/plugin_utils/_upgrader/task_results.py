"""The texts in a task's result, as Ansible prints it: JSON, YAML, or the sections of the debug callback.

They are picked out by pattern, since a result that was too long to keep whole no longer parses.
"""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

_KEPT = 2**15
_KEYS = "msg|reason|censored|stderr|stdout|module_stderr|module_stdout"
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_IN_JSON = re.compile(rf'(?<!\\)"({_KEYS}|[\w.]*stdout_lines)": ({_STRING}|\[\s*(?:{_STRING},?\s*)*\])')
_IN_YAML = re.compile(rf"^( +)({_KEYS}|[\w.]*stdout_lines):(.*(?:\n(?:\1[ -].*|$))*)", re.MULTILINE)
_SECTION = re.compile(r"^(MSG|STDERR|STDOUT|MODULE_STDERR|MODULE_STDOUT):$", re.MULTILINE)
_ONLY_MESSAGE = re.compile(
    rf'\s*(?:\{{\s*(?:"(?:changed|failed)": \w+,\s*)*"msg": {_STRING}\s*\}}|changed: false\s+msg: .*\s*$)'
)


@dataclass(frozen=True)
class TaskResult:
    message: str = ""
    stderr: str = ""
    stdout: str = ""
    # Whether it holds nothing but a message, as that of the fail module does.
    only_message: bool = False


def parse_result(text: str) -> TaskResult:
    found: dict[str, list[str]] = {"message": [], "stderr": [], "stdout": []}
    for key, value in _values(text):
        name = "stderr" if "stderr" in key else "stdout" if "stdout" in key else "message"
        lines = "\n".join(map(str, value)) if isinstance(value, list) else value
        if isinstance(lines, str) and lines.strip() not in ("", "<omitted>", *found[name]):
            found[name].append(lines.strip())
    message, stderr, stdout = (_last_lines("\n".join(texts)) for texts in found.values())
    return TaskResult(message, stderr, stdout, bool(_ONLY_MESSAGE.match(text)))


def _values(text: str) -> Iterator[tuple[str, object]]:
    data, *sections = _SECTION.split(text)
    yield from zip(map(str.lower, sections[::2]), sections[1::2], strict=True)
    if data.lstrip().startswith("{"):
        for key, value in _IN_JSON.findall(data):
            try:
                yield key, json.loads(value, strict=False)
            except ValueError:
                yield key, value.replace("\\n", "\n")
        return
    for _indent, key, value in _IN_YAML.findall(data):
        first, _, rest = value.partition("\n")
        if first.strip().startswith("|"):
            yield key, textwrap.dedent(rest)
            continue
        try:
            yield key, yaml.load(f"value:{value}", yaml.BaseLoader)["value"]
        except (yaml.YAMLError, RecursionError):
            yield key, value


def _last_lines(text: str) -> str:
    """Whole ones, so that no credential is parted from its name."""
    if len(text) <= _KEPT:
        return text
    return text[-_KEPT:].partition("\n")[2] or text[:_KEPT]
