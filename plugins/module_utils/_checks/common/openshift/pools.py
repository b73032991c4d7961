"""Machine config pools, their nodes, and how far each has come."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from ...._formats.selectors import LabelIndex
from ...api import CLUSTER_OPERATORS, MACHINE_CONFIG_POOLS, NODES, Cluster, Json, Ref, annotations_of, condition
from ...api import condition_is, dig, entries, is_cordoned, is_leaving, is_windows, labels_of, name_of, number_in
from ...api import parse_time
from .update import desired_version, is_installing, operator_version, update_under_way

MASTER, ARBITER, WORKER = "master", "arbiter", "worker"
DEGRADED_CONDITIONS = ("RenderDegraded", "NodeDegraded", "Degraded")
STUCK_STATES = ("Degraded", "Unreconcilable")


@dataclass(frozen=True)
class Machine:
    """A Node, as its machine-config daemon describes it."""

    name: str
    state: str
    reason: str
    current: str
    desired: str
    # What it has asked the controller for and not yet had: drain, uncordon or nothing.
    waits_for: str
    cordoned: bool
    cordoned_since: str
    ready: bool
    ready_changed: str
    # Why the pool's controller will not pick it, if it will not.
    unavailable: str

    @property
    def stuck(self) -> bool:
        return self.state in STUCK_STATES

    @property
    def working(self) -> bool:
        is_done = self.state in ("", "Done") and self.desired in ("", self.current) and not self.waits_for
        return not self.stuck and not is_done

    @property
    def activity(self) -> str:
        return "rebooting" if not self.ready else "draining" if self.waits_for == "drain" else "updating"


@dataclass(frozen=True)
class Pool:
    item: Json
    machines: list[Machine]
    # False while an update has yet to give it the new release: until then it looks finished, on the old one.
    reached: bool = True

    @property
    def name(self) -> str:
        return name_of(self.item)

    @property
    def ref(self) -> Ref:
        return Ref("MachineConfigPool", name=self.name)

    @property
    def required(self) -> bool:
        """Whether the control plane's update waits for it."""
        label = "operator.machineconfiguration.openshift.io/required-for-upgrade"
        return self.name in (MASTER, ARBITER) or label in labels_of(self.item)

    @property
    def degraded(self) -> bool:
        return any(m.stuck for m in self.machines) or any(condition_is(self.item, c) for c in DEGRADED_CONDITIONS)

    @property
    def at_once(self) -> int:
        """maxUnavailable in nodes: a percentage is rounded down, and never to none."""
        text = str(dig(self.item, "spec.maxUnavailable"))
        number = number_in(text.removesuffix("%")) or 1
        return max(1, number * self.size // 100 if text.endswith("%") else number)

    @property
    def obstacles(self) -> list[Machine]:
        """The nodes that are unavailable, and not because they are being updated."""
        return [m for m in self.machines if m.unavailable and not m.working and not m.stuck]

    @property
    def is_blocked(self) -> bool:
        """Whether obstacles keep it from finishing. A required pool must end with every node available."""
        if self.required or not self.obstacles:
            return bool(self.obstacles)
        if any(machine.working for machine in self.machines):
            return False
        only_they_are_left = bool(self.outdated) and all(machine in self.obstacles for machine in self.outdated)
        return len(self.obstacles) >= self.at_once or only_they_are_left

    @property
    def paused(self) -> bool:
        return dig(self.item, "spec.paused") is True

    @property
    def config(self) -> str:
        return dig(self.item, "spec.configuration.name", "") or dig(self.item, "status.configuration.name", "")

    @property
    def size(self) -> int:
        return dig(self.item, "status.machineCount", len(self.machines))

    @property
    def outdated(self) -> list[Machine]:
        return [m for m in self.machines if m.stuck or m.working or (self.config and m.current != self.config)]

    @property
    def updated(self) -> int:
        """The lower of two counts, since the status lags behind a new config.

        The Updating condition will not do: it is also true while someone has a node cordoned.
        """
        if not self.machines and dig(self.item, "status.configuration.name", self.config) != self.config:
            return min(dig(self.item, "status.updatedMachineCount", 0), max(0, self.size - 1))
        return max(0, min(dig(self.item, "status.updatedMachineCount", self.size), self.size - len(self.outdated)))

    @property
    def finished(self) -> bool:
        return self.updated >= self.size and not self.outdated

    @property
    def at_release(self) -> int:
        return self.updated if self.reached else 0


def machine_of(node: Json) -> Machine:
    annotations = annotations_of(node)
    state, reason, current, desired, asked, applied = (
        annotations.get(f"machineconfiguration.openshift.io/{key}", "")
        for key in ("state", "reason", "currentConfig", "desiredConfig", "desiredDrain", "lastAppliedDrain")
    )
    cordon = next((t for t in entries(node, "spec.taints") if t.get("key") == "node.kubernetes.io/unschedulable"), {})
    return Machine(
        name=name_of(node),
        state=state,
        reason=reason,
        current=current,
        desired=desired,
        waits_for="" if asked == applied else asked.partition("-")[0],
        cordoned=is_cordoned(node),
        cordoned_since=dig(cordon, "timeAdded", ""),
        ready=condition_is(node, "Ready"),
        ready_changed=dig(condition(node, "Ready"), "lastTransitionTime", ""),
        # One that is joining or leaving is in the way only for minutes.
        unavailable=_why_unavailable(node) if current and not is_leaving(node) else "",
    )


def read_pools(cluster: Cluster, cluster_version: Json) -> list[Pool]:
    pools = sorted((Pool(item, []) for item in cluster.optional(MACHINE_CONFIG_POOLS) or []), key=lambda p: p.name)
    nodes = sorted(cluster.optional(NODES) or [], key=name_of)
    claims = pools_by_node(nodes, pools)
    for node in nodes:
        if (selecting := claims[name_of(node)]) and len(custom_pools(selecting)) < 2:
            # A node that several pools select belongs to master, else to the custom pool, else to worker.
            owner = min(selecting, key=lambda pool: (pool.name != MASTER, pool.name == WORKER))
            owner.machines.append(machine_of(node))
    all_finished = all(pool.finished for pool in pools)
    return [Pool(pool.item, pool.machines, _is_reached(cluster, cluster_version, pool, all_finished)) for pool in pools]


def pools_by_node(nodes: list[Json], pools: list[Pool]) -> defaultdict[str, list[Pool]]:
    """The pools that select each node. An empty selector takes no node, and no pool manages Windows."""
    managed = [node for node in nodes if not is_windows(node)]
    index, claims = LabelIndex(map(labels_of, managed)), defaultdict(list)
    for pool in pools:
        selector = dig(pool.item, "spec.nodeSelector", {})
        for position in index.positions(selector) if any(selector.values()) else ():
            claims[name_of(managed[position])].append(pool)
    return claims


def custom_pools(pools: list[Pool]) -> list[Pool]:
    return [pool for pool in pools if pool.name not in (MASTER, WORKER)]


def _why_unavailable(node: Json) -> str:
    if not condition_is(node, "Ready"):
        return "not Ready"
    reported = (f"reporting {kind}" for kind in ("DiskPressure", "NetworkUnavailable") if condition_is(node, kind))
    return next(reported, "cordoned" if is_cordoned(node) else "")


def _is_reached(cluster: Cluster, cluster_version: Json, pool: Pool, all_finished: bool) -> bool:
    """A finished pool is at the new release only if it finished after the machine-config operator began."""
    entry = update_under_way(cluster_version)
    if not entry or is_installing(cluster_version) or not pool.finished:
        return True
    times = [entry.get("startedTime")]
    for operator in cluster.having(cluster.optional(CLUSTER_OPERATORS), name_of, "machine-config"):
        if operator_version(operator) == desired_version(cluster_version):
            return True
        # Had every pool finished, the operator would report the new release.
        if not condition_is(operator, "Progressing") or all_finished:
            return False
        times.append(condition(operator, "Progressing").get("lastTransitionTime"))
    began = max(filter(None, map(parse_time, times)), default=None)
    finished = parse_time(condition(pool.item, "Updated").get("lastTransitionTime"))
    return bool(began and finished and finished > began and condition_is(pool.item, "Updated"))
