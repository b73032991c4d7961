"""One pass over the journal of bootkube, the service that renders the manifests and runs the first control plane."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..api import Cluster
from .journal import FAULTS, NOISE, Line, Verdict, latest, marked_lines

BOOTKUBE = "bootstrap/journals/bootkube.log"
_MOST_KEPT = 500
_SIGNS = {
    "complete": ("bootkube.service complete",),
    "in_place_done": ("Creating master ignition", "Gathering installer bootstrap logs"),
    "exit": ("ain process exited",),
    **NOISE,
    "member": (" is healthy", " is unhealthy"),
    "etcd_down": ("etcdctl failed", "unhealthy cluster"),
    "etcd_awaited": ("Waiting for etcd cluster",),
    "etcd_up": ("etcd cluster up",),
    "api_int_lost": ("lookup api-int",),
    "api_int_unresolved": ("Unable to resolve API_INT_URL",),
    "api_int_resolved": ("Successfully resolved API_INT_URL",),
    "api_awaited": ("Starting cluster-bootstrap", "Starting temporary bootstrap control plane"),
    "api_down": ("waiting for the Kubernetes API", "waiting for Kubernetes API", "6443: connect: connection refused"),
    "pod": ("Pod Status:",),
    "created": (': Created "', ': Skipped "'),
    "refused": ('Failed to create "', '": failed to create', '": unable to get REST', '": unable to convert asset',
                '": unable to decode asset'),
    "pods_up": ("control plane components successfully started", "Waiting for remaining assets"),
    "handover": ("Waiting for CEO", "/version patched"),
    "api_up": ("API is up",),
    "own_etcd": ("Rendering CEO",),
    **FAULTS,
}  # fmt: skip
API_ANSWERED = ("complete", "api_up", "pod", "created", "pods_up", "handover")
# Past these, an exit of bootkube is only the end of a wait.
_RENDERED = (*API_ANSWERED, "member", "etcd_down", "etcd_awaited", "api_awaited")
_ENDPOINT = re.compile(r"(?<!\S)(?:https?://)?(\S+?):2379 is (un)?healthy")
_POD = re.compile(r"Pod Status:\s*(\S+)\s+(\S+)")
_MANIFEST = re.compile(r'"([^"]{1,255})"')


@dataclass
class Bootkube:
    # The last line of each sign.
    last: dict[str, Line] = field(default_factory=dict)
    # The last word on each etcd endpoint, by host name.
    members: dict[str, Verdict] = field(default_factory=dict)
    # The last status of each control-plane pod that it waits for.
    pods: dict[str, str] = field(default_factory=dict)
    # The manifests that are still not created, each with its last error.
    uncreated: dict[str, Line] = field(default_factory=dict)
    # Why its last run ended before it had rendered everything.
    crash: Line | None = None

    def latest(self, *signs: str) -> Line | None:
        return latest(self.last, *signs)


def read_bootkube(cluster: Cluster, root: str) -> Bootkube:
    journal = Bootkube()
    this_run: dict[str, Line] = {}
    for sign, line in marked_lines(cluster, root + BOOTKUBE, _SIGNS):
        if sign == "noise":
            continue
        journal.last[sign] = this_run[sign] = line
        if sign in _RENDERED:
            journal.crash = None
        if sign == "exit":
            if not latest(this_run, *_RENDERED):
                reason = this_run.get("fatal") or this_run.get("error")
                journal.crash = reason or this_run.get("api_int_unresolved") or line
            this_run = {}
        else:
            _keep(journal, sign, line)
    return journal


def _keep(journal: Bootkube, sign: str, line: Line) -> None:
    if len(journal.members) + len(journal.pods) > _MOST_KEPT:
        return
    if sign == "member" and (endpoint := _ENDPOINT.search(line.text)):
        journal.members[endpoint[1]] = Verdict(not endpoint[2], line)
    elif sign == "pod" and (pod := _POD.search(line.text)):
        journal.pods[pod[1]] = pod[2]
    elif sign in ("created", "refused") and (manifest := _MANIFEST.search(line.text)):
        journal.uncreated.pop(manifest[1], None)
        if sign == "refused" and len(journal.uncreated) < _MOST_KEPT:
            journal.uncreated[manifest[1]] = line
