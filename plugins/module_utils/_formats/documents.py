"""Read JSON and YAML as Kubernetes programs do. No error quotes a file: it may hold credentials."""

from __future__ import annotations

import contextlib
import gc
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from .._model.errors import Unreadable
from .._model.libraries import missing_library
from .yaml_events import MAX_DEPTH, Malformed, Pack, levels, load_yaml, too_deep

_JSON_START = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[\[\]{\"])")
_BLANK = re.compile(r"\s*")
# YAML in flow style parts from JSON early. A later fault is one of JSON, and not worth a slow second reading.
_FLOW_STYLE_WITHIN = 4096


def decode_text(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"{name} is not {error.encoding.upper()} text (line {line})."
        raise Unreadable(message, "Save it again as UTF-8.") from None


def load_documents(text: str, name: str, appended: bool = False, pack: Pack | None = None) -> list[Any]:
    """Every document that is not empty, as plain JSON data: timestamps and keys are strings. No stray line is forgiven.

    With `appended`, YAML objects may follow each other with no separator, as `>>` leaves them. `pack` is for YAML too.
    """
    try:
        with collector_paused():
            return [document for document in _load(text, appended, pack) if document is not None]
    except Malformed as error:
        where = f" (line {error.line})" if error.line else ""
        raise Unreadable(f"{name} {error.reason}{where}.", "Fix the file, or save it again.") from None
    except ImportError:
        raise missing_library("PyYAML") from None


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Parsed data has no cycles, and looking for them takes longer than parsing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _load(text: str, appended: bool, pack: Pack | None) -> list[Any]:
    if not _JSON_START.match(text):
        return load_yaml(text, appended, pack)
    try:
        return _load_json(text)
    except json.JSONDecodeError as error:
        if error.pos < _FLOW_STYLE_WITHIN or text.startswith("---", error.pos):
            with contextlib.suppress(Malformed):
                return load_yaml(text)
        raise Malformed("is not valid JSON", error.lineno) from None


def _number(text: str) -> Any:
    """Some tools write every number with a point, and a counter has to stay an integer."""
    number = float(text)
    return int(number) if number.is_integer() else number if math.isfinite(number) else text


def _load_json(text: str) -> list[Any]:
    decoder = json.JSONDecoder(parse_constant=str, parse_float=_number)
    documents = []
    position = 0
    while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, blank.end())
        except RecursionError:
            raise too_deep() from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise Malformed("holds a number that is too long") from None
        if any(depth > MAX_DEPTH for depth, _level in enumerate(levels(document))):
            raise too_deep()
        documents.append(document)
    return documents
