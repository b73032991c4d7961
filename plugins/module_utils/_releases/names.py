"""The names of one kind that each Kubernetes minor has, such as its feature gates."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

# From here the tables are tested to hold every name that the real programs take.
COMPLETE_FROM = 29


@dataclass(frozen=True)
class Names:
    # A table of generated.py.
    changes: Mapping[int, str]
    # What each minor removed, written by hand where the table cannot tell.
    by_hand: Mapping[int, str] = field(default_factory=dict)

    def at(self, minor: int) -> Mapping[str, int]:
        """Each name with the minor since which it is there. After the table's last minor, that one stands in."""
        return self._by_minor.get(min(minor, max(self.changes)), {})

    @cached_property
    def removed(self) -> Mapping[str, int]:
        """Each name that is gone for good, with the first minor that lacks it."""
        last = self.at(max(self.changes))
        dropped = {word[1:]: minor for minor, row in self.changes.items() for word in row.split() if word[0] == "!"}
        by_hand = {name: minor for minor, row in self.by_hand.items() for name in row.split()}
        return {name: minor for name, minor in dropped.items() if name not in last} | by_hand

    def is_unknown(self, name: str, minor: int) -> bool:
        """Whether no release has the name. A patch release may take one from the next minor, so that must be known."""
        complete = minor >= COMPLETE_FROM and minor in self.changes and minor + 1 in self.changes
        return complete and name not in self._ever

    def nearest(self, name: str, minor: int) -> str:
        """What a misspelt name was most likely meant to be, or nothing."""
        return "".join(difflib.get_close_matches(name, self.at(minor), n=1, cutoff=0.8))

    @cached_property
    def _ever(self) -> set[str]:
        return set(self.removed).union(*self._by_minor.values())

    @cached_property
    def _by_minor(self) -> dict[int, dict[str, int]]:
        found, names = {}, dict[str, int]()
        for minor, row in self.changes.items():
            for word in row.split():
                if word[0] == "!":
                    del names[word[1:]]
                else:
                    names[word] = minor
            found[minor] = dict(names)
        return found
