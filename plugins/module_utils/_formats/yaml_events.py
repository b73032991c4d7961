"""The one YAML loader: plain JSON data from the events of PyYAML's C parser, within limits.

PyYAML's own loader is several times slower, recurses in C without a limit, and makes dates of timestamps.
"""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

MAX_DEPTH = 100
# How much the aliases of one file may add: a value counts 100, and a character of text 1.
MAX_ALIASED_SIZE = 10_000_000

_WORDS: dict[str, bool | None] = {
    spelling: value
    for words, value in (("true yes on", True), ("false no off", False), ("null ~ ", None))
    for word in words.split(" ")
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(?:(0|[1-9][0-9]{0,99})|(0[0-7]{1,99})|0x[0-9a-fA-F]{1,99})")
_FLOAT = re.compile(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+][0-9]+)?|\.[0-9]+(?:[eE][-+][0-9]+)?")
_NO_KEY: Any = object()
_MERGE: Any = object()
# Makes something smaller of a mapping among a document's `items`, so that a large List is never in memory whole.
Pack = Callable[[dict[str, Any]], Any]


class Malformed(Exception):
    """Why a text is refused, in words that quote none of it."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


def too_deep(line: int | None = None) -> Malformed:
    return Malformed(f"is nested more than {MAX_DEPTH} levels deep", line)


def _plain_scalar(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in "0123456789-+.":
        if match := _INTEGER.fullmatch(text):
            return int(text, 10 if match[1] else 8 if match[2] else 16)
        if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
            return number
    return text


def levels(value: Any) -> Iterator[list[Any]]:
    """The value, then its children, then theirs."""
    level = [value]
    while level:
        yield level
        children: list[Any] = []
        for parent in level:
            if type(parent) is dict:
                children += parent.values()
            elif type(parent) is list:
                children += parent
        level = children


def load_yaml(text: str, appended: bool = False, pack: Pack | None = None) -> list[Any]:
    import yaml

    try:
        return _build(getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event, appended, pack)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else None
        # libyaml looks ahead, so its own limit may strike first.
        raise (too_deep(line) if "depth" in str(error.problem) else Malformed("is not valid YAML", line)) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        control = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else None
        raise Malformed("holds a character that YAML does not allow", line) from None


class _Anchors:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._size = 0

    def copy_of(self, event: Any, depth: int) -> Any:
        line = event.start_mark.line + 1
        if event.anchor not in self.values:
            raise Malformed("has an alias that names no finished anchor", line)
        value = self.values[event.anchor]
        for below, level in enumerate(levels(value)):
            self._size += 100 * len(level) + sum(len(item) for item in level if isinstance(item, str))
            if self._size > MAX_ALIASED_SIZE:
                raise Malformed("has aliases that expand past the limit", line)
            if depth + below > MAX_DEPTH:
                raise too_deep(line)
        return copy.deepcopy(value)


def _build(next_event: Any, appended: bool, pack: Pack | None) -> list[Any]:
    from yaml import events

    documents: list[Any] = []
    anchors = _Anchors()
    # The collection being filled, the key that awaits its value, and the same for all that enclose it.
    current: Any = documents
    key = _NO_KEY
    enclosing: list[tuple[Any, Any, str | None]] = []
    while event := next_event():
        kind = type(event)
        if kind is events.ScalarEvent:
            value = event.value
            if key is _NO_KEY and type(current) is dict:
                key = _MERGE if value == "<<" and event.implicit[0] else value
                if value == "apiVersion" and appended and len(enclosing) == 1 and value == next(iter(current), None):
                    documents.append(current)
                    current = {}
                continue
            if event.implicit[0] or (event.tag or "").endswith((":int", ":bool", ":float", ":null")):
                value = _plain_scalar(value)
            if event.anchor:
                anchors.values[event.anchor] = value
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            if len(enclosing) >= MAX_DEPTH:
                raise too_deep(event.start_mark.line + 1)
            enclosing.append((current, key, event.anchor))
            current, key = {} if kind is events.MappingStartEvent else [], _NO_KEY
            continue
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            value = current
            current, key, anchor = enclosing.pop()
            if anchor:
                anchors.values[anchor] = value
            if len(enclosing) == 2 and pack and type(value) is dict and _is_items(current, enclosing):
                value = pack(value)
        elif kind is events.AliasEvent:
            value = anchors.copy_of(event, len(enclosing))
        else:
            continue
        if type(current) is list:
            current.append(value)
        elif key is _NO_KEY:
            raise Malformed("has a key that is not text", event.start_mark.line + 1)
        elif key is _MERGE:
            _merge(current, value, event.start_mark.line + 1)
        else:
            current[key] = value
        key = _NO_KEY
    return documents


def _is_items(collection: Any, enclosing: list[tuple[Any, Any, str | None]]) -> bool:
    """Whether it is the list under a document's key `items`, and no alias can copy it."""
    (_documents, _no_key, document_anchor), (_document, key, anchor) = enclosing
    return type(collection) is list and key == "items" and not (document_anchor or anchor)


def _merge(mapping: dict[str, Any], value: Any, line: int) -> None:
    for other in value if isinstance(value, list) else [value]:
        if not isinstance(other, dict):
            raise Malformed("merges something that is not a mapping", line)
        for key, item in other.items():
            mapping.setdefault(key, item)
