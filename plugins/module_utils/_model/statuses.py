"""How bad a finding is, and the verdict on several."""

from __future__ import annotations

import enum
from collections.abc import Iterable


class Status(str, enum.Enum):
    """The worst first. A result holds each as its text."""

    FAIL = "fail"
    ERROR = "error"
    WARN = "warn"
    UNKNOWN = "unknown"
    PASS = "pass"
    SKIP = "skip"

    def __str__(self) -> str:
        return self.value


FAIL, ERROR, WARN, UNKNOWN, PASS, SKIP = (
    Status.FAIL,
    Status.ERROR,
    Status.WARN,
    Status.UNKNOWN,
    Status.PASS,
    Status.SKIP,
)
STATUSES: tuple[str, ...] = tuple(status.value for status in Status)
DEFAULT_FAIL_ON = (FAIL, ERROR)


def worst(statuses: Iterable[str]) -> Status:
    return Status(min(statuses, key=STATUSES.index, default=SKIP))


def verdict_of(statuses: Iterable[str]) -> str:
    """The worst, but that `unknown` outranks `warn`: what was not seen may be a failure."""
    present = set(statuses)
    return worst(present - {WARN} if UNKNOWN in present else present).value
