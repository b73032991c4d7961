"""What openshift-ansible 3.10 makes of the -api sysconfig file. It reads the file as INI, which it is not."""

from __future__ import annotations

import re

_BLANKS = " \t\r\n\v\f"
_COMMENT = re.compile(r"(?:^|(?<=\s))#", re.ASCII)
_SETTING = re.compile(r"([^:=]+)[:=](.*)", re.DOTALL)
_SECTION = re.compile(r"\[[^]]+\]")


class ConversionFails(Exception):
    """The converter stops with an error, and the upgrade with it."""

    def __init__(self, line: int) -> None:
        super().__init__(f"line {line}")
        self.line = line


def convert(text: str) -> str:
    """The master.env that the upgrade will write."""
    return "".join(f"{key}={_written(lines)}\n\n" for key, lines in _settings(text).items())


def _settings(text: str) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {}
    value: list[str] = []
    value_indent = 0
    for number, line in enumerate(text.split("\n"), 1):
        uncommented, *comment = _COMMENT.split(line, maxsplit=1)
        content = uncommented.strip(_BLANKS)
        indent = len(line) - len(line.lstrip(_BLANKS))
        if not content:
            if value and not comment:
                value.append("")
        elif value and indent > value_indent:
            value.append(content)
        elif _SECTION.match(content):
            value = []
        elif setting := _SETTING.match(content):
            value, value_indent = [setting[2].strip(_BLANKS)], indent
            settings[setting[1].rstrip(_BLANKS)] = value
        else:
            raise ConversionFails(number)
    return settings


def _written(lines: list[str]) -> str:
    value = "\n".join(lines).rstrip(_BLANKS)
    if " " in value and "\\ " not in value and not value.startswith('"'):
        value = f'"{value}"'
    return value.replace("\n", "\n\t")
