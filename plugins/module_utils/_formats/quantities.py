"""Kubernetes resource quantities, in thousandths so that sums are exact."""

from __future__ import annotations

import contextlib
import functools
import math

_LARGEST = 2**63
ONE = 1000


@functools.lru_cache(maxsize=4096)
def parse_quantity(text: str) -> int | None:
    """Rounded up, as the API server does. None for what is no quantity."""
    from kubernetes import utils

    # The library also takes NaN, and exponents whose number would fill the memory.
    with contextlib.suppress(ValueError, ArithmeticError):
        if 0 <= (amount := utils.parse_quantity(text.strip())) <= _LARGEST:
            return math.ceil(amount * ONE)
    return None


def format_quantity(resource: str, thousandths: int) -> str:
    amount = thousandths / ONE
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        size = f"{amount / 2**30:.1f} GiB" if amount >= 2**30 else f"{amount / 2**20:.0f} MiB"
        return f"{size} of {resource}"
    return f"{amount:g} { {'cpu': 'CPU', 'pods': 'pod slots'}.get(resource, resource) }"
