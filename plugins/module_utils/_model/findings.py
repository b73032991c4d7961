"""What a check yields."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from .codes import Code
from .fixes import Fix
from .refs import Ref
from .statuses import Status

FOREVER = math.inf
# The key in `details` of a line that the message quotes from a log, a journal or an Event.
# Further lines go under a key that ends in _logs. With quoting off, the runner takes them all out.
QUOTED = "log_line"


@dataclass(frozen=True)
class Finding:
    """One fault. `code` and `subject` make its id, so neither may hold what changes from run to run."""

    code: Code
    _: KW_ONLY
    status: Status
    subject: Ref
    message: str
    fix: Fix
    # For people, and cut to size. Only `count`, of the things affected, is read: it tells `worse` from `existing`.
    details: Mapping[str, Any] = field(default_factory=dict)
    # For how many seconds of a wait this fault may still clear by itself.
    patience: float = 0
    # Set by a comparison in the report; a host check's findings get it from the runner.
    host: str | None = None
    # What suffers the code's effects besides the subject, however many. For a host's finding, by default its node.
    affects: Set[Ref] = frozenset()
    # What this would follow from, if it were faulty. The cluster, and a host finding's node, go without saying.
    # A cluster's finding whose code is `explained_by` anything must give it.
    depends_on: Set[Ref] | None = None
    # Findings of one code that give the same text here are one fault in many places, and are shown as one entry.
    shared_fault: str = ""

    @property
    def remedy(self) -> str:
        return str(self.fix)


@dataclass(frozen=True)
class Examined:
    """How many things the check looked at. Several add up."""

    count: int
    host: str | None = None


@dataclass(frozen=True)
class Gap:
    """Part of what the check needs was not there to see, so it can at best be `unknown`."""

    reason: str
    fix: Fix | str = ""
    host: str | None = None


@dataclass(frozen=True)
class Note:
    """What the check did not cover, where that does not stand in the way of a pass. Shown under "Not checked"."""

    reason: str
    host: str | None = None


@dataclass(frozen=True)
class Advice:
    """A fact worth knowing, or advice that holds for most clusters. It changes no status."""

    text: str
    host: str | None = None


@dataclass(frozen=True)
class Observe:
    """Small JSON data, free of secrets, for the check's `compare` and for the baseline."""

    data: Any


@dataclass(frozen=True)
class Withdraw:
    """From a comparison: the cluster's evidence overrules these findings of a host."""

    ids: Collection[str]
    host: str


@dataclass(frozen=True)
class Await:
    """A finding that the check's `compare` will make in the report. A wait holds for it, and no result shows it."""

    finding: Finding


Event = Finding | Examined | Gap | Note | Advice | Observe | Withdraw | Await
Events = Iterator[Event]
