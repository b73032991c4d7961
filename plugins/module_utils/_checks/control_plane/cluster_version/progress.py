"""How far an OpenShift 4 update has come, what holds it up, and how long the rest may take."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...api import CLUSTER_OPERATORS, MACHINE_CONFIG_POOLS, NODES, Cluster, Json, Part, Ref, condition_is, duration
from ...api import entries, listed, name_of, parse_time
from ...common.openshift.conditions import is_recent
from ...common.openshift.pools import Machine, Pool, read_pools
from ...common.openshift.update import desired_version, is_installing, operator_version, update_under_way

PROGRESS_EVIDENCE = (CLUSTER_OPERATORS, MACHINE_CONFIG_POOLS, NODES)
# The figures of `oc adm upgrade status`: a control plane with no earlier update to go by, a margin, and one node.
USUAL_MINUTES, MARGIN, NODE_MINUTES = 60, 1.2, 10
# Bare metal is slow to boot. The machine-config controller gives a drain an hour, and the reboot follows it.
REBOOT_MINUTES, CORDON_MINUTES = 20, 80
# A node's pods start after it has become Ready.
SETTLING_MINUTES = 5


@dataclass(frozen=True)
class Progress:
    cluster: Cluster
    cluster_version: Json
    operators: list[Json]
    # Those that have nodes.
    pools: list[Pool]

    @classmethod
    def read(cls, cluster: Cluster, cluster_version: Json) -> Progress:
        pools = [pool for pool in read_pools(cluster, cluster_version) if pool.size]
        return cls(cluster, cluster_version, cluster.optional(CLUSTER_OPERATORS) or [], pools)

    @property
    def behind(self) -> list[Json]:
        """An operator from outside the release has a numbering of its own, and is never behind."""
        desired = desired_version(self.cluster_version)
        versions = ((operator, operator_version(operator)) for operator in self.operators)
        return [operator for operator, at in versions if at and desired and at.major in (4, 5) and at != desired]

    @property
    def updating(self) -> list[str]:
        return [name_of(operator) for operator in self.behind if condition_is(operator, "Progressing")]

    @property
    def pools_to_go(self) -> list[Pool]:
        return [pool for pool in self.pools if not pool.paused and not (pool.reached and pool.finished)]

    @property
    def working(self) -> list[Machine]:
        return [machine for pool in self.pools for machine in pool.machines if machine.working]

    @property
    def phase(self) -> str:
        if not update_under_way(self.cluster_version):
            return "worker nodes"
        has_begun = any(pool.required and pool.reached and not pool.finished for pool in self.pools)
        return "control plane nodes" if has_begun else "cluster operators"

    def holds(self) -> dict[Ref, str]:
        """The pools and nodes that keep the update from ending, each with the reason."""
        holds = {}
        for pool in self.pools:
            if pool.degraded:
                holds[pool.ref] = f"the pool {pool.name} is degraded"
            elif pool.paused and pool.required:
                holds[pool.ref] = f"the pool {pool.name} is paused"
            elif pool in self.pools_to_go and pool.is_blocked and (pool.required or pool.reached):
                holds[pool.ref] = f"the pool {pool.name} waits for {listed(m.name for m in pool.obstacles)}"
        for machine in self.working:
            if overdue := self._overdue(machine):
                holds[Ref.node(machine.name)] = f"{machine.name} {overdue}"
        return holds

    def disturbed(self) -> set[Ref]:
        """What is out of service just now because the update is at work on it."""
        refs = {Ref.part(Part.SCHEDULABLE_NODES)} if self.working else set()
        for pool in self.pools:
            away = [machine.name for machine in pool.machines if self._is_restarting(machine)]
            refs |= Ref.nodes(away) | ({Ref.part(Part.MASTERS)} if away and pool.required else set())
            if pool.required and "etcd" in self.updating:
                refs |= Ref.parts(Part.ETCD, (machine.name for machine in pool.machines))
        return refs

    def summary(self) -> str:
        parts = [f"Phase: {self.phase}."]
        if self.behind:
            now = f", now {listed(self.updating)}" if self.updating else ""
            parts.append(f"Operators: {len(self.operators) - len(self.behind)} of {len(self.operators)} updated{now}.")
        if self.pools:
            tallies = (f"{p.name} {p.at_release} of {p.size}{' (paused)' if p.paused else ''}" for p in self.pools)
            parts.append(f"Nodes updated: {listed(tallies, 8)}.")
        if self.working:
            parts.append(f"Working on {listed((f'{m.name} ({m.activity})' for m in self.working), 5)}.")
        return " ".join(parts)

    def minutes_left(self) -> int | None:
        """A rough figure. Pools are updated side by side, once the machine-config operator's turn has come."""
        if is_installing(self.cluster_version):
            return None
        masters = max((_minutes_for(pool) for pool in self.pools_to_go if pool.required), default=0)
        nodes = max(map(_minutes_for, self.pools_to_go), default=0)
        if self.phase != "cluster operators" and nodes:
            return nodes
        usual = _usual_minutes(self.cluster_version)
        elapsed = (self.cluster.age(update_under_way(self.cluster_version).get("startedTime")) or 0) / 60
        share_left = len(self.behind) / len(self.operators) if self.operators else 0
        control_plane = max(MARGIN * (usual - elapsed), usual * share_left, masters, NODE_MINUTES / 2)
        return round(control_plane + nodes - masters)

    def _overdue(self, machine: Machine) -> str:
        away, cordoned = self.cluster.age(machine.ready_changed), self.cluster.age(machine.cordoned_since)
        if not machine.ready and away and away > REBOOT_MINUTES * 60:
            return f"has not been Ready for {duration(away)}"
        return f"has been cordoned for {duration(cordoned)}" if cordoned and cordoned > CORDON_MINUTES * 60 else ""

    def _is_restarting(self, machine: Machine) -> bool:
        since = self.cluster.age(machine.ready_changed)
        return machine.working and is_recent(since, SETTLING_MINUTES if machine.ready else REBOOT_MINUTES)


def _minutes_for(pool: Pool) -> int:
    return NODE_MINUTES * math.ceil((pool.size - pool.at_release) / max(1, pool.at_once - len(pool.obstacles)))


def _usual_minutes(cluster_version: Json) -> float:
    """How long the control plane's last update took. The oldest entry is the installation."""
    for entry in entries(cluster_version, "status.history")[1:-1]:
        started, ended = parse_time(entry.get("startedTime")), parse_time(entry.get("completionTime"))
        # One that was stuck for hours says nothing about this one.
        if entry.get("state") == "Completed" and started and ended:
            return min((ended - started).total_seconds() / 60, 2 * USUAL_MINUTES)
    return USUAL_MINUTES
