"""A checkout of Kubespray, as it would read one host's variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Assertion:
    """One condition of a task that validates the inventory. It holds no value: any may be secret."""

    task: str
    condition: str
    # None where it cannot be worked out here.
    holds: bool | None
    # The inventory's variables that it speaks of.
    variables: Sequence[str] = ()


@dataclass(frozen=True)
class Checkout:
    path: str
    # Those of every role, with their templates as they are written.
    defaults: Mapping[str, Any]
    # A variable as the playbooks will see it. None where that is not known, or would take a lookup.
    value: Callable[[str], Any]
    assertions: Callable[[], Sequence[Assertion]]
