"""The records of Configurations from before the upgrade, each beside today's record of the same place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...._releases.kubeadm import OWN_ITEMS
from ...api import dig, parse_version
from .diff import Diff, diff
from .manifests import PARTS, additions, patched
from .values import Record, Settings


@dataclass(frozen=True)
class Reconfigured:
    old: Record
    new: Record

    @property
    def versions(self) -> tuple[str, str] | None:
        """The old and the new, if they differ. A baseline of release 1.1.0 knows only the minor."""
        old, new = parse_version(self.old["version"]), parse_version(self.new["version"])
        return (str(old), str(new)) if old and new and not old.takes(new) else None

    @property
    def diff(self) -> Diff:
        found = diff(chosen(self.old), chosen(self.new))
        # A record of release 1.1.0 has no origin, and not every setting.
        return found if self.old["origin"] else Diff(found.lost, found.changed)


def pairs(before: object, now: object) -> Iterator[Reconfigured]:
    """Of two observations that hold `records`. Any other has none."""
    earlier: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    for old in dig(before, "configurations", []):
        earlier[old["program"], old["node"]][old["origin"]] = old
    for new in dig(now, "configurations", []):
        origins = earlier[new["program"], new["node"]] or earlier[new["program"], ""]
        if old := origins.get(new["origin"]) or origins.get(""):
            yield Reconfigured(old, new)


def chosen(record: Record) -> Settings:
    """Without what kubeadm writes unasked and changes from release to release."""
    program, settings = record["program"], record["settings"]
    if program not in PARTS:
        return settings
    lasting = {name: settings[name] for name in OWN_ITEMS if name in settings}
    return {**lasting, **additions(program, settings), **patched(program, settings)}


def in_words(found: Diff) -> dict[str, str]:
    """A clause for each setting, by its name."""
    words = {name: f"{name} is gone" + (f" (was {old})" if old else "") for name, old in found.lost.items()}
    for name, (old, new) in found.changed.items():
        words[name] = f"{name} went from {old} to {new}" if old and new else f"{name} has another value"
    return words | {name: f"{name} is new" for name in found.gained}
