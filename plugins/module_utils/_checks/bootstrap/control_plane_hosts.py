"""What each control-plane host's own logs say."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

from ..api import Cluster
from .journal import Line, Verdict, last_error, last_line, last_lines, last_state, latest, literal, marked_lines

_KUBELET_SIGNS = {
    "crashed": (
        *("kubelet.service: Main process exited", "kubelet.service: Failed with result"),
        *("Failed to start Kubernetes Kubelet", "Dependency failed for Kubernetes Kubelet"),
    ),
    "fatal": ("failed to run Kubelet", "]: F0", "]: F1", '"command failed"'),
    "started": ("Started Kubernetes Kubelet",),
    "signed": ("Successfully registered node", "was previously registered", "Certificate expiration is"),
    "no_sandbox": ("ErrImagePull", "Failed to pull image", "CreatePodSandbox"),
    "unsigned": ("requesting a signed certificate", "was not signed", "lookup api-int", "certificate has expired"),
    # What follows from having no certificate.
    "anonymous": ("system:anonymous", "Unable to register node"),
    "running": ("Started kubelet", "SyncLoop", "kubelet_node_status.go", '" not found'),
}
# So many exits with no sign of work between them are a crash loop, even if the log ends on a start.
_CRASH_LOOP = 4
_JOURNAL_HOST = re.compile(r"\w{3} +\d+ [\d:.]+ ([\w.-]+) ")
_FAILED_UNIT = re.compile(r"(?<![\w@.-])([\w@.-]+\.service) +loaded +failed")


@dataclass(frozen=True)
class ControlPlaneHost:
    address: str
    name: str = ""
    # False if the installer could not log in to it.
    has_logs: bool = False
    kubelet: Verdict = field(default_factory=Verdict)
    containers: Verdict = field(default_factory=Verdict)
    certificates: Verdict = field(default_factory=Verdict)
    failed_units: tuple[str, ...] = ()
    # Whether neither DHCP nor DNS gave it a name.
    is_nameless: bool = False

    @property
    def label(self) -> str:
        return (
            f"{self.address} ({self.name.partition('.')[0]})" if self.name not in ("", self.address) else self.address
        )


def read_control_plane_hosts(cluster: Cluster, nodes: set[str]) -> list[ControlPlaneHost]:
    return [_read_host(cluster, folder, nodes) for folder in cluster.paths("control-plane/*/")]


def etcd_clue(cluster: Cluster, host: ControlPlaneHost) -> Line | None:
    """The last words of the host's etcd pod: of the member if it started, else of what prepares it."""
    for container in ("etcd-member", "etcd", "certs", "discovery"):
        for path in cluster.paths(f"control-plane/{literal(host.address)}/containers/{container}-[0-9a-f]*.log"):
            if line := last_line(cluster, path):
                return line
    return None


def kubelet_clue(cluster: Cluster, host: ControlPlaneHost) -> Line | None:
    """The error of a unit that the kubelet waits for. The first boot retries for ever, so it never counts as failed."""
    folder = f"control-plane/{literal(host.address)}/"
    failed = [f"{folder}unit-status/{literal(unit)}.log" for unit in host.failed_units if unit != "kubelet.service"]
    return last_error(cluster, *failed, f"{folder}journals/machine-config-daemon-*.log", f"{folder}journals/pivot.log")


def _read_host(cluster: Cluster, folder: str, nodes: set[str]) -> ControlPlaneHost:
    address, pattern = folder.split("/")[1], literal(folder)
    if not cluster.paths(pattern + "*/*"):
        return ControlPlaneHost(address)
    journal, name = folder + "journals/kubelet.log", _host_name(cluster, pattern)
    last: dict[str, Line] = {}
    exits = 0
    for sign, line in marked_lines(cluster, journal, _KUBELET_SIGNS):
        last[sign] = line
        if sign not in ("crashed", "fatal", "started"):
            last["running"], exits = line, 0
        exits += sign == "crashed"
    containers = cluster.paths(pattern + "containers/*")
    registered = nodes.intersection((address, name)) - {""}
    return ControlPlaneHost(
        address,
        name,
        has_logs=True,
        kubelet=_kubelet(cluster, folder, last, exits),
        containers=Verdict(
            bool(containers), (not containers and last.get("no_sandbox")) or Line(folder + "containers/")
        ),
        certificates=Verdict(True, Line("resources/nodes.list")) if registered else _certificates(last),
        failed_units=_failed_units(cluster, pattern),
        is_nameless=any(text.startswith("localhost") for text in _hostname_file(cluster, pattern)),
    )


def _certificates(last: dict[str, Line]) -> Verdict:
    state = last_state(last.get("signed"), last.get("unsigned"))
    return state if state.passed is False else last_state(last.get("signed"), last.get("anonymous"))


def _kubelet(cluster: Cluster, folder: str, last: dict[str, Line], exits: int) -> Verdict:
    journal = folder + "journals/kubelet.log"
    alive, dead = latest(last, "running", "started"), latest(last, "crashed", "fatal")
    state = last_state(alive, dead)
    if state.passed is False or exits >= _CRASH_LOOP:
        fatal, worked = last.get("fatal"), last.get("running")
        return Verdict(False, fatal if last_state(worked, fatal).passed is False else dead)
    if failed := last_lines(cluster, folder + "failed-units.txt", {"failed": (" kubelet.service ",)}):
        return Verdict(False, failed["failed"])
    if state.passed or not cluster.paths(literal(journal)):
        return state
    # journalctl writes "-- No entries --" for a unit that never started.
    line = last_line(cluster, journal)
    return Verdict(line is not None, line or Line(journal))


def _hostname_file(cluster: Cluster, pattern: str) -> list[str]:
    return [next(cluster.lines(path), "").strip() for path in cluster.paths(pattern + "network/hostname.txt")]


def _host_name(cluster: Cluster, pattern: str) -> str:
    names = _hostname_file(cluster, pattern)
    for path in cluster.paths(pattern + "journals/*.log"):
        names += [host[1] for line in itertools.islice(cluster.lines(path), 200) if (host := _JOURNAL_HOST.match(line))]
    return next((name for name in names if re.fullmatch(r"(?!localhost)[\w.-]{1,253}", name)), "")


def _failed_units(cluster: Cluster, pattern: str) -> tuple[str, ...]:
    lines = (line for path in cluster.paths(pattern + "failed-units.txt") for line in cluster.lines(path))
    return tuple(unit[1] for line in itertools.islice(lines, 50) if (unit := _FAILED_UNIT.search(line)))
