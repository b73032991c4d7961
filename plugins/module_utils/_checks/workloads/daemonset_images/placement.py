"""Whether a DaemonSet wants a node. Admission plugins can narrow this, so its own counters have the last word."""

from __future__ import annotations

from ...._formats.scheduling import placement_of, taints_of
from ...api import Json, dig, labels_of, name_of

# The controller adds tolerations for these to every pod.
_ALWAYS_TOLERATED = {
    f"node.kubernetes.io/{name}" for name in ("unschedulable", "disk-pressure", "memory-pressure", "pid-pressure")
}


def wants_node(daemon_set: Json, node: Json) -> bool:
    spec = dig(daemon_set, "spec.template.spec", {})
    placement = placement_of(spec)
    return (
        dig(spec, "nodeName", "") in ("", name_of(node))
        and placement.selects(name_of(node), labels_of(node))
        and all(taint.key in _ALWAYS_TOLERATED or placement.tolerates(taint) for taint in taints_of(node))
    )
