"""What the bootstrap host's logs say of the stages that the whole cluster shares."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from ..api import Cluster
from .bootkube import API_ANSWERED, BOOTKUBE, Bootkube, read_bootkube
from .journal import Line, Verdict, last_line, last_lines, last_state
from .services import Service, read_services

# A single node that was installed in place keeps here what it gathered before its reboot.
NESTED = "log-bundle-bootstrap/"
_SERVER_SIGNS = {
    "served": ("Pool master requested by", 'Pool "master" requested by'),
    "refused": ("couldn't get config for req", "couldn't convert config for req"),
    "distrusted": ("remote error: tls: ",),
}


@dataclass(frozen=True)
class BootstrapHost:
    # The folder that holds bootstrap/.
    root: str
    has_log: bool
    complete: bool
    # A single node that is its own bootstrap host, and so fetches no ignition.
    in_place: bool
    # From 4.4, etcd starts here and spreads later. Before, it had to form on the control plane first.
    runs_etcd: bool
    bootkube: Bootkube
    services: dict[str, Service]
    damaged: list[str]
    ignition: Verdict
    etcd: Verdict
    api: Verdict
    # The names of the Nodes that have joined.
    nodes: set[str]

    def service(self, name: str) -> Service:
        return self.services.get(name, Service())

    @property
    def is_under_way(self) -> bool:
        """Whether anything that bootkube renders has run."""
        return self.complete or self.ignition.passed is not None or self.etcd.passed is not None


def read_bootstrap_host(cluster: Cluster) -> BootstrapHost:
    root = NESTED if cluster.paths(f"{NESTED}bootstrap/") else ""
    journal, (services, damaged) = read_bootkube(cluster, root), read_services(cluster, root)
    record = services.get("bootkube", Service())
    # The nested bundle is gathered in bootkube's last step, so it never shows the end.
    left_for_disk = root and ("in_place_done" in journal.last or "master-ignition" in record.steps)
    own_etcd = [path for path in cluster.paths(f"{root}bootstrap/containers/etcd*") if "signer" not in path]
    in_place = root or "install-to-disk" in services or cluster.paths("rendered-assets/openshift/bootstrap-in-place/")
    api = _api(cluster, journal)
    return BootstrapHost(
        root,
        has_log=bool(cluster.paths(root + BOOTKUBE)),
        complete=bool("complete" in journal.last or record.succeeded or left_for_disk),
        in_place=bool(in_place),
        runs_etcd=bool("own_etcd" in journal.last or "localhost" in journal.members or own_etcd or services),
        bootkube=journal,
        services=services,
        damaged=damaged,
        ignition=_ignition(cluster, root),
        etcd=_etcd(journal, api),
        api=api,
        nodes={name for path in cluster.paths("resources/nodes.list") for name in islice(cluster.lines(path), 999)},
    )


def _ignition(cluster: Cluster, root: str) -> Verdict:
    """Requests come from the load balancer's address, so they speak for the pool and not for a host."""
    logs = cluster.paths(f"{root}bootstrap/containers/machine-config-server-*.log")
    # A restart leaves several logs, in no order.
    seen = [last_lines(cluster, log, _SERVER_SIGNS) for log in logs]
    states = [last_state(lines.get("served"), lines.get("refused")) for lines in seen]
    states += [last_state(None, lines.get("distrusted")) for lines in seen]
    for wanted in (True, False):
        for state in states:
            if state.passed is wanted:
                return state
    return Verdict(False, last_line(cluster, logs[0]) or Line(logs[0])) if logs else Verdict()


def _etcd(journal: Bootkube, api: Verdict) -> Verdict:
    unhealthy = [member.line for member in journal.members.values() if member.line and not member.passed]
    worst = max(unhealthy, key=lambda line: line.number, default=None)
    up = journal.latest(*API_ANSWERED, "etcd_up", "api_awaited", *(() if worst else ("member",)))
    down = max(filter(None, (worst, journal.last.get("etcd_down"))), key=lambda line: line.number, default=None)
    state = last_state(up, down)
    if state.passed is False:
        return Verdict(False, worst or state.line)
    if state.passed is None and api.passed:
        return api
    # Every restart of bootkube waits again, so waiting tells only where nothing else does.
    return state if state.passed else last_state(None, journal.last.get("etcd_awaited"))


def _api(cluster: Cluster, journal: Bootkube) -> Verdict:
    state = last_state(journal.latest(*API_ANSWERED), journal.last.get("api_down"))
    if not state.passed:
        # Old releases leave these files empty when the API does not answer, and new ones leave them out.
        for path in cluster.paths("resources/*.json"):
            if next(cluster.lines(path), "").startswith("{"):
                return Verdict(True, Line(path))
    if state.passed is None and "api_awaited" in journal.last:
        return Verdict(False, journal.latest("api_awaited", "fatal", "error"))
    return state
