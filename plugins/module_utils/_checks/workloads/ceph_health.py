"""Ceph under Rook or OpenShift Data Foundation, which lets no storage node be drained until its data is whole."""

from __future__ import annotations

from ..api import FAIL, FOREVER, KUBERNETES, NODES, OPENSHIFT4, PRE, WARN, Advice, Cluster, Code, Events, Examined
from ..api import Finding, Fix, Gap, Json, Kind, NotApplicable, Ref, Run, by_hand, cluster_check, command, dig, excerpt
from ..api import is_cordoned, labels_of, listed, ref_of, shell, trimmed
from ..common.coverage import add_on_objects

CEPH_CLUSTERS = Kind("CephCluster", "cephclusters", ("ceph.rook.io/v1",), True, trimmed)
_STORAGE_NODE = "cluster.ocs.openshift.io/openshift-storage"
# With these, Rook's disruption budgets refuse a drain. An OSD that is down does not, once its data is elsewhere.
_HOLD_A_DRAIN = {"PG_AVAILABILITY", "PG_DEGRADED", "MON_DOWN"}
_OF_A_DRAIN = {*_HOLD_A_DRAIN, "OSD_DOWN", "OSD_HOST_DOWN", "OSD_RACK_DOWN", "OSD_ZONE_DOWN", "OSD_FLAGS"}

UNHEALTHY = Code(
    "unhealthy",
    "Ceph does not report HEALTH_OK. That fails for an error, and for a state in which Rook lets no storage node be "
    "drained.",
    severity=[FAIL, WARN],
    fix="Let Ceph recover, or repair what its status names, before you drain another storage node.",
)


@cluster_check(codes=[UNHEALTHY], platforms=(OPENSHIFT4, KUBERNETES), part_is_enough=[CEPH_CLUSTERS, NODES])
def ceph_health(cluster: Cluster, run: Run) -> Events:
    """Each CephCluster of Rook or OpenShift Data Foundation is healthy."""
    nodes = cluster.detail(NODES)
    found = add_on_objects(cluster, CEPH_CLUSTERS, in_use=any(_STORAGE_NODE in labels_of(node) for node in nodes))
    if not found:
        raise NotApplicable("There is no sign of Rook.")
    yield Examined(len(found))
    for ceph in found:
        subject, health = ref_of(CEPH_CLUSTERS.kind, ceph), dig(ceph, "status.ceph.health", "")
        faults = set(dig(ceph, "status.ceph.details", {}))
        is_routine = run.phase != PRE and health == "HEALTH_WARN" and faults and faults <= _OF_A_DRAIN
        if not health:
            yield Gap(f"The CephCluster {subject.name} does not report its health.", _describe(cluster, subject))
        elif is_routine and run.diagnosing and any(map(is_cordoned, nodes)):
            yield Advice(f"Ceph in {subject.namespace} is short of a node, as it is while one is drained.")
        elif health != "HEALTH_OK":
            yield _unhealthy(cluster, run, ceph, health)


def _unhealthy(cluster: Cluster, run: Run, ceph: Json, health: str) -> Finding:
    subject, faults = ref_of(CEPH_CLUSTERS.kind, ceph), dig(ceph, "status.ceph.details", {})
    holds = not _HOLD_A_DRAIN.isdisjoint(faults) and not dig(ceph, "spec.external.enable")
    worst_first = sorted(faults, key=lambda name: (name not in _HOLD_A_DRAIN, str(name)))
    quote = listed(excerpt(dig(faults[name], "message", "") or str(name), 150) for name in worst_first)
    message = f"Ceph is {excerpt(health, 40)}{f': {quote}' if quote else ''}. "
    message += "Rook lets no further storage node be drained until it has recovered." if holds else ""
    pods = shell(command(cluster.cli, "get", "pods", "-n", subject.namespace, "-o", "wide"))
    return Finding(
        UNHEALTHY,
        status=FAIL if health == "HEALTH_ERR" or (holds and run.phase == PRE) else WARN,
        subject=subject,
        message=message.strip(),
        fix=by_hand("Let it recover, or repair what it names.") + _describe(cluster, subject) + pods,
        details={"checks": worst_first},
        patience=FOREVER,
    )


def _describe(cluster: Cluster, ceph: Ref) -> Fix:
    return shell(command(cluster.cli, "describe", "cephcluster", ceph.name, "-n", ceph.namespace))
