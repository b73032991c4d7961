"""Why a control plane whose hosts passed every stage has not taken over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._formats.quantities import parse_quantity
from ..._formats.scheduling import taints_of
from ..api import Cluster, Json, condition, condition_is, dig, entries, excerpt, labels_of, listed, name_of, shell
from ..common.signatures.bootstrap import START_AGAIN
from .bootkube import BOOTKUBE
from .bootstrap_host import BootstrapHost
from .codes import NOT_COMPLETE
from .control_plane_hosts import ControlPlaneHost
from .host_faults import api_int_doubt
from .journal import Line, documents, last_lines, last_state, latest, marked_lines
from .manifests import awaited_manifests
from .stages import Progress
from .stop import CONTROL_PLANE, Stop, host_checks

_NODES, _OPERATORS = "resources/nodes.json", "resources/clusteroperators.json"
# Each needs those before it. The others need workers, or the end of the bootstrap.
_NEEDED = ("cloud-controller-manager", "network", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
_UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
# The minimum is 16 GB, of which a host reports less.
_LEAST_MEMORY = 12 * 2**30
_MANY_SLOW_WRITES = 10
_AFTER_REBOOT = {
    "done": ("bootkube.service: Deactivated", "bootkube.service: Succeeded", "Finished Bootkube", "Started Bootkube"),
    "its API": ("Waiting for api",),
    "its Node to be Ready": ("Waiting for node to report ready", "Approving csrs"),
    "its own API server": ("Waiting for kube-apiserver",),
    "the cluster's operators": ("aiting for cvo",),
}


@dataclass(frozen=True)
class _Hindrance:
    message: str
    advice: str
    line: Line | None = None


def not_complete(cluster: Cluster, bootstrap: BootstrapHost, progress: Sequence[Progress]) -> Stop | None:
    if bootstrap.root and bootstrap.complete:
        # After the reboot, a script of the same unit's name brings the node up.
        seen = last_lines(cluster, BOOTKUBE, _AFTER_REBOOT)
        line = last_state(seen.pop("done", None), latest(seen, *seen)).line
        if not (waits := [sign for sign in seen if seen[sign] is line]):
            return None
        message = f"The single node rebooted from its disk, and still waits for {waits[0]}."
    elif bootstrap.has_log and not bootstrap.complete:
        line = bootstrap.bootkube.latest(*bootstrap.bootkube.last) or Line(BOOTKUBE)
        message = _what_is_awaited(bootstrap)
    else:
        return None
    hosts = [each.host for each in progress]
    found = next(_hindrances(cluster, bootstrap, hosts), _Hindrance("", "See which operator holds it up."))
    return Stop(
        NOT_COMPLETE,
        "bootstrap complete",
        f"{found.message} {message}".strip(),
        found.line or line,
        found.advice,
        shell("oc get nodes,clusteroperators") + host_checks(progress),
        subject=CONTROL_PLANE,
        hosts=hosts,
    )


def _what_is_awaited(bootstrap: BootstrapHost) -> str:
    message = "The control plane had not taken over when the bundle was gathered."
    if pods := [f"{pod} ({status})" for pod, status in bootstrap.bootkube.pods.items() if status != "Ready"]:
        message += f" The bootstrap host waits for {excerpt(listed(pods, 4))}."
    elif "handover" in bootstrap.bootkube.last:
        message += " The bootstrap host waits for etcd to run on every control-plane host."
    if failed := [step for step in bootstrap.service("bootkube").failures if step.startswith(("cb-", "wait-"))]:
        message += f" bootkube has already given up once, in its step {excerpt(failed[-1], 60)}."
    if manifests := awaited_manifests(bootstrap):
        message += f" It has not been able to create {excerpt(listed(manifests))}."
    return message


def _hindrances(cluster: Cluster, bootstrap: BootstrapHost, hosts: list[ControlPlaneHost]) -> Iterator[_Hindrance]:
    """The deeper cause first."""
    yield from _names(hosts)
    nodes = _items(cluster, _NODES)
    if not nodes and not any(host.has_logs for host in hosts) and bootstrap.ignition.passed:
        message = "The control-plane hosts fetched their ignition, but none is seen to have joined."
        advice = "Look at their consoles: they must pull their OS image, reboot, and reach api-int on port 6443."
        if doubt := api_int_doubt(bootstrap):
            message += " The bootstrap host could not resolve api-int when it tried."
        yield _Hindrance(message, advice, doubt)
    masters = [node for node in nodes if "node-role.kubernetes.io/master" in labels_of(node)]
    if 0 < len(masters) < len(hosts):
        message = f"Only {_names_of(masters)} joined, of {len(hosts)} control-plane hosts."
        yield _Hindrance(message, "Look at the consoles of the others. etcd needs every one of them.")
    yield from _nodes(masters)
    yield from _slow_disk(cluster)
    operators = {name_of(operator): operator for operator in _items(cluster, _OPERATORS)}
    for name in _NEEDED:
        for kind, status, state in (("Degraded", "True", "degraded"), ("Available", "False", "not available")):
            if condition_is(operators.get(name, {}), kind, status):
                line = Line(_OPERATORS, text=dig(condition(operators[name], kind), "message", ""))
                yield _Hindrance(f"The operator {name} is {state}.", f"Start with the operator {name}.", line)


def _names(hosts: list[ControlPlaneHost]) -> Iterator[_Hindrance]:
    counts = Counter(host.name for host in hosts if host.name)
    if wrong := [host.address for host in hosts if host.is_nameless or counts[host.name] > 1]:
        message = f"The host name of {listed(wrong)} is localhost, or is shared. Each Node needs its own."
        yield _Hindrance(message, f"Name each host by DHCP, a PTR record or its kernel arguments. {START_AGAIN}")


def _nodes(masters: list[Json]) -> Iterator[_Hindrance]:
    tainted = [node for node in masters if any(taint.key == _UNINITIALIZED for taint in taints_of(node))]
    if tainted:
        yield _Hindrance(
            f"The cloud controller manager has not initialised {_names_of(tainted)}, so no operator can run there.",
            "Read its log in openshift-cloud-controller-manager: its credentials, and the machines' names and tags.",
        )
    if small := [node for node in masters if 0 < _memory(node) < _LEAST_MEMORY]:
        message = f"There is far less memory on {_names_of(small)} than the 16 GB that a control-plane host needs."
        yield _Hindrance(message, "Give each 16 GB and 4 CPUs.")
    if down := [node for node in masters if not condition_is(node, "Ready")]:
        line = Line(_NODES, text=dig(condition(down[0], "Ready"), "message", ""))
        advice = "See that the host is up. If it lacks a network, read the log of the network operator."
        yield _Hindrance(f"Not Ready: {_names_of(down)}.", advice, line)


def _slow_disk(cluster: Cluster) -> Iterator[_Hindrance]:
    hosts = ("bootstrap", "control-plane/*")
    logs = (path for host in hosts for path in cluster.paths(f"{host}/containers/etcd-*.log"))
    for path in logs:
        slow = enumerate(marked_lines(cluster, path, {"slow": ("slow fdatasync", "wal: sync duration of")}), 1)
        if line := next((line for count, (_, line) in slow if count == _MANY_SLOW_WRITES), None):
            message = "etcd's disk has taken over a second for a write, again and again."
            yield _Hindrance(message, "Put the hosts on faster disks: etcd needs an fsync to take under 10 ms.", line)


def _memory(node: Json) -> float:
    return (parse_quantity(dig(node, "status.capacity.memory", "")) or 0) / 1000


def _names_of(nodes: list[Json]) -> str:
    return excerpt(listed(map(name_of, nodes)))


def _items(cluster: Cluster, path: str) -> list[Json]:
    """These only add to a finding, and an API that stopped answering leaves them empty or cut short."""
    found = [document for each in cluster.paths(path) for document in documents(cluster, each) or ()]
    return [item for document in found for item in entries(document, "items")]
