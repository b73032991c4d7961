"""The codes of machine_config."""

from __future__ import annotations

from ...api import Area, Code, Effect

NODE_DEGRADED = Code(
    "node_degraded", "The node's machine-config daemon could not apply its configuration.", effects=[Effect.NODE_STUCK]
)
NODE_UNRECONCILABLE = Code(
    "node_unreconcilable",
    "The node's configuration holds a change that cannot be applied in place.",
    effects=[Effect.NODE_STUCK],
)
DRAIN_FAILED = Code(
    "drain_failed",
    "The node cannot be updated because its drain fails.",
    effects=[Effect.NODE_STUCK],
    explained_by=[Effect.DRAIN_BLOCKED],
)
NODE_UPDATING = Code(
    "node_updating",
    "The node is between two configurations. Reported where its pool is not.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
)
POOL_DEGRADED = Code(
    "pool_degraded",
    "The pool has stuck nodes, or its configuration cannot be rendered.",
    effects=[Effect.POOL_BEHIND],
    explained_by=[Effect.NODE_STUCK, Effect.NODE_DOWN],
    unfinished=True,
)
POOL_UPDATING = Code(
    "pool_updating",
    "The pool has nodes that are not at its configuration yet.",
    effects=[Effect.POOL_BEHIND],
    explained_by=[Effect.NODE_STUCK, Effect.NODE_DOWN, Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
)
POOL_PAUSED = Code(
    "pool_paused", "The pool is paused, so its nodes take no update.", effects=[Effect.POOL_BEHIND], unfinished=True
)
NO_ROOM = Code(
    "no_room",
    "Cordoned or unready nodes keep the pool from finishing. Beforehand that only warns of workers.",
    effects=[Effect.NODE_STUCK],
    explained_by=[Effect.NODE_DOWN],
    unfinished=True,
    # A cordon breaks nothing, and a node that is down has a finding of its own.
    area=Area.PROGRESS,
)
MASTERS_AT_ONCE = Code("masters_at_once", "The master pool's maxUnavailable is above 1.")
SEVERAL_POOLS = Code(
    "several_pools", "Two custom pools select the node, so it is never updated.", effects=[Effect.POOL_BEHIND]
)
NO_POOL = Code("no_pool", "No pool selects the node, so it is never updated.", effects=[Effect.POOL_BEHIND])
CODES = (
    *(NODE_DEGRADED, NODE_UNRECONCILABLE, DRAIN_FAILED, NODE_UPDATING, POOL_DEGRADED, POOL_UPDATING, POOL_PAUSED),
    *(NO_ROOM, MASTERS_AT_ONCE, SEVERAL_POOLS, NO_POOL),
)
