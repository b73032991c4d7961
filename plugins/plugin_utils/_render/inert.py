"""Bound every text of a report before it is shown, whoever made the report."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from ...module_utils._model.fixes import Fix
from ...module_utils._model.results import (
    MAX_MESSAGE,
    MAX_REMEDY,
    MAX_SUBJECT,
    FindingRecord,
    are_names,
    evidence_of,
    safe_fix,
)
from ...module_utils._model.text import bounded, bounded_lines

MAX_NAME = 253
MAX_PATH = 1024
MAX_REMEDY_LINES = 240
_LIMITS = {
    **dict.fromkeys(("message", "reason", "note", "waiver", "unchecked", "advice", "differences"), MAX_MESSAGE),
    **dict.fromkeys(("id", "caused_by", "same_as", "source", "path", "report", "overview"), MAX_PATH),
    "subject": MAX_SUBJECT,
}
# A remedy that the engine has cut ends in a line that says so, which must not make it too long again.
_REMEDY_SLACK = 100
# Every host's rows repeat the same few keys and sentences.
_bounded = functools.lru_cache(maxsize=4096)(bounded)


def inert(value: Any, key: str = "") -> Any:
    """A copy in which each text is one short printable line. Only a fix keeps its lines."""
    if isinstance(value, str):
        return _remedy(value) if key == "remedy" else _bounded(value, _LIMITS.get(key, MAX_NAME))
    if key in ("fix", "check_again"):
        return safe_fix(Fix.from_record(value)).record()
    if key == "evidence":
        return value
    if isinstance(value, Mapping):
        return {_bounded(str(name), MAX_NAME): inert(item, name) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [inert(item, key) for item in value]
    return value


def evidence_pairs(finding: FindingRecord, most: int = 16) -> list[tuple[str, str]]:
    """The only way to show evidence, which `inert` leaves alone because most formats have no use for it."""
    pairs = []
    for key, value in evidence_of(finding["evidence"] or {}).items():
        if text := _flat(value):
            pairs.append((bounded(key, 60), text if are_names(value) else bounded(text, 600)))
    return pairs if len(pairs) <= most else [*pairs[:most], ("...", "The rest is in the JSON report.")]


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + ")" if value else ""
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return "" if value is None else str(value)


def _remedy(text: str) -> str:
    within_lines = len("\n".join(text.split("\n", MAX_REMEDY_LINES)[:MAX_REMEDY_LINES])) + 1
    return bounded_lines(text, min(MAX_REMEDY + _REMEDY_SLACK, within_lines))
