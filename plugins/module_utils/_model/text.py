"""Make text from a cluster or a host safe to show, and word it for messages."""

from __future__ import annotations

import difflib
import itertools
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from .masking import redacted

MAX_EVIDENCE_TEXT = 500
MAX_EVIDENCE_ITEMS = 50
MAX_EVIDENCE_DEPTH = 4
MAX_QUOTED = 16_000

# Control characters, direction overrides, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def bounded(text: str, limit: int) -> str:
    """One printable line of at most `limit` characters."""
    line = _UNPRINTABLE.sub("\ufffd", " ".join(text[: limit * 4].split()))
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 3] + "..."


def bounded_lines(text: str, limit: int) -> str:
    """Drop whole lines past the limit: half a command could do something else."""
    if len(text) > limit:
        text = text[:limit].rpartition("\n")[0] + "\n# The rest is too long to show."
    return printable(text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text).strip()


def bounded_data(value: Any, depth: int = MAX_EVIDENCE_DEPTH) -> Any:
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, Mapping):
        pairs = itertools.islice(value.items(), MAX_EVIDENCE_ITEMS if depth else 0)
        return {bounded(str(key), MAX_EVIDENCE_TEXT): bounded_data(item, depth - 1) for key, item in pairs}
    if isinstance(value, (list, tuple, set, frozenset)):
        items = sorted(value) if isinstance(value, (set, frozenset)) else value
        return [bounded_data(item, depth - 1) for item in items[: MAX_EVIDENCE_ITEMS if depth else 0]]
    return excerpt(str(value), MAX_EVIDENCE_TEXT)


def excerpt(text: str, limit: int = 400) -> str:
    """Quote someone else's words, such as a log line or a condition's message."""
    return bounded(redacted(text[: limit * 8]), limit)


def excerpt_ends(text: str, limit: int = 600) -> str:
    """Like `excerpt`, but it cuts the middle: a chain of errors ends in its cause."""
    line = bounded(redacted(text[:MAX_QUOTED]), MAX_QUOTED)
    head = limit // 3
    return line if len(line) <= limit else f"{line[:head]} ... {line[head + 5 - limit :]}"


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?")) else text + "."


def command(*words: str) -> str:
    """A shell command in which every word stays one word."""
    return shlex.join(word.replace("\n", "\ufffd") for word in words)


def admin_command(cli: str, *words: str) -> str:
    """oc keeps under adm what kubectl has at its top level."""
    return command(cli, "adm", *words) if cli == "oc" else command(cli, *words)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    words = list(dict.fromkeys(names))
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def meant(wrong: str, choices: Iterable[str]) -> str:
    """The one choice that a misspelt word is close to. Empty where there is none, or where two are about as close."""
    likeness = {one: difflib.SequenceMatcher(None, wrong.lower(), one.lower()).ratio() for one in choices}
    best, second, *_ = (*sorted(likeness.values(), reverse=True), 0.0, 0.0)
    return max(likeness, key=likeness.__getitem__) if best >= 0.8 and best - second >= 0.05 else ""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    choices = sorted(choices)
    nearest = difflib.get_close_matches(wrong, choices, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"It takes: {', '.join(choices) or 'nothing'}."


def duration(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(int(seconds // size), unit)
    return counted(max(0, int(seconds)), "second")
