"""Whether etcd can spare the member that an upgrade restarts."""

from __future__ import annotations

import re

from ...api import CLUSTER_VERSIONS, FAIL, FOREVER, INFRASTRUCTURES, KUBERNETES, NODES, OPENSHIFT4, POST, PRE, WARN
from ...api import Advice, Area, Cluster, Code, Effect, Events, Every, Examined, Finding, Fix, Gap, Json, Moment
from ...api import NotApplicable, Note, Option, Part, Ref, Run, by_hand, cluster_check, counted, dig, entries, excerpt
from ...api import is_control_plane, labels_of, listed, name_of, risk, shell
from ...common.hosts.repairs import free_etcd_space
from ...common.openshift.topology import infrastructure, is_hosted
from ...common.openshift.update import optional_cluster_version, update_under_way
from .members import (
    ALARM_LIST,
    ENDPOINT_STATUS,
    NEEDS,
    Members,
    etcd_file,
    etcd_pods,
    members_from_files,
    members_from_operator,
    members_from_pods,
    stores_changes,
)

SUBJECT = Ref("Etcd", name="cluster")
_OPERATOR = Ref("ClusterOperator", name="etcd")
TWO_NODES, WITH_ARBITER = "DualReplica", "HighlyAvailableArbiter"
_ARBITER = "node-role.kubernetes.io/arbiter"
GIB = 1 << 30
# Time for a member to rejoin after the restart that ended an upgrade.
REJOIN_SECONDS = 120
_ALARMS = {"1": "NOSPACE", "2": "CORRUPT"}
_CAUSES = (Every(Effect.COMPONENT_DOWN), Every(Effect.NODE_DOWN))


QUORUM_LOST = Code(
    "quorum_lost",
    "Too few members are healthy for etcd to accept writes.",
    effects=[Effect.ETCD_DEGRADED],
    explained_by=_CAUSES,
    severity=[FAIL],
    fix="Bring the members that are down back, on their own data. Restore a snapshot only if that cannot be done.",
)
NO_SPARE_MEMBER = Code(
    "no_spare_member",
    "etcd loses its quorum if one more member stops, as each does in an upgrade.",
    effects=[Effect.ETCD_DEGRADED],
    explained_by=_CAUSES,
    severity=[FAIL, WARN],
    fix="Bring the member that is down back, or add one, before any other is restarted.",
)
MEMBER_UNHEALTHY = Code(
    "member_unhealthy",
    "A member of etcd is unhealthy, while the others still have a quorum.",
    effects=[Effect.ETCD_DEGRADED],
    explained_by=_CAUSES,
    severity=[FAIL, WARN],
    fix="Bring the member back before you upgrade another control-plane node.",
)
ALARM = Code(
    "alarm",
    "etcd has raised an alarm, such as NOSPACE or CORRUPT, and refuses writes until it is cleared.",
    effects=[Effect.ETCD_DEGRADED],
    severity=[FAIL],
    fix="For NOSPACE, compact, defragment and disarm the alarm. For CORRUPT, replace the member or restore a snapshot.",
)
DATABASE_SIZE = Code(
    "database_size",
    "etcd's database is close to its quota, at which etcd refuses writes.",
    severity=[FAIL, WARN],
    fix="Delete objects that are not needed. Then compact, and defragment one member at a time.",
)


