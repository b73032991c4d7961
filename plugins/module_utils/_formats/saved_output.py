"""Clean saved output of what a terminal, a client or a ticket put around it. Never for a host's own files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from .documents import load_documents
from .yaml_events import Pack

_PROMPT = (
    r"(?:\([\w.-]+\) )?"
    r"(?:\[[^\]\n\"]{0,200}[@ ][^\]\n\"]{0,400}\] ?[$#%]"
    r"|[\w.-]+@[\w.-]+[: ][^\n$#%]*[$#%]|[a-z]*sh-[\d.]+[$#]|[$%>\u276f\u279c])"
    r"(?: |$)|(?:PS |[A-Z]:\\)[^\n>]*>|\++ (?:oc|kubectl) "
)
_REMARK = (
    r"(?:Warning|WARNING|warning): |[IWE]\d{4} \d\d:\d\d:|Flag --|No resources found|Script (?:started|done) "
    r"|Cluster info dumped to |(?:Shared c|C)onnection to \S+ closed\.|Pseudo-terminal will not|Last login: "
    r"|(?:logout|exit)$"
)
_ERROR = (
    r"Error from server|[Ee]rror: |Unable to connect to the server|The connection to the server"
    r"|Connection to \S+ closed by "
)
# These start in the first column, where data has only keys.
_CHATTER = re.compile(rf"\n(?! )(?:{_PROMPT}|{_REMARK}|```|(?P<error>{_ERROR})).*", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x1b\][^\x07\n]{0,200}\x07")
_OBJECT_START = re.compile(r"^(?:apiVersion: |kind: |\{$|\{\s*\"|---$)", re.MULTILINE)
_DATA = re.compile(r"^(?:[ \t]+\S|- |%YAML|[\[{]\s*(?:$|[\[{\"])|[\"']?[\w./-]+[\"']?:\s)", re.MULTILINE)
_LONGEST_TITLE = 4096
_RESOURCE = re.compile(r"\): (\w+)[\w.-]* (?:is forbidden|\")|resource type \"(\w+)|\((?:get|list) (\w+)")


@dataclass(frozen=True)
class Complaint:
    """An error that the client printed among its output, which is therefore not all that was asked for."""

    # The resource that it names, if any.
    resource: str
    denied: bool


def load_saved_output(text: str, name: str, pack: Pack | None = None) -> tuple[list[Any], list[Complaint]]:
    """What is dropped becomes blank lines, so that line numbers stay true."""
    complaints: list[Complaint] = []

    def drop(line: re.Match[str]) -> str:
        if line["error"]:
            named = _RESOURCE.search(line[0])
            complaints.append(Complaint("".join(named.groups("")) if named else "", "(Forbidden)" in line[0]))
        return "\n"

    # Files that were joined have a byte order mark at each seam.
    text = _COLOUR.sub("", text).replace("\n\ufeff", "\n")
    # The first line is taken by itself, since a line break before a large text would copy all of it.
    if first := _CHATTER.match("\n" + text[: text.find("\n") + 1 or None]):
        drop(first)
        text = text[first.end() - 1 :]
    return load_documents(_without_title(_CHATTER.sub(drop, text)), name, appended=True, pack=pack), complaints


def _without_title(text: str) -> str:
    """Lines of any shape may stand above what is plainly the start of an object, unless one of them is data."""
    start = _OBJECT_START.search(text, 0, _LONGEST_TITLE)
    above = text[: start.start()] if start else ""
    return text if not above or _DATA.search(above) else "\n" * above.count("\n") + text[len(above) :]
