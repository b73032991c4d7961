"""All that reads a baseline of an earlier release. The rest of the code knows only today's format."""

from __future__ import annotations

from ...module_utils._model.results import Json


def from_format_1(old: Json) -> Json:
    """A baseline of release 1.0.0 or 1.1.0, in format 2. Keys that it does not know are kept.

    It runs at every load until the file is next written, so it must give the same result each time. The caller
    validates that result, and takes a KeyError, TypeError or AttributeError for a corrupt file.
    """
    return {
        "failed_at": None,
        **old,
        "format_version": 2,
        "cluster": _entry(old["cluster"]) if old["cluster"] is not None else None,
        "hosts": {name: _entry(entry) for name, entry in old["hosts"].items()},
    }


def _entry(old: Json) -> Json:
    return {**old, "checks": {name: _check(check) for name, check in old["checks"].items()}}


def _check(old: Json) -> Json:
    return {"observation": None, "rehearsed": None, **old}
