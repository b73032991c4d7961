"""A fast reader for the block style in which Kubernetes clients write YAML.

Most lines of a capture occur many times, so each is analysed once. Any scalar that is not simple goes to the real
parser, and any structure that is not simple makes the whole text go there.
"""

from __future__ import annotations

import re
from typing import Any

from .yaml_events import MAX_DEPTH, Malformed, load_yaml, plain_scalar

_LINE = re.compile(r"( *)(- )?(?:([\w./][\w./:-]{0,200}):(?: |$))?(.*)", re.ASCII | re.DOTALL)
# Printable ASCII, with no escape and nothing that could start a comment or another key.
_PLAIN = re.compile(r"(?:[\w/.$^(=<+~]|-(?=[!-~]))[ -~]*(?<![ :])", re.ASCII)
_START = re.compile(r"- |\w+:")
_QUOTED = re.compile(r""""[ !#-\[\]-~]*"|'[ -&(-~]*'""")
_MAX_REMEMBERED, _MAX_REMEMBERED_LENGTH = 50_000, 200

# What follows a line's key or dash: a simple scalar, nothing, {} or [], a scalar for the real parser, or anything else.
_SIMPLE, _NOTHING, _EMPTY, _HARD, _FOREIGN = range(5)
_BLANK_INDENT = 1 << 30
# The line's indent, whether it starts an item, its key, what follows and its value, and the line.
_Token = tuple[int, bool, str | None, int, Any, str]
_END: _Token = (-1, False, None, _NOTHING, None, "")


class _NotSimple(Exception):
    pass


class _Tokens(dict[str, _Token]):
    def __missing__(self, line: str) -> _Token:
        spaces, dash, key, rest = _LINE.fullmatch(line).groups()  # type: ignore[union-attr]
        indent = len(spaces)
        if dash or key:
            token: _Token = (indent, bool(dash), key, *_value_of(rest, key), line)
        else:
            token = (indent if rest else _BLANK_INDENT, False, None, _FOREIGN, None, line)
        if len(line) <= _MAX_REMEMBERED_LENGTH:
            if len(self) >= _MAX_REMEMBERED:
                self.clear()
            self[line] = token
        return token


_TOKENS = _Tokens()


def _value_of(text: str, key: str | None) -> tuple[int, Any]:
    if not text:
        return _NOTHING if key else _FOREIGN, None
    if _PLAIN.fullmatch(text) and ": " not in text and " #" not in text:
        return _SIMPLE, plain_scalar(text)
    if _QUOTED.fullmatch(text):
        return _SIMPLE, text[1:-1]
    if text in ("{}", "[]"):
        return _EMPTY, dict if text == "{}" else list
    return _FOREIGN if text[0] in "&*!{[ " or text.startswith(("- ", "? ")) else _HARD, None


def load_block_yaml(text: str) -> list[Any] | None:
    """The one document of the text, in a list. None if the real parser has to read it."""
    text = text.removeprefix("---\n")
    if not text.endswith("\n") or not _START.match(text):
        return None
    # Outputs that were appended to one file.
    if text.startswith("apiVersion:") and "\napiVersion:" in text:
        return None
    tokens = list(map(_TOKENS.__getitem__, text[:-1].split("\n")))
    tokens.append(_END)
    try:
        return [_build(tokens)]
    except (_NotSimple, Malformed):
        return None


def _build(tokens: list[_Token]) -> Any:
    top: dict[Any, Any] = {}
    # The collection being filled and its column, and those around it. A sequence counts as half a column further
    # in, since it may stand at the column of its own key: hence the doubling.
    current: Any = top
    column = -1
    enclosing: list[tuple[Any, int]] = []
    # Where the last line's value goes if this line starts it.
    awaited: str | None = "document"
    number, last = 0, len(tokens) - 1
    while number < last:
        indent, dash, key, follows, value, line = tokens[number]
        number += 1
        here = 2 * indent + dash
        if awaited is not None and here > column:
            enclosing.append((current, column))
            child: Any = [] if dash else {}
            current[awaited] = child
            current = child
            column = here
        while here < column:
            current, column = enclosing.pop()
        if here != column or follows == _FOREIGN or len(enclosing) >= MAX_DEPTH:
            raise _NotSimple
        if dash and key:
            enclosing.append((current, column))
            current.append({})
            current = current[-1]
            indent += 2
            column = 2 * indent
        if follows == _NOTHING:
            awaited = key
        else:
            awaited = None
            if follows == _HARD or tokens[number][0] > indent:
                start = number
                while tokens[number][0] > indent:
                    number += 1
                value = _parse_scalar(indent, key, line, tokens[start:number])
            elif follows == _EMPTY:
                value = value()
        if key:
            current[key] = value
        else:
            current.append(value)
    return top["document"]


def _parse_scalar(indent: int, key: str | None, line: str, more: list[_Token]) -> Any:
    text = "\n".join((" " * indent + line[indent:], *(token[5] for token in more), ""))
    # Line breaks that only YAML sees would hide structure from us.
    if (not text.isascii() and re.search("[\x85\u2028\u2029\ufeff]", text)) or "\r" in text:
        raise _NotSimple
    (entry,) = load_yaml(text)
    value = entry[key or 0]
    if isinstance(value, (dict, list)):
        raise _NotSimple
    return value
