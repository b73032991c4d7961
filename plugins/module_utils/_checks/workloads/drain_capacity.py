"""Whether the pods of a drained node have somewhere to go."""

from __future__ import annotations

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..._formats.quantities import ONE, format_quantity, parse_quantity
from ..._formats.scheduling import Placement, Taint, taints_of
from ..api import CONTROL_PLANE, NODES, PODS, PRE, WARN, Cluster, Code, Effect, Events, Examined, Finding, Gap, Json
from ..api import Moment, NotApplicable, Note, Part, Pod, Ref, Run, cluster_check, command, condition_is, counted, dig
from ..api import is_control_plane, is_cordoned, is_virtual, labels_of, listed, name_of, shell
from ..common.coverage import gap_in, require_several_nodes
from ..common.node_findings import node_finding
from ..common.pods.faults import pods_details
from ..common.pods.on_nodes import pods_on
from ..common.pods.workloads import pods_by
from .budgets import is_evicted

Amounts = Counter[str]
# A gate reads the pods of so many other nodes, and of more only while its own pods do not fit.
NODES_READ = (2, 8, 32)

NO_ROOM = Code(
    "no_room",
    "The pods of a node would not fit on the nodes that may take them, so they would stay Pending while it is drained.",
    explained_by=[Effect.NODE_CORDONED],
    severity=[WARN],
    fix="Add a node for the time of the upgrade, or lower the pods' requests.",
)
OWNERLESS_PODS = Code(
    "ownerless_pods",
    "A drain would delete pods that nothing recreates.",
    severity=[WARN],
    fix="Put the pods under a controller, or save them and create them again afterwards.",
)


@dataclass
class Room:
    """A node, as the scheduler sees it."""

    labels: Mapping[str, str]
    taints: tuple[Taint, ...]
    takes_pods: bool
    allocatable: Amounts
    requested: Amounts = field(default_factory=Counter)


@cluster_check(codes=[NO_ROOM, OWNERLESS_PODS], phases=[PRE], needs=[NODES, PODS], moments=[Moment.BEFORE_DRAIN])
def drain_capacity(cluster: Cluster, run: Run) -> Events:
    """Requests still fit with any one node gone, and a drain loses no pod. Node selectors, node affinity and taints
    count; autoscalers do not. Warns only."""
    if run.node:
        yield from _one_drain(cluster, run.node)
        return
    require_several_nodes(cluster)
    nodes = [node for node in cluster.objects(NODES) if not _is_serverless(node)]
    drained = {name_of(node) for node in nodes if run.scope != CONTROL_PLANE or is_control_plane(node)}
    if not drained and not gap_in(cluster, NODES):
        raise NotApplicable("There is no node to drain.")
    pods = [pod for pod in cluster.objects(PODS) if pod.node and not pod.finished]
    yield Examined(len(drained))
    yield from _ownerless(cluster, [p for p in pods if p.node in drained and is_evicted(p) and not p.controller])
    rooms = {name_of(node): _room(node) for node in nodes}
    if blank := [name for name, room in rooms.items() if room.takes_pods and not room.allocatable]:
        yield Gap(f"There are no allocatable resources in the status of {listed(blank)}.")
    elif not gap_in(cluster, NODES) and (short := _shortages(rooms, pods, drained)):
        yield _no_room(cluster, rooms, short)


def _one_drain(cluster: Cluster, node: str) -> Events:
    own = [pod for pod in pods_on(cluster, node, PODS) if not pod.finished]
    yield Examined(1)
    yield from _ownerless(cluster, [pod for pod in own if is_evicted(pod) and not pod.controller])
    placements = dict.fromkeys(pod.placement for pod in own if is_evicted(pod) and pod.controller)
    nodes = cluster.objects(NODES.beyond_node()) if placements else []
    rooms = {name_of(one): _room(one) for one in nodes if not _is_serverless(one)}
    if node not in rooms:
        return
    # In turns, so that the first few nodes have a place for each sort of pod.
    turns = itertools.zip_longest(*(sorted(_pool(rooms, placement)[0] - {node}) for placement in placements))
    takers = list(dict.fromkeys(name for turn in turns for name in turn if name))
    for count in NODES_READ:
        read = set(takers[:count])
        pods = [pod for name in sorted(read) for pod in pods_on(cluster, name, PODS) if not pod.finished]
        seen = {name: replace(room, takes_pods=name in read, requested=Counter()) for name, room in rooms.items()}
        short = _shortages(seen, [*own, *pods], {node})
        if not short:
            return
        if count >= len(takers):
            yield _no_room(cluster, rooms, short)
            return
    yield Note(
        f"The node's pods do not fit on the first {NODES_READ[-1]} nodes that may take them. The rest were not read."
    )


def _is_serverless(node: Json) -> bool:
    """A pod that leaves such a node gets new capacity, not a place on the others."""
    return is_virtual(node) or labels_of(node).get("eks.amazonaws.com/compute-type") == "fargate"


