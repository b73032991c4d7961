"""Normalise option values once. `-e key=value` makes text of everything, and role argument specs convert nothing."""

from __future__ import annotations

import ast
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._model.errors import BadInput
from .._model.text import bounded, suggestion

_DATE_REPR = re.compile(r"datetime\.date(?:time)?\((\d+), (\d+), (\d+)[^()]*\)")


def as_list(value: Any, name: str) -> list[Any]:
    value = _structured(value, name)
    if value is None:
        return []
    if isinstance(value, Mapping):
        return [value]
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return list(value) if isinstance(value, Iterable) else [value]


def as_names(value: Any, name: str, choices: Sequence[str] | None = None) -> list[str]:
    if isinstance(value, (list, tuple)) and value and all(isinstance(item, str) for item in value):
        # Ansible splits the text "[a, b]" at its commas.
        value = ",".join(value) if value[0].startswith("[") else value
    if isinstance(value, str) and value.strip().startswith("[") and value.strip().endswith("]"):
        value = [part.strip(" '\"") for part in value.strip()[1:-1].split(",") if part.strip()]
    names = [str(item).strip() for item in as_list(value, name)]
    return names if choices is None else [as_choice(item, name, choices) for item in names]


def as_dict(value: Any, name: str) -> dict[str, Any]:
    value = _structured(value, name)
    if value is None or value == "":
        return {}
    if not isinstance(value, Mapping):
        raise BadInput(f"{name} must be a mapping, not {_shown(value)}.")
    return {str(key): item for key, item in value.items()}


def as_bool(value: Any, name: str) -> bool:
    try:
        return boolean(str(value))
    except TypeError:
        raise BadInput(f"{name} must be true or false, not {_shown(value)}.") from None


def as_number(value: Any, name: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if isinstance(value, bool) or not 0 <= number < math.inf:
        raise BadInput(f"{name} must be a number, zero or more, not {_shown(value)}.")
    return number


def as_choice(value: Any, name: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise BadInput(f"{name} does not take {_shown(value)}. {suggestion(str(value), choices)}")
    return str(value)


def as_type(value: Any, wanted: type, name: str) -> Any:
    if wanted is bool:
        return as_bool(value, name)
    if wanted in (int, float):
        return wanted(as_number(value, name))
    if wanted is list:
        return as_names(value, name)
    if wanted is dict:
        return as_dict(value, name)
    if isinstance(value, float):
        raise BadInput(f"{name} arrived as the number {value}, and a number loses a final zero.", "Put it in quotes.")
    if not isinstance(value, (str, int)):
        raise BadInput(f"{name} must be text, not {_shown(value)}.")
    return str(value)


def _structured(value: Any, name: str) -> Any:
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    for parse in (json.loads, _python_literal):
        try:
            return parse(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    raise BadInput(f"{name} starts like a list or a mapping, but is not valid JSON.", "Pass it with -e @FILE.")


def _python_literal(text: str) -> Any:
    """Before 2.19, Ansible hands over a templated list or mapping as its repr if it holds an unquoted date."""
    return ast.literal_eval(_DATE_REPR.sub(lambda date: "'{}-{:0>2}-{:0>2}'".format(*date.groups()), text))


def _shown(value: Any) -> str:
    return bounded(repr(str(value)) if isinstance(value, str) else str(value), 80)
