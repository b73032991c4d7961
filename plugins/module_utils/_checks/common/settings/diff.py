"""How two sets of settings differ: those of a Configuration, or of the baseline's record of one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...._formats.fingerprints import is_fingerprint, may_be_equal
from .configuration import field_name
from .values import Settings, shown, spelled_alike


@dataclass(frozen=True)
class Diff:
    """By name, with the values that may be shown. Any other value is None."""

    lost: dict[str, str | None] = field(default_factory=dict)
    # The old value and the new.
    changed: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    gained: dict[str, str | None] = field(default_factory=dict)


def diff(old: Settings, new: Settings, ignored: Iterable[str] = ()) -> Diff:
    """A value that is not known counts as unchanged. `ignored` are flags, fields, variables, paths or containers."""
    skipped = {_loosely(name) for name in ignored}
    before = {_key(name): name for name in old if not _names_for(name) & skipped}
    after = {_key(name): name for name in new if not _names_for(name) & skipped}
    found = Diff(gained={name: shown(name, new[name]) for key, name in after.items() if key not in before})
    for key, name in before.items():
        if key not in after:
            if not _has_moved(key, after):
                found.lost[name] = shown(name, old[name])
        elif not _is_same(name, old[name], new[after[key]]):
            found.changed[name] = shown(name, old[name]), shown(name, new[after[key]])
    return found


def _is_field(name: str) -> bool:
    return not name.startswith("-") and " " not in name


def _key(name: str) -> str:
    """A flag's name does not tell where its field has capitals, as in imageGCHighThresholdPercent."""
    return name.lower() if _is_field(name) else name


def _loosely(name: str) -> str:
    return field_name(name).lower()


def _names_for(name: str) -> set[str]:
    """What a user may call it: also by its flag without the item, or by its section."""
    whole = name.split(" ")[-1]
    return {_loosely(whole), _loosely(whole.partition("." if _is_field(name) else "=")[0])}


def _has_moved(key: str, others: Iterable[str]) -> bool:
    """One flag, such as --system-reserved, stands for a whole section of the file."""
    return _is_field(key) and any(other == key.partition(".")[0] or other.startswith(f"{key}.") for other in others)


def _is_same(name: str, old: str | None, new: str | None) -> bool:
    if old is None or new is None:
        return True
    values = (value if is_fingerprint(value) else spelled_alike(name, value) for value in (old, new))
    return may_be_equal(name.lower(), *values)
