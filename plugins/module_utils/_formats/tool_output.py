"""JSON that tools other than the API server wrote."""

from __future__ import annotations

import json
from typing import Any

from .._model.errors import NotCarried, Unreadable


def parse_json(text: str, name: str) -> Any:
    """What follows the JSON is left aside: etcdctl prints its complaints there."""
    if not text.strip():
        raise NotCarried(f"{name} is empty: the command that should have filled it failed.")
    try:
        return json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        raise not_understood(name) from None


def not_understood(name: str) -> Unreadable:
    return Unreadable(f"{name} is not the JSON that was expected.", "Collect it again, or skip this check.")
