"""The codes of control_plane."""

from __future__ import annotations

from ...api import Area, Code, Effect

API_NOT_READY = Code(
    "api_not_ready", "The API server answers, but fails its own readiness checks.", explained_by=[Effect.COMPONENT_DOWN]
)
STATIC_CRASH_LOOP = Code(
    "crash_loop",
    "A static pod of the control plane keeps dying.",
    effects=[Effect.COMPONENT_DOWN, Effect.POD_DOWN],
    explained_by=[
        Effect.API_UNTRUSTED,
        Effect.API_DOWN,
        Effect.CERTIFICATE_REFUSED,
        Effect.CANNOT_START,
        Effect.COMPONENT_DOWN,
        Effect.WRONG_ENVIRONMENT,
        Effect.WEBHOOK_DOWN,
        Effect.NODE_DOWN,
    ],
)
POD_NOT_READY = Code(
    "pod_not_ready",
    "A static pod of the control plane does not start, or is not ready.",
    effects=[Effect.COMPONENT_DOWN, Effect.POD_DOWN],
    explained_by=[
        Effect.CERTIFICATE_REFUSED,
        Effect.CANNOT_START,
        Effect.COMPONENT_DOWN,
        Effect.WRONG_ENVIRONMENT,
        Effect.NODE_DOWN,
    ],
)
POD_MISSING = Code(
    "pod_missing",
    "A control-plane node lacks a static pod that the others have.",
    explained_by=[Effect.CANNOT_START, Effect.WRONG_ENVIRONMENT, Effect.NODE_DOWN],
)
POD_OUTDATED = Code(
    "pod_outdated",
    "On Kubernetes, a static pod is older than its peers or the target. Only warns where no upgrade was asked for.",
    unfinished=True,
    area=Area.PROGRESS,
)
LEASE_STALE = Code(
    "lease_stale",
    "No controller manager, or no scheduler, renews the leader's lease.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
)
NOT_SCHEDULING = Code(
    "not_scheduling",
    "Pods wait, and no scheduler has tried to place them or any later pod.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.COMPONENT_DOWN],
)
