"""What a part of the control plane that does not run may follow from, by what it said."""

from __future__ import annotations

import re

from ..api import Part, Ref
from ..common.logs.quote import Quote

_OF_ETCD = re.compile(r"etcd|:2379|storage (factory|backend)|context deadline exceeded")


def static_pod_needs(component: Part, node: str, quote: Quote) -> set[Ref]:
    """It includes the part itself, which a check of its manifest may find unable to start."""
    needs = {Ref.part(component, node), *quote.needs([node])}
    if component is Part.API_SERVER and not quote.is_cause and (not quote or _OF_ETCD.search(quote.line)):
        needs.add(Ref.part(Part.ETCD, node))
    if "x509" in quote.line:
        needs.add(Ref.part(Part.CERTIFICATES, node))
    # Neither waits for an API server, whatever it logs of one.
    return needs - {Ref.part(Part.API_SERVER)} if component in (Part.API_SERVER, Part.ETCD) else needs
