"""A pod that still asks for the role master, which kubeadm renamed to control-plane in 1.24 and 1.25."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...._formats.scheduling import Placement, Taint, taints_of
from ...api import NODES, Cluster, Json, Pod, labels_of, name_of
from ..logs.quote import Quote
from ..signatures.signature import Program, do

OLD_ROLE, NEW_ROLE = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"
RENAME = f"In its nodeSelector and affinity use {NEW_ROLE} for {OLD_ROLE}, and have it tolerate both."
# The scheduler's message does not tell this, so it is no row of the table.
_RENAMED = Program.CONTROLLERS.prints(
    "role_renamed",
    "kubernetes/kubeadm: KEP 2067",
    "",
    f"It selects or tolerates only {OLD_ROLE}, and the nodes now have {NEW_ROLE}.",
    do(RENAME),
)


def renamed_role(cluster: Cluster, pod: Pod) -> Quote:
    """For a pod that no node takes. The check has NODES in `part_is_enough`."""
    placement = pod.placement
    required = [*placement.node_selector, *(label for term in placement.affinity for label in term.labels)]
    asked = {one.key for one in required if one.operator in ("In", "Exists")}
    tolerated = {one.key for one in placement.tolerations}
    labels = {label for node in cluster.detail(NODES) for label in labels_of(node)} if OLD_ROLE in asked else set()
    unselected = NEW_ROLE not in asked and NEW_ROLE in labels and OLD_ROLE not in labels
    untolerated = asked & {OLD_ROLE, NEW_ROLE} and OLD_ROLE in tolerated and f"taint {{{NEW_ROLE}" in pod.unschedulable
    return Quote(pod.unschedulable, "", _RENAMED) if unselected or untolerated else Quote()


def loses_its_nodes(placement: Placement, nodes: Sequence[Json]) -> bool:
    """Whether some node takes such a pod now, and none will once kubeadm has renamed the role."""
    now = [(name_of(node), labels_of(node), taints_of(node)) for node in nodes]
    later = [(name, _relabelled(labels), _with_new_taint(taints)) for name, labels, taints in now]
    fits_now, fits_later = (
        any(placement.selects(name, labels) and all(map(placement.tolerates, taints)) for name, labels, taints in some)
        for some in (now, later)
    )
    return fits_now and not fits_later


def _relabelled(labels: Mapping[str, str]) -> dict[str, str]:
    return {NEW_ROLE if key == OLD_ROLE else key: value for key, value in labels.items()}


def _with_new_taint(taints: Sequence[Taint]) -> tuple[Taint, ...]:
    return (*taints, *(taint._replace(key=NEW_ROLE) for taint in taints if taint.key == OLD_ROLE))
