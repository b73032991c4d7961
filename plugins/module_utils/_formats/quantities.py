"""Kubernetes resource quantities, in thousandths so that sums are exact."""

from __future__ import annotations

import functools
import math
import re
from fractions import Fraction

_QUANTITY = re.compile(r"\+?(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE]([+-]?\d{1,2})|([KMGTPE]i|[numkMGTPE]))?")
_FACTORS = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate("num kMGTPE", -3)},
    **{f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)},
}
ONE = 1000


@functools.lru_cache(maxsize=4096)
def parse_quantity(text: str) -> int | None:
    """Rounded up, as the API server does. None for what is no quantity."""
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        return None
    number, exponent, suffix = match.groups()
    return math.ceil(Fraction(number) * Fraction(10) ** int(exponent or 0) * _FACTORS.get(suffix, 1) * ONE)


def format_quantity(resource: str, thousandths: int) -> str:
    amount = thousandths / ONE
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        size = f"{amount / 2**30:.1f} GiB" if amount >= 2**30 else f"{amount / 2**20:.0f} MiB"
        return f"{size} of {resource}"
    return f"{amount:g} { {'cpu': 'CPU', 'pods': 'pod slots'}.get(resource, resource) }"
