"""When a line of a log was written, if it says so."""

from __future__ import annotations

import re
from datetime import datetime, timezone

from ...api import parse_time

_KLOG = re.compile(r"[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)")
_DATED = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)?([+-]\d\d:\d\d)?")
# Two lines are compared as if of this year. It has a 29 February, and every month of it has passed.
_ANY_YEAR = datetime(2024, 12, 31, tzinfo=timezone.utc)


def seconds_between(earlier: str, later: str) -> float:
    """0 unless both lines have a time, and write it in one way."""
    first, last = time_of(earlier, _ANY_YEAR), time_of(later, _ANY_YEAR)
    alike = bool(_KLOG.match(earlier)) == bool(_KLOG.match(later))
    return (last - first).total_seconds() if first and last and alike else 0


def time_of(line: str, now: datetime) -> datetime | None:
    """A container's clock shows UTC unless it says otherwise. klog leaves out the year."""
    if klog := _KLOG.match(line):
        month, day, clock = klog.groups()
        return parse_time(f"{now.year - 1 if int(month) > now.month + 1 else now.year}-{month}-{day}T{clock}Z")
    if dated := _DATED.search(line[:80]):
        year, month, day, clock, zone = dated.groups()
        return parse_time(f"{year}-{month}-{day}T{clock}{zone or 'Z'}")
    return None