@cluster_check(
    codes=[QUORUM_LOST, NO_SPARE_MEMBER, MEMBER_UNHEALTHY, ALARM, DATABASE_SIZE],
    area=Area.CONTROL_PLANE,
    part_is_enough=[*NEEDS, NODES, CLUSTER_VERSIONS, INFRASTRUCTURES],
    options={
        "quota_gib": Option(float, 0.0, "The database quota. 0 takes what etcd reports, else the platform's default."),
        "warn_percent": Option(int, 75, "The share of the quota from which the database's size warns."),
        "fail_percent": Option(int, 95, "The share of the quota from which it fails."),
    },
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def etcd_health(cluster: Cluster, run: Run) -> Events:
    """etcd keeps its quorum with one more member down and, where a must-gather shows it, has no alarm and has room."""
    masters = _nodes_with_a_member(cluster)
    if members := members_from_files(cluster) or _members_from_api(cluster, masters):
        yield Examined(members.total)
        yield from _quorum(cluster, run, members, len(masters))
    else:
        yield Gap("The source does not show the health of etcd's members.")
    statuses, alarms = entries(etcd_file(cluster, ENDPOINT_STATUS), "entries"), etcd_file(cluster, ALARM_LIST)
    yield from _alarms(cluster, entries(alarms, "alarms"), statuses)
    yield from _database_size(cluster, run, statuses)
    if not statuses and not run.node:
        unseen = "The database size was" if alarms is not None else "Alarms and the database size were"
        yield Note(f"{unseen} not checked: that takes etcdctl's output, as a must-gather holds it.")


def _nodes_with_a_member(cluster: Cluster) -> list[str]:
    """OpenShift 4 runs one on every master and arbiter, and so does kubeadm unless etcd has hosts of its own."""
    if cluster.platform == OPENSHIFT4:
        nodes = cluster.optional(NODES.beyond_node()) or []
        return [name_of(node) for node in nodes if is_control_plane(node) or _ARBITER in labels_of(node)]
    seen = {pod.node for pod in etcd_pods(cluster) or []} if cluster.platform == KUBERNETES else set()
    nodes = (cluster.optional(NODES.beyond_node()) or []) if seen else []
    labelled = [node for node in nodes if "node-role.kubernetes.io/etcd" in labels_of(node)]
    expected = {name_of(node) for node in labelled or filter(is_control_plane, nodes)}
    # With fewer pods than a quorum of those nodes, the cluster would be down: it is laid out otherwise.
    return sorted(expected) if seen <= expected and 2 * len(seen) > len(expected) else []


def _members_from_api(cluster: Cluster, masters: list[str]) -> Members | None:
    """A pod can be Ready while its member is not, and the operator can be behind: the worse of the two counts."""
    pods = etcd_pods(cluster)
    by_pods = members_from_pods(cluster, pods or [], masters)
    counts = [found for found in (by_pods, members_from_operator(cluster)) if found]
    if not counts and (is_hosted(cluster) if cluster.platform == OPENSHIFT4 else pods == []):
        raise NotApplicable("etcd does not run as pods here: it is managed, or has its own hosts (see host_etcd).")
    return max(counts, key=lambda members: members.total - members.healthy, default=None)


def _quorum(cluster: Cluster, run: Run, members: Members, masters: int) -> Events:
    quorum = members.total // 2 + 1
    state = f"{members.healthy} of {counted(members.total, 'member')} healthy"
    state += f" (down: {listed(excerpt(name, 100) for name in members.down)})" if members.down else ""
    if run.node in members.down and run.phase == POST and members.healthy >= quorum:
        code, status, effect = MEMBER_UNHEALTHY, FAIL, "The member on this node has not come back."
    elif (
        run.node
        and run.phase == PRE
        and quorum <= members.healthy < members.total
        and _costs_no_member(cluster, run.node, members)
    ):
        code, status, effect = MEMBER_UNHEALTHY, WARN, "This node has none of the healthy ones, so it may go down."
    elif members.healthy < quorum and not run.node and stores_changes(cluster, etcd_pods(cluster) or []):
        code, status = MEMBER_UNHEALTHY, WARN
        effect = "But leases are being renewed, so etcd works: it is the kubelet that is silent, or the report is old."
    elif members.healthy < quorum:
        code, status, effect = QUORUM_LOST, FAIL, f"A quorum takes {quorum}, so the cluster cannot store changes."
    elif members.healthy == quorum and members.healthy < max(members.total, masters):
        code, status = NO_SPARE_MEMBER, FAIL
        effect = "If one more stops, as each does in an upgrade, so does the API."
        state += f", on a cluster of {masters} masters" if masters > members.total else ""
    elif members.healthy < members.total:
        code, status, effect = MEMBER_UNHEALTHY, WARN, "The quorum survives the loss of one more."
    elif members.total == 2 and _topology(cluster) == TWO_NODES:
        yield Advice("etcd has two members, as a two-node cluster does. Fencing restores the quorum if one fails.")
        return
    elif members.total == 2:
        code, status, effect = NO_SPARE_MEMBER, WARN, "A quorum takes both, so the API stops while either restarts."
    else:
        if members.total == 1:
            yield Advice("etcd has a single member, so the API is away while it restarts. Take a backup first.")
        return
    patience = REJOIN_SECONDS if run.phase == POST and members.healthy < members.total else 0.0
    if (run.node and members.healthy < members.total) or update_under_way(optional_cluster_version(cluster)):
        patience = FOREVER
    details = {"nodes": members.down, "count": members.total - members.healthy, "members": members.total}
    yield Finding(
        code,
        status=status,
        subject=SUBJECT,
        message=f"etcd has {state}. {effect}",
        fix=_fix(cluster, members),
        details=details,
        patience=patience,
        affects={_OPERATOR, *Ref.nodes(members.down)},
        depends_on=Ref.nodes(members.down) | Ref.parts(Part.ETCD, members.down),
    )


def _costs_no_member(cluster: Cluster, node: str, members: Members) -> bool:
    hosts = {pod.node for pod in etcd_pods(cluster) or []}
    return node in members.down or (bool(hosts) and node not in hosts)


def _fix(cluster: Cluster, members: Members) -> Fix:
    if members.healthy == members.total and _topology(cluster) == WITH_ARBITER:
        purpose = "The third member belongs on the arbiter, so see why that has none."
        return shell(f"oc get nodes -l {_ARBITER}", purpose=purpose)
    if members.healthy == members.total:
        return by_hand("Add a third member, or take a backup and plan for the API to be away.")
    down = listed(excerpt(name, 100) for name in members.down) or "the machine that lacks it"
    fix = risk("Until it is back, restart no other member, and remove no member and no data folder.")
    fix += by_hand(f"Bring back the member on {down}: see that the machine, its kubelet and its disk work.")
    if cluster.platform == OPENSHIFT4:
        return fix + shell("oc get pods -n openshift-etcd -l k8s-app=etcd -o wide", "oc describe clusteroperator etcd")
    return fix + shell(f"{cluster.cli} get pods -n kube-system -o wide | grep etcd")


def _topology(cluster: Cluster) -> str:
    return dig(infrastructure(cluster), "status.controlPlaneTopology", "") if cluster.platform == OPENSHIFT4 else ""


def _alarms(cluster: Cluster, alarms: list[Json], statuses: list[Json]) -> Events:
    raised = {_ALARMS.get(str(alarm["alarm"]), str(alarm["alarm"])) for alarm in alarms if alarm.get("alarm")}
    for status in statuses:
        raised.update(re.findall(r"alarm:(\w+)", str(dig(status, "Status.errors", []))))
    if names := sorted(excerpt(name, 40) for name in raised - {"NONE"}):
        message = f"etcd has raised the alarm {listed(names)}, and refuses writes until it is cleared."
        fix = free_etcd_space(cluster.installer)
        if names != ["NOSPACE"]:
            fix = risk("Copy every member's data folder first. Do not disarm the alarm: the members' data differs.")
            fix += by_hand(
                "etcdctl alarm list names the member. If the others agree, replace it. If not, restore a snapshot."
            )
        details = {"alarms": names, "count": len(names)}
        yield Finding(
            ALARM, status=FAIL, subject=SUBJECT, message=message, fix=fix, details=details, affects={_OPERATOR}
        )


def _database_size(cluster: Cluster, run: Run, statuses: list[Json]) -> Events:
    if not statuses:
        return
    largest = max(statuses, key=lambda status: dig(status, "Status.dbSize", 0))
    size, in_use = dig(largest, "Status.dbSize", 0), dig(largest, "Status.dbSizeInUse", 0)
    quota = run.options["quota_gib"] * GIB or dig(largest, "Status.dbSizeQuota", 0) or _default_quota(cluster)
    percent = int(100 * size / quota)
    if percent >= min(run.options["warn_percent"], run.options["fail_percent"]):
        message = (
            f"The etcd database at {excerpt(dig(largest, 'Endpoint', ''), 100)} takes {size / GIB:.1f} GiB, "
            f"{percent}% of a quota of {quota / GIB:.1f} GiB. At the quota etcd refuses writes."
        )
        message += f" Defragmenting would free {(size - in_use) / GIB:.1f} GiB." if in_use else ""
        status = FAIL if percent >= run.options["fail_percent"] else WARN
        details = {"bytes": size, "percent": percent}
        fix = free_etcd_space(cluster.installer, is_mostly_free=0 < in_use < quota / 2)
        yield Finding(DATABASE_SIZE, status=status, subject=SUBJECT, message=message, fix=fix, details=details)


def _default_quota(cluster: Cluster) -> int:
    if cluster.platform != OPENSHIFT4:
        return 2 * GIB
    return (7 if cluster.version.series <= (4, 8) else 8) * GIB
