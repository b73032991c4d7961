"""Why one pod, workload, unit or node is not up. Every check that meets the object says this same thing of it."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass

from ...api import Fix, Json, Ref
from ..logs.quote import Quote


@dataclass(frozen=True)
class Explanation:
    # The pod, unit or node, or the workload whose pods are refused.
    subject: Ref
    # What is wrong with it, as a sentence.
    description: str
    # The line that says why, with who said it and when. It need not be a known line, and there may be none.
    quote: Quote
    fix: Fix
    # For `depends_on`: what it cannot be up without, and what the line blames.
    needs: Set[Ref]
    # When it went wrong, if that is known.
    since: str = ""

    @property
    def message(self) -> str:
        return self.quote.added_to(self.description)

    @property
    def details(self) -> Json:
        return self.quote.details | ({"since": self.since} if self.since else {})
