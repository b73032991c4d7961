"""An EnvironmentFile as systemd reads it: today's, and 219, that of RHEL 7 and so of OpenShift 3."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

_BARE = r"[^\\\r\n]*(?:\\.?[^\\\r\n]*)*"
_DOUBLE_QUOTED = r'"(?P<double>[^"\\]*(?:\\.?[^"\\]*)*)"?'
_REST = re.compile(rf"[ \t]*({_BARE})", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[\r\n]|(.)|\Z)", re.DOTALL)
_SHELL_ESCAPE = re.compile(r'\\(?:\n|(["\\`$])|\Z)')
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class _Dialect:
    """A value is any number of quoted pieces and then bare text, in which quotes mean nothing."""

    def __init__(self, comment: str, single_quoted: str, unquote: Callable[[re.Match[str]], str]) -> None:
        self._start = re.compile(rf"[ \t\r\n]+|[#;]{comment}|(?P<key>.[^=\r\n]*)(?P<assigned>=)?", re.DOTALL)
        self._piece = re.compile(rf"[ \t]*(?:'(?P<single>{single_quoted})'?|{_DOUBLE_QUOTED})", re.DOTALL)
        self._unquote = unquote

    def assignments(self, text: str) -> Iterator[tuple[str, str]]:
        text, position = text.partition("\0")[0], 0
        while start := self._start.match(text, position):
            position = start.end()
            if start["assigned"]:
                value, position = self._value(text, position)
                if _NAME.fullmatch(key := start["key"].rstrip(" \t")):
                    yield key, value

    def _value(self, text: str, position: int) -> tuple[str, int]:
        pieces = []
        while piece := self._piece.match(text, position):
            pieces.append(self._unquote(piece))
            position = piece.end()
        # It matches the empty text too, so its first match starts here.
        rest = next(_REST.finditer(text, position))
        return "".join(pieces) + _ESCAPE.sub(r"\1", _without_trailing_blanks(rest[1])), rest.end()


_TODAY = _Dialect(
    comment=r"[^\r\n]*",
    single_quoted="[^']*",
    unquote=lambda piece: piece["single"] or _SHELL_ESCAPE.sub(r"\1", piece["double"] or ""),
)
_219 = _Dialect(
    comment=_BARE,
    single_quoted=r"[^'\\]*(?:\\.?[^'\\]*)*",
    unquote=lambda piece: _ESCAPE.sub(r"\1", piece["single"] or piece["double"] or ""),
)


def read_environment_file(text: str) -> dict[str, str]:
    """The variables that a unit gets today. Quotes work as in a shell, also over several lines."""
    return dict(_TODAY.assignments(text))


def read_systemd(text: str) -> dict[str, str]:
    """The variables that a unit gets from systemd 219, which drops a value that has a line break."""
    return {key: value for key, value in _219.assignments(text) if not _CONTROL.search(value)}


def _without_trailing_blanks(bare: str) -> str:
    trimmed = bare.rstrip(" \t")
    escaped_blank = (len(trimmed) - len(trimmed.rstrip("\\"))) % 2
    return bare[: len(trimmed) + escaped_blank]
