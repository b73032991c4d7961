"""Read a log of any size once, and keep the last line of each sort. Installs that succeed start with errors too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..._formats.documents import load_documents
from ..api import Cluster, Unreadable

Signs = Mapping[str, Sequence[str]]
# The lines of podman's events and of systemd speak of failures too, but never of why.
NOISE = {"noise": (" podman[", "systemd[1]: ")}
FAULTS = {
    "fatal": ("]: F0", "]: F1", "panic: ", "level=fatal", '"level":"fatal"', '"command failed"'),
    "error": ("rror", "ERROR", "Failed", "failed", "nable to ", "No such file"),
}
_KLOG_FATAL = re.compile(r"F[01]\d{3} ")


@dataclass(frozen=True)
class Line:
    """A place in the bundle. Without a number, the file or folder as a whole."""

    file: str
    number: int = 0
    text: str = ""

    @property
    def location(self) -> str:
        return f"{self.file}:{self.number}" if self.number else self.file


@dataclass(frozen=True)
class Verdict:
    """Whether a stage was passed, and what shows it. None where the bundle does not tell."""

    passed: bool | None = None
    line: Line | None = None


def marked_lines(cluster: Cluster, path: str, signs: Signs) -> Iterator[tuple[str, Line]]:
    """Each line that holds a phrase, with the name of the first sign that has it. A missing file has none."""
    phrases = [(phrase, sign) for sign, its_phrases in signs.items() for phrase in its_phrases]
    for found in cluster.paths(literal(path)):
        for number, text in enumerate(cluster.lines(found), 1):
            for phrase, sign in phrases:
                if phrase in text:
                    yield sign, Line(found, number, text)
                    break


def last_lines(cluster: Cluster, path: str, signs: Signs) -> dict[str, Line]:
    return dict(marked_lines(cluster, path, signs))


def last_line(cluster: Cluster, path: str) -> Line | None:
    last = None
    for number, text in enumerate(cluster.lines(path), 1):
        if text and not text.startswith("-- "):
            last = (number, text)
    return Line(path, *last) if last else None


def last_error(cluster: Cluster, *patterns: str) -> Line | None:
    """From the first of these logs that has one. A fatal line comes before the stack trace that follows it."""
    for path in (path for pattern in patterns for path in cluster.paths(pattern)):
        lines = (Line(path, number, text) for number, text in enumerate(cluster.lines(path), 1))
        if error := worst_line(lines):
            return error
    return None


def worst_line(lines: Iterable[Line]) -> Line | None:
    last: dict[str, Line] = {}
    for line in lines:
        found = (sign for sign, phrases in (NOISE | FAULTS).items() if any(phrase in line.text for phrase in phrases))
        last["fatal" if _KLOG_FATAL.match(line.text) else next(found, "")] = line
    return last.get("fatal") or last.get("error")


def latest(last: Mapping[str, Line], *signs: str) -> Line | None:
    return max((last[sign] for sign in signs if sign in last), key=lambda line: line.number, default=None)


def last_state(good: Line | None, bad: Line | None) -> Verdict:
    """Of two lines of one file, the later decides."""
    if good and (not bad or good.number > bad.number):
        return Verdict(True, good)
    return Verdict(False, bad) if bad else Verdict()


def documents(cluster: Cluster, path: str) -> list[object] | None:
    """None for a file that cannot be parsed."""
    try:
        return list(load_documents(cluster.text(path), path))
    except Unreadable:
        return None


def literal(path: str) -> str:
    """A glob that matches only this path. An IPv6 address may be in brackets."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in path)
