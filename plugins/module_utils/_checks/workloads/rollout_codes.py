"""The codes of rollouts: those of any workload, and then those that a DaemonSet cannot have."""

from __future__ import annotations

from functools import partial

from ..api import FOREVER, Area, Code, Effect, Every
from ..common.pods import faults
from ..common.pods.faults import RETRY_PATIENCE

_holds_back = partial(Code, effects=[Effect.ROLLOUT_UNFINISHED])

NOT_OBSERVED = _holds_back(
    "not_observed",
    "The controller has not seen the latest change, so it is probably not running.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    unfinished=True,
)
ON_DELETE = _holds_back(
    "on_delete",
    "Old pods stay until someone deletes them, because the update strategy is OnDelete.",
    unfinished=True,
)
NOT_REPLACED = _holds_back(
    "not_replaced", "The controller counts the rollout as finished, but old pods still run.", unfinished=True
)
IN_PROGRESS = _holds_back(
    "in_progress",
    "The rollout has not finished yet.",
    explained_by=[Effect.COMPONENT_DOWN, Every(Effect.NODE_DOWN)],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
)
_BY_POD_OR_NODE = (Effect.POD_DOWN, Every(Effect.NODE_DOWN))
STUCK_IMAGE_PULL = _holds_back("stuck_image_pull", "A new pod cannot pull its image.", explained_by=[Effect.POD_DOWN])
STUCK_CRASHING = _holds_back("stuck_crashing", "A new pod crashes or cannot start.", explained_by=_BY_POD_OR_NODE)
STUCK_SCHEDULING = _holds_back(
    "stuck_scheduling", "A new pod stays Pending.", explained_by=[Effect.COMPONENT_DOWN, Effect.POD_DOWN]
)
STUCK_NOT_READY = _holds_back("stuck_not_ready", "A new pod does not become ready.", explained_by=_BY_POD_OR_NODE)
STUCK_TERMINATING = _holds_back("stuck_terminating", "An old pod does not stop.", explained_by=_BY_POD_OR_NODE)
PODS_MISSING = Code(
    "pods_missing",
    "There are fewer pods than there should be.",
    effects=[Effect.NETWORK_DOWN, Effect.ROLLOUT_UNFINISHED, Effect.POD_DOWN],
    explained_by=[Effect.WEBHOOK_DOWN, Every(Effect.NODE_DOWN), Effect.NEW_PODS_FAIL],
)
IMAGE_REWRITTEN = Code(
    "image_rewritten", "The pods are of the current revision, but something rewrote their image references."
)
# By the fault of a pod: the rollout's code, and for how long it may still clear.
STUCK = {
    faults.IMAGE_PULL: (STUCK_IMAGE_PULL, RETRY_PATIENCE),
    faults.CANNOT_START: (STUCK_CRASHING, RETRY_PATIENCE),
    faults.CRASH_LOOP: (STUCK_CRASHING, RETRY_PATIENCE),
    faults.UNSCHEDULABLE: (STUCK_SCHEDULING, RETRY_PATIENCE),
    # A large image, or a node that reboots, can take this long and still come right.
    faults.PENDING: (STUCK_SCHEDULING, FOREVER),
    faults.NOT_READY: (STUCK_NOT_READY, FOREVER),
    faults.TERMINATING: (STUCK_TERMINATING, FOREVER),
}
ROLLOUT_CODES = (
    *(NOT_OBSERVED, ON_DELETE, NOT_REPLACED, IN_PROGRESS),
    *dict.fromkeys(code for code, _patience in STUCK.values()),
    *(PODS_MISSING, IMAGE_REWRITTEN),
)

PAUSED = _holds_back("paused", "The rollout is paused, with old pods still running.")
PARTITIONED = _holds_back("partitioned", "A StatefulSet's partition keeps some pods old.")
STALLED = _holds_back("stalled", "The controller has given up on the rollout.", explained_by=[Effect.POD_DOWN])
