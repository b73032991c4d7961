"""A program's configuration file, whose faults are findings and not errors."""

from __future__ import annotations

from typing import Any

from .._model.errors import Unreadable
from .yaml_events import Malformed, load_yaml

try:
    import tomli

    HAS_TOMLI = True
except ImportError:
    HAS_TOMLI = False


def parse_config(text: str) -> tuple[Any, str]:
    """The first document, or why there is none."""
    try:
        document = next((one for one in load_yaml(text) if one is not None), None)
    except Malformed as error:
        return None, error.reason + (f" near line {error.line}" if error.line else "")
    return document, "is empty" if document is None else ""


def parse_toml(text: str) -> tuple[dict[str, Any], str]:
    """The document, or why there is none. The parser's own words could quote the file."""
    if not HAS_TOMLI:
        raise Unreadable(
            "TOML cannot be read without the Python library tomli.",
            "Install the collection's requirements.txt with the pip of the Python that runs Ansible.",
        )
    try:
        return tomli.loads(text), ""
    except (ValueError, RecursionError):
        return {}, "is not valid TOML"
