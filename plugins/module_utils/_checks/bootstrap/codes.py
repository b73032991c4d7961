"""The codes of bootstrap_progress."""

from __future__ import annotations

from ..api import Code, Effect

BOOTSTRAP_HOST_NOT_READY = Code(
    "bootstrap_host_not_ready",
    "A host does not boot, or the bootstrap host keeps failing to pull an image or at a step.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
IGNITION_FAILED = Code(
    "ignition_failed",
    "A host's console shows that it could not fetch or apply its ignition.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
BROKEN_MANIFEST = Code(
    "broken_manifest",
    "A manifest cannot be read, or the API refuses it.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
INVALID_MACHINE_CONFIG = Code(
    "invalid_machine_config",
    "A MachineConfig keeps the machine config server from starting.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
API_INT_UNRESOLVED = Code(
    "api_int_unresolved",
    "The bootstrap host cannot resolve api-int.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
IGNITION_NOT_SERVED = Code(
    "ignition_not_served",
    "No control-plane host was given its ignition configuration.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
KUBELET_NOT_RUNNING = Code(
    "kubelet_not_running",
    "The kubelet never started on a control-plane host, or keeps exiting.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
NO_CONTAINERS = Code(
    "no_containers",
    "A control-plane host's kubelet runs, but no container started.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    explained_by=[Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED],
    unfinished=True,
)
ETCD_NOT_FORMED = Code(
    "etcd_not_formed",
    "etcd never became healthy.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    explained_by=[Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED],
    unfinished=True,
)
API_NOT_UP = Code(
    "api_not_up",
    "etcd formed, but the bootstrap API server did not answer.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
CERTIFICATES_NOT_SIGNED = Code(
    "certificates_not_signed",
    "A kubelet got no certificate from the API.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    explained_by=[Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED],
    unfinished=True,
)
NOT_COMPLETE = Code(
    "not_complete",
    "No stage failed, but the control plane did not take over from the bootstrap host.",
    effects=[Effect.BOOTSTRAP_STOPPED],
    unfinished=True,
)
CODES = (
    BOOTSTRAP_HOST_NOT_READY,
    IGNITION_FAILED,
    BROKEN_MANIFEST,
    INVALID_MACHINE_CONFIG,
    API_INT_UNRESOLVED,
    IGNITION_NOT_SERVED,
    KUBELET_NOT_RUNNING,
    NO_CONTAINERS,
    ETCD_NOT_FORMED,
    API_NOT_UP,
    CERTIFICATES_NOT_SIGNED,
    NOT_COMPLETE,
)
