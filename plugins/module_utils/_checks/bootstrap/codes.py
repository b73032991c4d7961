"""The codes of bootstrap_progress."""

from __future__ import annotations

from ..api import Code, Effect

_OF_HOSTS = (Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED)


def _stopped(name: str, meaning: str, explained_by: tuple[Effect, ...] = ()) -> Code:
    return Code(name, meaning, effects=[Effect.BOOTSTRAP_STOPPED], explained_by=explained_by, unfinished=True)


BOOTSTRAP_HOST_NOT_READY = _stopped(
    "bootstrap_host_not_ready",
    "A host does not boot, or the bootstrap host keeps failing to pull an image or at a step.",
)
IGNITION_FAILED = _stopped("ignition_failed", "A host's console shows that it could not fetch or apply its ignition.")
BROKEN_MANIFEST = _stopped("broken_manifest", "A manifest cannot be read, or the API refuses it.")
INVALID_MACHINE_CONFIG = _stopped(
    "invalid_machine_config", "A MachineConfig keeps the machine config server from starting."
)
API_INT_UNRESOLVED = _stopped("api_int_unresolved", "The bootstrap host cannot resolve api-int.")
IGNITION_NOT_SERVED = _stopped("ignition_not_served", "No control-plane host was given its ignition configuration.")
KUBELET_NOT_RUNNING = _stopped(
    "kubelet_not_running", "The kubelet never started on a control-plane host, or keeps exiting."
)
NO_CONTAINERS = _stopped("no_containers", "A control-plane host's kubelet runs, but no container started.", _OF_HOSTS)
ETCD_NOT_FORMED = _stopped("etcd_not_formed", "etcd never became healthy.", _OF_HOSTS)
API_NOT_UP = _stopped("api_not_up", "etcd formed, but the bootstrap API server did not answer.")
CERTIFICATES_NOT_SIGNED = _stopped("certificates_not_signed", "A kubelet got no certificate from the API.", _OF_HOSTS)
NOT_COMPLETE = _stopped(
    "not_complete", "No stage failed, but the control plane did not take over from the bootstrap host."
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
