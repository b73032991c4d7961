"""Whether the nodes of an OpenShift 4 cluster run the configuration that their pools ask for."""

from __future__ import annotations

from dataclasses import replace

from ...api import CLUSTER_OPERATORS, CLUSTER_VERSIONS, CONTROL_PLANE, FAIL, FOREVER, INFRASTRUCTURES
from ...api import MACHINE_CONFIG_POOLS, NODES, OPENSHIFT4, POD_LOGS, POST, PRE, WARN, WHOLE_CLUSTER, Advice, Area
from ...api import Cluster, Events, Examined, Finding, Gap, Json, Moment, NotApplicable, NotCarried, Note, Observe, Part
from ...api import Ref, Run, Status, by_hand, cluster_check, command, condition, condition_is, counted, dig, excerpt
from ...api import is_control_plane, listed, risk, shell, way_back
from ...common.node_findings import node_finding
from ...common.openshift.conditions import lasting, message_of, nodes_named, quoted, seconds_in
from ...common.openshift.fixes import merge_patch, pools_recover
from ...common.openshift.pools import DEGRADED_CONDITIONS, Machine, Pool, machine_of, read_pools
from ...common.openshift.topology import is_hosted
from ...common.openshift.update import optional_cluster_version, update_under_way
from ...common.target.versions import is_eus_hop
from .codes import CODES, NODE_UPDATING, POOL_DEGRADED, POOL_PAUSED, POOL_UPDATING
from .pool_faults import membership, room
from .stuck_nodes import CONTROLLER, NAMESPACE, OPERATOR_PODS, daemon_log, failing_unmarked, stuck_node

MOST_ROLLOUTS = 200
_WAIT = by_hand("Let it finish: a node takes about ten minutes. Do not uncordon or reboot it meanwhile.")


@cluster_check(
    codes=CODES,
    area=Area.NODES,
    platforms=(OPENSHIFT4,),
    needs=[NODES, MACHINE_CONFIG_POOLS],
    uses=[POD_LOGS],
    part_is_enough=[OPERATOR_PODS, CLUSTER_VERSIONS, CLUSTER_OPERATORS, INFRASTRUCTURES],
    moments=[Moment.BEFORE_DRAIN, Moment.DRAINED, Moment.AFTER_NODE],
)
def machine_config(cluster: Cluster, run: Run) -> Events:
    """Each node is in one pool, and no pool or node is degraded, paused, out of room or short of its configuration."""
    if is_hosted(cluster):
        raise NotApplicable("The control plane is hosted, and its management cluster updates the nodes.")
    items, nodes = cluster.optional(MACHINE_CONFIG_POOLS), cluster.optional(NODES) or []
    pools = read_pools(cluster, {} if run.node else optional_cluster_version(cluster))
    yield from _nodes(cluster, run, nodes, pools)
    if run.node:
        if not nodes:
            raise NotCarried(f"The node {run.node} was not found.")
        return
    yield Examined(len(pools))
    for pool in pools:
        yield from room(run, pool)
        yield from _pool(cluster, run, pool)
    if cluster.covers(MACHINE_CONFIG_POOLS, ""):
        yield from membership(run, nodes, pools)
    if old := [machine.name for pool in pools if not pool.reached for machine in pool.machines]:
        yield Note(f"The update has yet to reach these nodes, so they are on the old release: {listed(old, 10)}.")
    unfinished_first = sorted(pools, key=lambda pool: pool.reached and pool.finished)
    yield Observe({"rollouts": [_rollout(pool) for pool in unfinished_first[:MOST_ROLLOUTS]]})
    for kind, found in ((MACHINE_CONFIG_POOLS, items), (NODES, cluster.optional(NODES))):
        if found == [] and cluster.covers(kind, ""):
            yield Gap(f"No {kind.kind} was found.")


def _stuck_status(run: Run, control_plane: bool) -> Status:
    """Beforehand any degraded pool counts: the machine-config operator will not finish its update over one."""
    return WARN if run.phase == POST and run.scope == CONTROL_PLANE and not control_plane else FAIL


def _nodes(cluster: Cluster, run: Run, nodes: list[Json], pools: list[Pool]) -> Events:
    pool_of = {machine.name: pool.name for pool in pools for machine in pool.machines}
    yield Examined(len(nodes))
    machines = [machine_of(node) for node in nodes]
    failing = failing_unmarked(cluster, machines)
    for node, machine in zip(nodes, machines, strict=True):
        control_plane = is_control_plane(node)
        in_scope = control_plane or run.scope != CONTROL_PLANE
        if machine.stuck or machine.name in failing:
            yield stuck_node(cluster, machine, pool_of.get(machine.name, ""), _stuck_status(run, control_plane))
        elif machine.working and (run.node or (in_scope and machine.name not in pool_of)):
            yield _node_updating(run, machine)


def _node_updating(run: Run, machine: Machine) -> Finding:
    message = f"{machine.name} is still moving from {excerpt(machine.current)} to {excerpt(machine.desired)}."
    status = WARN if run.phase == PRE else FAIL
    finding = node_finding(NODE_UPDATING, status, machine.name, message, _WAIT + daemon_log(machine.name))
    return replace(finding, patience=FOREVER, depends_on={WHOLE_CLUSTER})


def _pool(cluster: Cluster, run: Run, pool: Pool) -> Events:
    if pool.degraded:
        complaints = [condition(pool.item, kind) for kind in DEGRADED_CONDITIONS if condition_is(pool.item, kind)]
        yield _degraded(run, pool, next(filter(message_of, complaints), {}))
    if run.phase == PRE and run.target and is_eus_hop(cluster.version, run.target) and pool.size and not pool.required:
        yield _eus_advice(cluster, run, pool)
        if pool.paused:
            return
    if run.scope == CONTROL_PLANE and not pool.required:
        if pool.size and (pool.paused or not pool.finished):
            yield Note(f"The pool {pool.name} is outside the scope: {_tally(pool)}{', paused' if pool.paused else ''}.")
    elif pool.paused and pool.size:
        yield _paused(cluster, run, pool)
    elif not pool.finished and not pool.degraded:
        yield _updating(cluster, run, pool)


