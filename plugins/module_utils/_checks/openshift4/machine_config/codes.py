"""The codes of machine_config."""

from __future__ import annotations

from ...api import FAIL, WARN, Area, Code, Effect

NODE_DEGRADED = Code(
    "node_degraded",
    "The machine-config daemon could not apply the node's configuration, so the node and its pool get no further.",
    effects=[Effect.NODE_STUCK],
    severity=[FAIL, WARN],
    fix="Mend what the daemon's error names, and the daemon tries again by itself. Where the error is a bug of the "
    "release, update to a later patch release.",
)
NODE_UNRECONCILABLE = Code(
    "node_unreconcilable",
    "A MachineConfig asks for a change that cannot be made on a running node, such as a new disk layout.",
    effects=[Effect.NODE_STUCK],
    severity=[FAIL, WARN],
    fix="Delete or correct that MachineConfig. The pool then renders a configuration that the node can take.",
)
DRAIN_FAILED = Code(
    "drain_failed",
    "A pod cannot be evicted from the node, and the node is not updated until it is empty.",
    effects=[Effect.NODE_STUCK],
    explained_by=[Effect.DRAIN_BLOCKED],
    severity=[FAIL, WARN],
    fix="Give the pod's workload another replica, or relax its disruption budget. The drain is tried again by itself.",
)
NODE_UPDATING = Code(
    "node_updating",
    "The node is between two configurations. This is reported only where its pool is not, such as at a node's gate.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Wait for the node to drain, reboot and come back.",
)
POOL_DEGRADED = Code(
    "pool_degraded",
    "The pool has stuck nodes, or its configuration cannot be rendered. No update completes over a degraded pool.",
    effects=[Effect.POOL_BEHIND],
    explained_by=[Effect.NODE_STUCK, Effect.NODE_DOWN],
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Repair the stuck nodes, or correct the MachineConfig that the pool's condition names.",
)
POOL_UPDATING = Code(
    "pool_updating",
    "Some nodes of the pool do not run its newest configuration yet.",
    effects=[Effect.POOL_BEHIND],
    explained_by=[Effect.NODE_STUCK, Effect.NODE_DOWN, Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Wait for the pool to finish. If no node is being updated, repair or uncordon those that hold it up.",
)
POOL_PAUSED = Code(
    "pool_paused",
    "The pool is paused, so its nodes take no update.",
    effects=[Effect.POOL_BEHIND],
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Unpause the pool. If it is paused on purpose, as in an EUS update, set upgrade_guard_scope to control_plane.",
)
NO_ROOM = Code(
    "no_room",
    "Nodes that are cordoned or not Ready use up the pool's maxUnavailable, or are never picked, so the pool "
    "cannot finish. Before an update, that only warns for a pool of workers.",
    effects=[Effect.NODE_STUCK],
    explained_by=[Effect.NODE_DOWN],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Uncordon, repair or remove those nodes.",
)
MASTERS_AT_ONCE = Code(
    "masters_at_once",
    "The master pool's maxUnavailable is above 1, which puts etcd's quorum at risk.",
    severity=[WARN],
    fix="Set maxUnavailable of the master pool to 1.",
)
SEVERAL_POOLS = Code(
    "several_pools",
    "Two custom pools select the node, so neither takes it and it is never updated.",
    effects=[Effect.POOL_BEHIND],
    severity=[FAIL, WARN],
    fix="Remove from the node the labels of all but one of those pools.",
)
NO_POOL = Code(
    "no_pool",
    "No pool selects the node, so its operating system and kubelet are never updated.",
    effects=[Effect.POOL_BEHIND],
    severity=[WARN],
    fix="Give the node the role label that one of the pools selects.",
)
CODES = (
    *(NODE_DEGRADED, NODE_UNRECONCILABLE, DRAIN_FAILED, NODE_UPDATING, POOL_DEGRADED, POOL_UPDATING, POOL_PAUSED),
    *(NO_ROOM, MASTERS_AT_ONCE, SEVERAL_POOLS, NO_POOL),
)
