"""Why a part of the platform is not up on one machine: a unit, a static pod, or the Node that a kubelet reports."""

from __future__ import annotations

import re

from ...api import Fix, Part, Ref
from ..logs.quote import Quote
from ..signatures.signature import Speaker
from .explanation import Explanation

_OF_ETCD = re.compile(r"etcd|:2379|storage (factory|backend)|context deadline exceeded")
# The others start without an API server, whatever they log of one. Without a kubelet no static pod starts.
_WAIT_FOR_API_SERVER = (Part.CONTROLLER_MANAGER, Part.SCHEDULER)


def explain_part(
    subject: Ref,
    description: str,
    quote: Quote,
    speaker: Speaker,
    *,
    machine: str,
    look: Fix,
    rests_on: tuple[Part, ...] = (),
    since: str = "",
) -> Explanation:
    """`look` is the fix for an unknown line. The parts that it `rests_on` are suspects unless it names its cause."""
    needs = part_needs(speaker.part, machine, quote)
    if not quote.is_cause:
        needs |= {Ref.part(part, machine) for part in rests_on}
    return Explanation(subject, description, quote, quote.fix(speaker) or look, needs, since)


def part_needs(part: Part | None, machine: str, quote: Quote) -> set[Ref]:
    """By what it said. It includes the part itself, which a check of its files may find unable to start."""
    needs = quote.needs([machine])
    if part not in _WAIT_FOR_API_SERVER:
        needs -= {Ref.part(Part.API_SERVER), Ref.part(Part.API_SERVER, machine)}
    if part:
        needs.add(Ref.part(part, machine))
    if part is Part.KUBELET:
        needs.add(Ref.part(Part.NODE_CONFIG, machine))
    if part is Part.API_SERVER and not quote.is_cause and (not quote or _OF_ETCD.search(quote.line)):
        needs.add(Ref.part(Part.ETCD, machine))
    if "x509" in quote.line:
        needs.add(Ref.part(Part.CERTIFICATES, machine))
    return needs
