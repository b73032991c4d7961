"""What a part of the control plane that does not run may follow from, by what it said."""

from __future__ import annotations

import re

from ..api import Part, Ref
from ..common.logs.quote import Said

_OF_ETCD = re.compile(r"etcd|:2379|storage (factory|backend)|context deadline exceeded")


def static_pod_needs(component: Part, node: str, account: Said) -> set[Ref]:
    """It includes the part itself, which a check of its manifest may find unable to start."""
    needs = {Ref.part(component, node), *account.needs([node])}
    if component is Part.API_SERVER and not account.is_cause and (not account or _OF_ETCD.search(account.line)):
        needs.add(Ref.part(Part.ETCD, node))
    if "x509" in account.line:
        needs.add(Ref.part(Part.CERTIFICATES, node))
    # Neither waits for an API server, whatever it logs of one.
    return needs - {Ref.part(Part.API_SERVER)} if component in (Part.API_SERVER, Part.ETCD) else needs