def _eus_advice(cluster: Cluster, run: Run, pool: Pool) -> Advice:
    if pool.paused:
        return Advice(f"The pool {pool.name} is paused: unpause it once the control plane is at {run.target}.")
    return Advice(f"Unless you pause the pool {pool.name}, its nodes also reboot for {cluster.version.next_minor()}.")


def _degraded(run: Run, pool: Pool, complaint: Json) -> Finding:
    stuck = [machine.name for machine in pool.machines if machine.stuck]
    message = f"The pool {pool.name} is degraded, with {_tally(pool)}"
    if stuck and complaint.get("type") != "RenderDegraded":
        message += f". It cannot finish while it is stuck on {listed(stuck)}."
    else:
        message += f": {quoted(complaint)}"
    advice = "Repair each stuck node. Its annotation machineconfiguration.openshift.io/reason says why it is stuck."
    if complaint.get("type") == "RenderDegraded":
        advice = "Correct or delete the MachineConfig that the message names. No node has been given it."
    nodes = stuck or nodes_named(message_of(complaint), [machine.name for machine in pool.machines])
    return Finding(
        POOL_DEGRADED,
        status=_stuck_status(run, pool.required),
        subject=pool.ref,
        message=message,
        fix=shell(command("oc", "describe", "machineconfigpool", pool.name))
        + by_hand(advice)
        + pools_recover(pool.name),
        details={**_progress(pool), "nodes": nodes, "count": max(1, len(nodes))},
        affects=Ref.nodes([*nodes, *(machine.name for machine in pool.machines if machine.working)])
        | _configs(pool.outdated),
        depends_on={pool.ref, *Ref.nodes(nodes)},
    )


def _paused(cluster: Cluster, run: Run, pool: Pool) -> Finding:
    names = [machine.name for machine in pool.outdated or pool.machines]
    left_behind = run.phase == POST and not pool.finished
    message = f"The pool {pool.name} is paused, so {listed(names) or 'its nodes'} "
    message += f"stayed behind: {_tally(pool)}." if left_behind else "will not be updated."
    fix = merge_patch({"paused": False}, "machineconfigpool", pool.name) + pools_recover(pool.name)
    fix += risk("Its nodes are drained and rebooted in turn, as soon as there is a change for them.")
    fix += way_back(merge_patch({"paused": True}, "machineconfigpool", pool.name))
    if not pool.required:
        fix = by_hand("If that is meant, as in an EUS update, set upgrade_guard_scope=control_plane. If not:") + fix
    under_way = bool(update_under_way(optional_cluster_version(cluster)))
    if pool.required:
        # No update completes while the masters are paused.
        fails = left_behind or run.phase == PRE or under_way
    else:
        fails = left_behind and not (run.diagnosing and under_way)
    return Finding(
        POOL_PAUSED,
        status=FAIL if fails else WARN,
        subject=pool.ref,
        message=message,
        fix=fix,
        details={"paused": names, "count": len(names)},
        affects=Ref.nodes(names) if left_behind else _configs(pool.outdated or pool.machines),
    )


def _updating(cluster: Cluster, run: Run, pool: Pool) -> Finding:
    working = [machine.name for machine in pool.machines if machine.working]
    progress = _progress(pool)
    since = condition(pool.item, "Updating") if condition_is(pool.item, "Updating") else {}
    message = f"The pool {pool.name} has been updating{lasting(seconds_in(cluster, since))}: {_tally(pool)}."
    if working:
        message += f" Now on {listed(working)}."
    elif progress["unavailable"]:
        message += f" It may be held up by {listed(progress['unavailable'])}: cordoned or not Ready."
    nodes = working or progress["unavailable"]
    if working:
        fix = _WAIT + daemon_log(working[0])
    elif nodes:
        fix = by_hand(f"Repair or uncordon {listed(nodes, 50)}. The pool then goes on by itself.")
    else:
        fix = shell(
            f"oc logs -n {NAMESPACE} deployment/{CONTROLLER} -c {CONTROLLER} --tail=50",
            purpose="If no node begins within minutes, the controller's log says why.",
        )
    return Finding(
        POOL_UPDATING,
        status=WARN if run.phase == PRE else FAIL,
        subject=pool.ref,
        message=message,
        fix=fix + pools_recover(pool.name),
        details={**progress, "nodes": nodes, "count": pool.size - pool.updated},
        patience=FOREVER,
        affects=Ref.nodes(nodes) | _configs(pool.outdated),
        depends_on={pool.ref, *Ref.nodes(nodes)},
    )


def _configs(machines: list[Machine]) -> frozenset[Ref]:
    """For nodes that a finding covers, but whose other faults it does not explain."""
    return Ref.parts(Part.NODE_CONFIG, (machine.name for machine in machines))


def _progress(pool: Pool) -> Json:
    return {
        "pool": pool.name,
        "outdated": [machine.name for machine in pool.outdated],
        "updating": [machine.name for machine in pool.machines if machine.working],
        "unavailable": [machine.name for machine in pool.obstacles],
    }


def _tally(pool: Pool) -> str:
    return f"{pool.updated} of {counted(pool.size, 'node')} updated"


def _rollout(pool: Pool) -> Json:
    ready = min(dig(pool.item, "status.readyMachineCount", 0), pool.at_release)
    return {"subject": str(pool.ref), "desired": pool.size, "updated": pool.at_release, "ready": ready}
