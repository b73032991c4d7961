"""Who belongs to etcd and who is healthy, from etcdctl's output, from pods, or from the etcd operator."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...._formats.tool_output import not_understood, parse_json
from ...api import CLUSTER_OPERATORS, LEASES, OPENSHIFT4, PODS, Cluster, Document, Json, Need, NotCarried, Pod
from ...api import condition, dig, entries, name_of
from ...common.openshift.conditions import message_of

MEMBER_LIST, ENDPOINT_HEALTH, ENDPOINT_STATUS, ALARM_LIST = ETCD_FILES = tuple(
    f"etcd_info/{name}.json" for name in ("member_list", "endpoint_health", "endpoint_status", "alarm_list")
)
ETCD_DOCUMENTS = {path: Document(path, files=(path,)) for path in ETCD_FILES}
# At a gate, the other members count as much as the node's own.
OPENSHIFT_PODS = PODS.where(namespace="openshift-etcd").beyond_node()
SYSTEM_PODS = PODS.where(namespace="kube-system").beyond_node()
SYSTEM_LEASES = LEASES.where(namespace="kube-system")
NEEDS: list[Need] = [*ETCD_DOCUMENTS.values(), OPENSHIFT_PODS, SYSTEM_PODS, SYSTEM_LEASES, CLUSTER_OPERATORS]
# The kubelet probes etcd every 10 seconds. A leader renews its lease every 2, and on OpenShift every 26.
FIRST_PROBE_SECONDS, STARTING_SECONDS, RENEWAL_SECONDS = 30, 10, 30

_COUNTS = re.compile(r"EtcdMembersAvailable: (?:(\d{1,3}) of )?(\d{1,3}) members are available(.*)")
_NAMED_MEMBER = re.compile(r"([\w.-]+) (?:is unhealthy|has not started)")


@dataclass(frozen=True)
class Members:
    """The members that vote."""

    total: int
    healthy: int
    # The names of those that are not healthy. A member is named for its node.
    down: list[str]


def etcd_file(cluster: Cluster, path: str) -> Json | None:
    """The file's mapping, with a list under `entries`. None where it was not collected."""
    if cluster.live:
        return None
    try:
        data = parse_json(cluster.document(ETCD_DOCUMENTS[path]), path)
    except NotCarried:
        return None
    if path in (MEMBER_LIST, ALARM_LIST) and isinstance(data, dict):
        return data
    if path in (ENDPOINT_HEALTH, ENDPOINT_STATUS) and isinstance(data, list | None):
        return {"entries": data}
    raise not_understood(path)


def members_from_files(cluster: Cluster) -> Members | None:
    health = {
        dig(entry, "endpoint", ""): entry.get("health") is True
        for entry in entries(etcd_file(cluster, ENDPOINT_HEALTH), "entries")
    }
    # OpenShift 4.8 lists a unixs:// address for each member, which never answers from elsewhere.
    health = {endpoint: healthy for endpoint, healthy in health.items() if not endpoint.startswith("unix")}
    listed = entries(etcd_file(cluster, MEMBER_LIST), "members")
    if not health or not listed:
        return None
    down, voters = [], [member for member in listed if not member.get("isLearner")]
    for member in voters:
        urls = [str(url) for url in dig(member, "clientURLs", [])]
        if urls and not any(url in health for url in urls):
            return None
        if not any(health.get(url) for url in urls):
            down.append(dig(member, "name", "") or str(next(iter(dig(member, "peerURLs", [])), "an unnamed member")))
    return Members(len(voters), len(voters) - len(down), sorted(down))


def etcd_pods(cluster: Cluster) -> list[Pod] | None:
    """None where the source does not hold them all."""
    kind = OPENSHIFT_PODS if cluster.platform == OPENSHIFT4 else SYSTEM_PODS
    pods = cluster.optional(kind)
    if pods is None or not cluster.covers(kind, kind.namespace):
        return None
    keys = ("k8s-app",) if cluster.platform == OPENSHIFT4 else ("component", "openshift.io/component")
    return [pod for pod in pods if any(pod.labels.get(key) == "etcd" for key in keys)]


def members_from_pods(cluster: Cluster, pods: list[Pod], expected: list[str]) -> Members | None:
    """`expected` names the nodes that must have a member, even if its pod is gone."""
    nodes = {pod.node or pod.name for pod in pods} | set(expected)
    ready = {pod.node or pod.name for pod in pods if pod.ready or is_only_unprobed(cluster, pod)}
    return Members(len(nodes), len(ready), sorted(nodes - ready)) if pods else None


def is_only_unprobed(cluster: Cluster, pod: Pod) -> bool:
    """A kubelet that restarts calls its pods unready until it has probed them, though they never stopped."""
    unready = cluster.age(pod.ready_changed)
    uptimes = [cluster.age(dig(c.state, "running.startedAt")) for c in pod.containers if not c.init]
    if pod.ready or unready is None or unready > FIRST_PROBE_SECONDS:
        return False
    return all(uptime is not None and uptime > unready + STARTING_SECONDS for uptime in uptimes)


def stores_changes(cluster: Cluster, pods: list[Pod]) -> bool:
    """Whether a lease is being renewed, and has been since the last of these pods became unready."""
    unready = [age for pod in pods if not pod.ready and (age := cluster.age(pod.ready_changed)) is not None]
    renewals = (cluster.age(dig(lease, "spec.renewTime")) for lease in cluster.detail(SYSTEM_LEASES))
    return any(age is not None and age <= min([RENEWAL_SECONDS, *unready]) for age in renewals)


def members_from_operator(cluster: Cluster) -> Members | None:
    operators = cluster.optional(CLUSTER_OPERATORS) if cluster.platform == OPENSHIFT4 else None
    etcd = next((operator for operator in operators or [] if name_of(operator) == "etcd"), {})
    match = _COUNTS.search(message_of(condition(etcd, "Available")))
    if not match:
        return None
    return Members(int(match[2]), int(match[1] or match[2]), sorted(_NAMED_MEMBER.findall(match[3])))
