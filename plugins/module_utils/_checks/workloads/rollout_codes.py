"""The codes of rollouts: those of any workload, and then those that a DaemonSet cannot have."""

from __future__ import annotations

from functools import partial

from ..api import FAIL, FOREVER, WARN, Area, Code, Effect, Every
from ..common.pods import faults
from ..common.pods.faults import RETRY_PATIENCE

_holds_back = partial(Code, effects=[Effect.ROLLOUT_UNFINISHED])

NOT_OBSERVED = _holds_back(
    "not_observed",
    "The controller has not seen the workload's latest change, so the controller manager is probably not running.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Get the controller manager running. Do not delete pods meanwhile, since nothing would replace them.",
)
ON_DELETE = _holds_back(
    "on_delete",
    "Old pods stay until someone deletes them, because the update strategy is OnDelete.",
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Delete the old pods one at a time, and let each new one become ready.",
)
NOT_REPLACED = _holds_back(
    "not_replaced",
    "The controller counts the rollout as finished, but old pods still run.",
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Delete the old pods one at a time, and let each new one become ready.",
)
IN_PROGRESS = _holds_back(
    "in_progress",
    "The rollout has not finished yet, and nothing is seen to hold it up.",
    explained_by=[Effect.COMPONENT_DOWN, Every(Effect.NODE_DOWN)],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Give it time, or set upgrade_guard_wait_timeout.",
)
_BY_POD_OR_NODE = (Effect.POD_DOWN, Every(Effect.NODE_DOWN))
STUCK_IMAGE_PULL = _holds_back(
    "stuck_image_pull",
    "The rollout cannot finish, because a new pod cannot pull its image.",
    explained_by=[Effect.POD_DOWN],
    severity=[FAIL, WARN],
    fix="Correct the image or the way to its registry, or undo the rollout.",
)
STUCK_CRASHING = _holds_back(
    "stuck_crashing",
    "The rollout cannot finish, because a new pod crashes or cannot start.",
    explained_by=_BY_POD_OR_NODE,
    severity=[FAIL, WARN],
    fix="Mend what the quoted line names, or undo the rollout.",
)
STUCK_SCHEDULING = _holds_back(
    "stuck_scheduling",
    "The rollout cannot finish, because a new pod stays Pending.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.POD_DOWN],
    severity=[FAIL, WARN],
    fix="Give the pod the node or the volume that it waits for.",
)
STUCK_NOT_READY = _holds_back(
    "stuck_not_ready",
    "The rollout cannot finish, because a new pod does not become ready.",
    explained_by=_BY_POD_OR_NODE,
    severity=[FAIL, WARN],
    fix="Mend what the pod's probe or its log complains of.",
)
STUCK_TERMINATING = _holds_back(
    "stuck_terminating",
    "The rollout cannot finish, because an old pod does not stop.",
    explained_by=_BY_POD_OR_NODE,
    severity=[FAIL, WARN],
    fix="Bring back the pod's node, or the controller that owns its finalizer.",
)
PODS_MISSING = Code(
    "pods_missing",
    "The workload has fewer pods than it should, most often because the API server refuses new ones.",
    effects=[Effect.NETWORK_DOWN, Effect.ROLLOUT_UNFINISHED, Effect.POD_DOWN],
    explained_by=[Effect.WEBHOOK_DOWN, Every(Effect.NODE_DOWN), Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Change the quota, the policy or the webhook that refuses the pods.",
)
IMAGE_REWRITTEN = Code(
    "image_rewritten",
    "The pods are of the current revision, but something rewrote their image references.",
    severity=[WARN],
    fix="If an admission webhook points them to your mirror, name that in the option image_mirrors.",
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

PAUSED = _holds_back(
    "paused",
    "The rollout is paused, with old pods still running.",
    severity=[FAIL, WARN],
    fix="Resume the rollout.",
)
PARTITIONED = _holds_back(
    "partitioned",
    "A StatefulSet's partition keeps some of its pods on the old template.",
    severity=[WARN],
    fix="When the other pods should follow, set the partition to 0.",
)
STALLED = _holds_back(
    "stalled",
    "The rollout has passed its deadline without progress.",
    explained_by=[Effect.POD_DOWN],
    severity=[FAIL, WARN],
    fix="Mend what the workload's Events name. A Deployment then goes on by itself.",
)
