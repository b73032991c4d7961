"""A DaemonSet's pods: which they are, which are of an earlier revision, and which nodes should have one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...._formats.scheduling import placement_of, taints_of
from ...._formats.selectors import selector_text
from ...api import PODS, Cluster, Json, Kind, Pod, annotations_of, dig, entries, labels_of, name_of, number_in
from ...common.pods.workloads import Workload, pods_by_workload

HASH_LABEL, GENERATION_LABEL = "controller-revision-hash", "pod-template-generation"
# Past this many DaemonSets, one list is cheaper than one each.
MOST_SEPARATE_LISTS = 25
# The controller adds tolerations for these to every pod.
_ALWAYS_TOLERATED = {
    f"node.kubernetes.io/{name}" for name in ("unschedulable", "disk-pressure", "memory-pressure", "pid-pressure")
}


class Revision(NamedTuple):
    number: int
    hash: str
    owners: tuple[str, ...]


def _parse_revision(item: Json) -> Revision:
    owners = tuple(dig(owner, "uid", "") for owner in entries(item, "metadata.ownerReferences"))
    return Revision(dig(item, "revision", 0), labels_of(item).get(HASH_LABEL, ""), owners)


REVISIONS = Kind(
    "ControllerRevision", "controllerrevisions", ("apps/v1", "apps/v1beta1"), True, _parse_revision, required=True
)


def with_pods(
    cluster: Cluster, daemon_sets: Sequence[Workload], narrowed: bool
) -> Iterator[tuple[Workload, list[Pod]]]:
    separately = narrowed and len(daemon_sets) <= MOST_SEPARATE_LISTS
    namespaces = {daemon_set.namespace for daemon_set in daemon_sets}
    together = PODS.where(namespace=namespaces.pop()) if narrowed and len(namespaces) == 1 else PODS
    by_owner = {} if separately else pods_by_workload(cluster, together)
    for daemon_set in daemon_sets:
        if separately:
            selector = selector_text(dig(daemon_set.item, "spec.selector", {}))
            by_owner = pods_by_workload(cluster, PODS.where(namespace=daemon_set.namespace, label_selector=selector))
        uid = str(dig(daemon_set.item, "metadata.uid") or "")
        namesakes = by_owner.get(daemon_set.subject, [])
        yield daemon_set, [pod for pod in namesakes if pod.owner and (not uid or pod.owner.uid in (uid, ""))]


def old_revisions(cluster: Cluster, daemon_set: Workload, pods: Sequence[Pod]) -> set[str]:
    """The names of the pods that the controller does not count as current."""
    generation = str(template_generation(daemon_set))
    labelled = [pod for pod in pods if HASH_LABEL in pod.labels or GENERATION_LABEL in pod.labels]
    doubtful = [pod for pod in labelled if pod.labels.get(GENERATION_LABEL) != generation]
    if not doubtful or not daemon_set.observed:
        return {pod.name for pod in doubtful if generation != "0"}
    # After a rollback, pods of an earlier generation are current again: the hash decides.
    current = {pod.labels.get(HASH_LABEL, "") for pod in pods if pod.labels.get(GENERATION_LABEL) == generation}
    current = current or _newest_hash(cluster, daemon_set) or _counted_hashes(daemon_set, labelled)
    return {pod.name for pod in doubtful if pod.labels.get(HASH_LABEL, pod.name) not in current}


def wants_node(daemon_set: Json, node: Json) -> bool:
    """Admission plugins can narrow this, so the DaemonSet's own counters have the last word."""
    spec = dig(daemon_set, "spec.template.spec", {})
    placement = placement_of(spec)
    return (
        dig(spec, "nodeName", "") in ("", name_of(node))
        and placement.selects(name_of(node), labels_of(node))
        and all(taint.key in _ALWAYS_TOLERATED or placement.tolerates(taint) for taint in taints_of(node))
    )


def template_generation(daemon_set: Workload) -> int:
    annotation = annotations_of(daemon_set.item).get("deprecated.daemonset.template.generation", "")
    return dig(daemon_set.item, "spec.templateGeneration", 0) or number_in(annotation) or 0


def _newest_hash(cluster: Cluster, daemon_set: Workload) -> set[str]:
    uid = dig(daemon_set.item, "metadata.uid", "")
    revisions = cluster.optional(REVISIONS.where(namespace=daemon_set.namespace)) or []
    own = [revision for revision in revisions if uid in revision.owners and revision.hash]
    return {max(own).hash} if own else set()


def _counted_hashes(daemon_set: Workload, pods: Sequence[Pod]) -> set[str]:
    """Without the revisions: the hashes that the controller's count of updated pods could stand for."""
    updated = daemon_set.counter("updatedNumberScheduled")
    sizes = Counter(pod.labels.get(HASH_LABEL, pod.name) for pod in pods)
    return {name for name, size in sizes.items() if size == updated or updated >= daemon_set.desired}
