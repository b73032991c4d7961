"""The codes of rollouts: those of any workload, and then those that a DaemonSet cannot have."""

from __future__ import annotations

from ..api import Area, Code, Effect, Every

NOT_OBSERVED = Code(
    "not_observed",
    "The controller has not seen the latest change, so it is probably not running.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    unfinished=True,
)
ON_DELETE = Code(
    "on_delete",
    "Old pods stay until someone deletes them, because the update strategy is OnDelete.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    unfinished=True,
)
NOT_REPLACED = Code(
    "not_replaced",
    "The controller counts the rollout as finished, but old pods still run.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    unfinished=True,
)
IN_PROGRESS = Code(
    "in_progress",
    "The rollout has not finished yet.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.COMPONENT_DOWN, Every(Effect.NODE_DOWN)],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
)
STUCK_IMAGE_PULL = Code(
    "stuck_image_pull",
    "A new pod cannot pull its image.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.POD_DOWN],
)
STUCK_CRASHING = Code(
    "stuck_crashing",
    "A new pod crashes or cannot start.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.POD_DOWN, Every(Effect.NODE_DOWN)],
)
STUCK_SCHEDULING = Code(
    "stuck_scheduling",
    "A new pod stays Pending.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.COMPONENT_DOWN, Effect.POD_DOWN],
)
STUCK_NOT_READY = Code(
    "stuck_not_ready",
    "A new pod does not become ready.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.POD_DOWN, Every(Effect.NODE_DOWN)],
)
STUCK_TERMINATING = Code(
    "stuck_terminating",
    "An old pod does not stop.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.POD_DOWN, Every(Effect.NODE_DOWN)],
)
PODS_MISSING = Code(
    "pods_missing",
    "There are fewer pods than there should be.",
    effects=[Effect.ROLLOUT_UNFINISHED, Effect.POD_DOWN],
    explained_by=[Effect.WEBHOOK_DOWN, Every(Effect.NODE_DOWN)],
)
IMAGE_REWRITTEN = Code(
    "image_rewritten", "The pods are of the current revision, but something rewrote their image references."
)
ROLLOUT_CODES = (
    NOT_OBSERVED,
    ON_DELETE,
    NOT_REPLACED,
    IN_PROGRESS,
    STUCK_IMAGE_PULL,
    STUCK_CRASHING,
    STUCK_SCHEDULING,
    STUCK_NOT_READY,
    STUCK_TERMINATING,
    PODS_MISSING,
    IMAGE_REWRITTEN,
)

PAUSED = Code("paused", "The rollout is paused, with old pods still running.", effects=[Effect.ROLLOUT_UNFINISHED])
PARTITIONED = Code("partitioned", "A StatefulSet's partition keeps some pods old.", effects=[Effect.ROLLOUT_UNFINISHED])
STALLED = Code(
    "stalled",
    "The controller has given up on the rollout.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    explained_by=[Effect.POD_DOWN],
)
