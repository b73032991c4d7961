"""What keeps a pool from updating its nodes, though no daemon has failed."""

from __future__ import annotations

from dataclasses import replace

from ...api import CONTROL_PLANE, FAIL, FOREVER, PRE, WARN, Events, Finding, Fix, Json, Ref, Run, by_hand, command
from ...api import counted, dig, is_leaving, is_virtual, is_windows, listed, name_of, risk, shell
from ...common.node_findings import node_finding
from ...common.openshift.fixes import merge_patch, pools_recover
from ...common.openshift.pools import MASTER, WORKER, Pool, custom_pools, pools_by_node
from ...common.openshift.update import CLUSTER_VERSION
from .codes import MASTERS_AT_ONCE, NO_POOL, NO_ROOM, SEVERAL_POOLS


def room(run: Run, pool: Pool) -> Events:
    if run.phase == PRE and pool.name == MASTER and pool.size > 1 and pool.at_once > 1:
        message = (
            f"maxUnavailable lets {pool.at_once} masters update at once. That is not supported: "
            "etcd's quorum then rests on its disruption budget alone."
        )
        fix = merge_patch({"maxUnavailable": 1}, "machineconfigpool", MASTER)
        yield Finding(MASTERS_AT_ONCE, status=WARN, subject=pool.ref, message=message, fix=fix)
    has_work = run.phase == PRE or not (pool.reached and pool.finished)
    if has_work and pool.is_blocked and not pool.paused and (pool.required or run.scope != CONTROL_PLANE):
        yield _no_room(run, pool)


def _no_room(run: Run, pool: Pool) -> Finding:
    names = [machine.name for machine in pool.obstacles]
    message = f"In the pool {pool.name}, {listed(f'{m.name} is {m.unavailable}' for m in pool.obstacles)}. "
    if len(names) >= pool.at_once:
        message += f"Only {counted(pool.at_once, 'node')} may be unavailable, so none of its nodes is updated"
    else:
        message += "The machine-config operator does not update such a node, so the pool cannot finish"
    message += ", and the update hangs at machine-config." if pool.required else "."
    cordoned = [machine.name for machine in pool.obstacles if machine.unavailable == "cordoned"]
    others = [name for name in names if name not in cordoned]
    fix = Fix()
    if cordoned:
        fix += shell(command("oc", "adm", "uncordon", *cordoned), purpose="Unless someone is working on it:")
    if others:
        fix += shell(command("oc", "describe", "node", *others), purpose="See what is wrong.")
        fix += by_hand("Repair each of these. Delete the Node of a worker that is gone for good, but replace a master.")
    is_due, holds_up = run.phase != PRE and pool.reached, pool.required and pool.reached
    return Finding(
        NO_ROOM,
        status=FAIL if pool.required or is_due else WARN,
        subject=pool.ref,
        message=message,
        fix=fix + pools_recover(pool.name),
        details={"pool": pool.name, "nodes": names, "count": len(names)},
        patience=FOREVER if others else 0,
        affects={CLUSTER_VERSION, Ref("ClusterOperator", name="machine-config")} if holds_up else set(),
        depends_on=Ref.nodes(names),
    )


def membership(run: Run, nodes: list[Json], pools: list[Pool]) -> Events:
    """Each node is in exactly one pool. `pools` must be all that there are."""
    members = {machine.name for pool in pools for machine in pool.machines}
    strays, selected_by = [], pools_by_node(nodes, pools)
    for node in nodes:
        if name_of(node) in members or is_windows(node) or is_virtual(node) or is_leaving(node):
            continue
        if claims := custom_pools(selected_by[name_of(node)]):
            yield _several_pools(run, name_of(node), [pool.name for pool in claims])
        else:
            strays.append(name_of(node))
    selecting = {pool.name for pool in pools if dig(pool.item, "spec.nodeSelector", {})}
    for name in strays if selecting >= {MASTER, WORKER} else ():
        message = "No machine config pool selects this node, so its operating system and kubelet are never updated."
        label = command("oc", "label", "node", name, "node-role.kubernetes.io/worker=")
        fix = shell(label, purpose="Give it the label that its pool selects. For the worker pool:")
        fix += risk("The node may then be drained and rebooted into that pool's configuration.") + pools_recover(WORKER)
        yield replace(node_finding(NO_POOL, WARN, name, message, fix), shared_fault="no pool")


def _several_pools(run: Run, node: str, pools: list[str]) -> Finding:
    message = (
        f"The custom pools {listed(pools)} each select {node}. The machine-config operator then leaves it out of "
        "every pool, so it is never updated, while the pools report that they are done."
    )
    show = command("oc", "get", "machineconfigpool", *pools, "-o", "custom-columns=:metadata.name,:spec.nodeSelector")
    fix = shell(show, purpose="See which label each pool selects.")
    fix += by_hand("Choose the node's pool, and take the labels of the others off the node with oc label.")
    fix += risk("The node is then drained and rebooted into that pool's configuration.") + pools_recover(*pools)
    status = WARN if run.scope == CONTROL_PLANE else FAIL
    return replace(node_finding(SEVERAL_POOLS, status, node, message, fix, pools=pools), shared_fault=" ".join(pools))
