"""The command lines of Kubernetes' programs."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    name: str
    value: str
    # Where it is written, where a command line has several sources.
    source: str = ""

    @property
    def items(self) -> list[str]:
        """The value as a list with commas."""
        return [item for item in "".join(self.value.split()).split(",") if item]


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def flags_with_sources(words: Sequence[tuple[str, str]]) -> tuple[Flag, ...]:
    """From pairs of a word and its source. A value follows `=`, or is the next word."""
    flags = []
    for (word, source), (following, _) in zip(words, [*words[1:], ("", "")], strict=False):
        if word.startswith("--") and word != "--":
            name, equals, value = word.partition("=")
            value = value if equals or following.startswith("-") else following
            # These programs read an underscore in a flag as a hyphen.
            flags.append(Flag(name.replace("_", "-"), value, source))
    return tuple(flags)


def flags_of_container(words: Iterable[object]) -> tuple[Flag, ...]:
    """From a container's command and arguments, of which one may be a script for `sh -c`."""
    texts = [str(word) for word in words]
    parts = (part for text in texts for part in ([text] if text.startswith("--") else split_words(text)))
    return flags_with_sources([(part, "") for part in parts])
