"""The codes of control_plane."""

from __future__ import annotations

from ...api import FAIL, WARN, Area, Code, Effect

API_NOT_READY = Code(
    "api_not_ready",
    "The API server answers, but fails its own readiness checks.",
    explained_by=[Effect.COMPONENT_DOWN],
    severity=[FAIL],
    fix="Mend what the failing checks name. Most often that is etcd.",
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
    severity=[FAIL, WARN],
    fix="Mend what the quoted line names. The kubelet then starts the pod again.",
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
    severity=[FAIL],
    fix="Mend what the quoted line names, or bring back the pod's node.",
)
POD_MISSING = Code(
    "pod_missing",
    "A control-plane node lacks a static pod that the others have.",
    explained_by=[Effect.CANNOT_START, Effect.WRONG_ENVIRONMENT, Effect.NODE_DOWN],
    severity=[FAIL, WARN],
    fix="Put the manifest back on that node, and see that its kubelet runs.",
)
POD_OUTDATED = Code(
    "pod_outdated",
    "A static pod of the control plane is older than its peers or the target. It only warns where no upgrade was "
    "asked for.",
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Run the upgrade again on that node. If kubeadm upgrade apply was cut short, repeat that, and not kubeadm "
    "upgrade node.",
)
LEASE_STALE = Code(
    "lease_stale",
    "No controller manager, or no scheduler, renews the leader's lease, so none of them is at work.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    severity=[FAIL, WARN],
    fix="Get one of them running, and able to reach the API server.",
)
NOT_SCHEDULING = Code(
    "not_scheduling",
    "Pods wait, and no scheduler has tried to place them or any later pod.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.COMPONENT_DOWN],
    severity=[FAIL],
    fix="Get the scheduler running. In a managed cluster, ask the provider.",
)
