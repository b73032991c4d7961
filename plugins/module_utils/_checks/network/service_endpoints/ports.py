"""Which ports of each Service have a ready endpoint."""

from __future__ import annotations

from collections import defaultdict

from ...api import Cluster, Ref
from ...common.pods.backends import READY_ENDPOINTS, READY_SLICES, may_read_endpoints


def served_ports(cluster: Cluster) -> dict[Ref, dict[str, int]]:
    """Only of Services for which the source has an object. The controllers keep one even where no pod is ready."""
    found = cluster.optional(READY_SLICES)
    if not found and may_read_endpoints(cluster):
        found = cluster.optional(READY_ENDPOINTS)
    served: dict[Ref, dict[str, int]] = defaultdict(dict)
    for item in found or ():
        served[item.service] |= item.ports or {}
    return dict(served)
