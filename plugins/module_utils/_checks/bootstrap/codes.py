"""The codes of bootstrap_progress."""

from __future__ import annotations

from collections.abc import Sequence

from ..api import FAIL, WARN, Code, Effect, Status

_OF_HOSTS = (Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED)


def _stopped(
    name: str, meaning: str, explained_by: tuple[Effect, ...] = (), *, fix: str, severity: Sequence[Status] = (FAIL,)
) -> Code:
    return Code(name, meaning, [Effect.BOOTSTRAP_STOPPED], explained_by, unfinished=True, severity=severity, fix=fix)


BOOTSTRAP_HOST_NOT_READY = _stopped(
    "bootstrap_host_not_ready",
    "A host does not boot, or the bootstrap host keeps failing at a pull or at another step, so nothing follows.",
    fix="Mend what the quoted line names. The bootstrap host tries again by itself, but a change of "
    "install-config.yaml takes a new installation.",
)
IGNITION_FAILED = _stopped(
    "ignition_failed",
    "A host's console shows that it could not fetch or apply its ignition file, so it never finishes booting.",
    fix="See that the file's address leads to the right file from the host's network.",
)
BROKEN_MANIFEST = _stopped(
    "broken_manifest",
    "A manifest cannot be read, or the API refuses it, and the bootstrap waits until every manifest is created.",
    fix="Correct the manifest or leave it out, and install again.",
)
INVALID_MACHINE_CONFIG = _stopped(
    "invalid_machine_config",
    "A MachineConfig keeps the machine config server from starting, so no host gets its ignition.",
    fix="Correct the MachineConfig or leave it out, and install again.",
)
API_INT_UNRESOLVED = _stopped(
    "api_int_unresolved",
    "The bootstrap host cannot resolve api-int, the name by which the hosts reach the cluster.",
    fix="Add that name, with the load balancer's address, to the DNS server that the hosts use.",
)
IGNITION_NOT_SERVED = _stopped(
    "ignition_not_served",
    "No control-plane host was given its ignition configuration, so none could boot.",
    fix="See that the hosts are on, that api-int resolves, and that its port 22623 leads to the bootstrap host.",
)
KUBELET_NOT_RUNNING = _stopped(
    "kubelet_not_running",
    "The kubelet never started on a control-plane host, or keeps exiting, so no pod can start there.",
    severity=[FAIL, WARN],
    fix="Mend what the journal of the kubelet, or of a unit that it waits for, complains of.",
)
NO_CONTAINERS = _stopped(
    "no_containers",
    "A control-plane host's kubelet runs, but no container started, most often because no image can be pulled.",
    _OF_HOSTS,
    severity=[FAIL, WARN],
    fix="Check the registry or mirror, the proxy and the pull secret.",
)
ETCD_NOT_FORMED = _stopped(
    "etcd_not_formed",
    "etcd never became healthy, so the API could not start.",
    _OF_HOSTS,
    fix="Correct the hosts' clocks and etcd's DNS records, or what etcd's log complains of.",
)
API_NOT_UP = _stopped(
    "api_not_up",
    "etcd formed, but the bootstrap host's API server did not answer, so no host could join.",
    fix="Mend what the log of that API server complains of.",
)
CERTIFICATES_NOT_SIGNED = _stopped(
    "certificates_not_signed",
    "A kubelet got no certificate from the API, so its host cannot join.",
    _OF_HOSTS,
    severity=[FAIL, WARN],
    fix="See that api-int answers on port 6443. If the ignition files are over 24 hours old, make them anew and "
    "install again.",
)
NOT_COMPLETE = _stopped(
    "not_complete",
    "No stage failed, but the control plane did not take over from the bootstrap host.",
    fix="Start with the node or the operator that the finding names.",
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