def _shortages(rooms: Mapping[str, Room], pods: Iterable[Pod], drained: set[str]) -> dict[str, str]:
    """What each node's pods would lack. Pods that can go to the same nodes are judged together."""
    pools: dict[Placement, tuple[frozenset[str], int]] = {}
    moving: dict[frozenset[str], dict[str, list[Amounts]]] = defaultdict(lambda: defaultdict(list))
    everywhere = frozenset(name for name, room in rooms.items() if room.takes_pods)
    for pod in pods:
        if pod.node not in rooms:
            continue
        requests = _requests(pod)
        rooms[pod.node].requested.update(requests)
        if pod.node in drained and pod.controller and is_evicted(pod):
            if pod.placement not in pools:
                pools[pod.placement] = _pool(rooms, pod.placement)
            pool, selected = pools[pod.placement]
            # A pod that is tied to its node waits for it on purpose.
            if selected > 1:
                for destinations in {pool, everywhere}:
                    moving[destinations][pod.node].append(requests)
    offered = {resource for room in rooms.values() for resource in room.allocatable}
    short: dict[str, str] = {}
    for pool in sorted(moving, key=len, reverse=True):
        free = {name: rooms[name].allocatable - rooms[name].requested for name in pool}
        short.update(_pool_shortages(free, moving[pool], offered))
    return short


def _pool_shortages(free: dict[str, Amounts], moving: dict[str, list[Amounts]], offered: set[str]) -> dict[str, str]:
    short: dict[str, str] = {}
    # Pod slots last, since they say least.
    for resource in sorted(offered, key=lambda name: (name == "pods", name)):
        total = sum(amounts[resource] for amounts in free.values())
        roomiest = heapq.nlargest(2, ((amounts[resource], name) for name, amounts in free.items()))
        for node, pods in moving.items():
            requests = [pod[resource] for pod in pods]
            elsewhere = total - (free[node][resource] if node in free else 0)
            widest = next((amount for amount, name in roomiest if name != node), 0)
            if sum(requests) > elsewhere:
                wanted, left = format_quantity(resource, sum(requests)), format_quantity(resource, elsewhere)
                short.setdefault(node, f"its pods request {wanted}, and the nodes that may take them have {left} free")
            elif max(requests) > widest:
                wanted = format_quantity(resource, max(requests))
                short.setdefault(node, f"one of its pods requests {wanted}, which no other node has free")
    return short


def _no_room(cluster: Cluster, rooms: Mapping[str, Room], short: Mapping[str, str]) -> Finding:
    largest = min(short, key=lambda name: (-rooms[name].allocatable["cpu"], -rooms[name].allocatable["memory"], name))
    message = f"Pods would stay Pending while {largest} is drained: {short[largest]}."
    if others := sorted(set(short) - {largest}):
        message += f" The pods of {listed(others)} would not fit either."
    advice = "Add a node for the upgrade, unless an autoscaler will, or lower the requests shown here."
    fix = shell(command(cluster.cli, "describe", "node", largest), purpose=advice)
    finding = node_finding(NO_ROOM, WARN, largest, message, fix, nodes=sorted(short), count=len(short))
    return replace(finding, depends_on={Ref.part(Part.SCHEDULABLE_NODES)})


def _ownerless(cluster: Cluster, pods: Iterable[Pod]) -> Events:
    # OpenShift's operators recreate their guard and installer pods without owning them.
    pods = (pod for pod in pods if not pod.namespace.startswith("openshift-"))
    for namespace, lost in pods_by(lambda pod: pod.namespace, pods).items():
        names = sorted(pod.name for pod in lost)
        message = (
            f"Nothing would recreate {counted(len(names), 'pod')} with no controller: {listed(names)}. "
            "A drain stops at such pods, or with --force deletes them for good."
        )
        save = command(cluster.cli, "get", "pod", "-n", namespace, *names[:50], "-o", "yaml")
        fix = shell(
            f"{save} > {command(f'pods-{namespace}.yaml')}", purpose="Put them under a controller, or save them:"
        )
        subject, details = Ref("Namespace", name=namespace), pods_details(lost)
        yield Finding(OWNERLESS_PODS, status=WARN, subject=subject, message=message, fix=fix, details=details)


def _room(node: Json) -> Room:
    return Room(
        labels=labels_of(node),
        taints=taints_of(node),
        takes_pods=condition_is(node, "Ready") and not is_cordoned(node),
        allocatable=_amounts(dig(node, "status.allocatable", {})),
    )


def _pool(rooms: Mapping[str, Room], placement: Placement) -> tuple[frozenset[str], int]:
    """The nodes that would take such a pod, and how many it asks for, tainted or not."""
    selected = {name: room for name, room in rooms.items() if placement.selects(name, room.labels)}
    taking = (name for name, room in selected.items() if room.takes_pods and all(map(placement.tolerates, room.taints)))
    return frozenset(taking), len(selected)


def _requests(pod: Pod) -> Amounts:
    """Init containers run one at a time, beside the sidecars that started before them."""
    running: Amounts = Counter(pods=ONE)
    peak: Amounts = Counter()
    for container in pod.containers:
        if container.init and not container.sidecar:
            peak |= running + _amounts(container.requests)
        else:
            running.update(_amounts(container.requests))
    requests = running | peak if peak else running
    # A request of the pod as a whole takes the place of its containers'.
    for resource, amount in _amounts(pod.requests).items() if pod.requests else ():
        requests[resource] = amount
    return requests + _amounts(pod.overhead) if pod.overhead else requests


def _amounts(quantities: Json) -> Amounts:
    return Counter({str(name): parse_quantity(str(text)) or 0 for name, text in quantities.items()})
