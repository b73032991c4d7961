"""Tell what a restart of etcd or the API server does to the control plane from a fault of its own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...api import WARN, Cluster, Finding, Part, Pod, Run, dig
from ...common.explanation.explainer import Explainer
from ...common.logs.quote import Quote
from ...common.pods.components import API_SERVER, ETCD, component_of
from ...common.pods.crashes import CHRONIC_RESTARTS
from ...common.pods.faults import CRASH_LOOP, NOT_READY, Fault, pod_fault
from .leaders import WITHOUT, Leader

# For etcd and then the API server to answer again, and for a leader to be elected.
SETTLING_SECONDS = 120


@dataclass(frozen=True)
class Restarts:
    """What `diagnose` meets in the middle of a healthy upgrade. For a gate they explain nothing: it waits instead."""

    cluster: Cluster
    run: Run
    static: Mapping[Part, Sequence[Pod]]

    def explain_exit(self, fault: Fault, quote: Quote) -> bool:
        is_fresh = fault.code == CRASH_LOOP and self._any_recent([fault.pod.ready_changed])
        return is_fresh and component_of(fault.pod) in WITHOUT and _lost_its_server(quote) and self._of_servers()

    def explain_lapse(self, leader: Leader, all_lapsed: bool) -> bool:
        """Where no leader could renew its lease, it was the API server that took no writes."""
        if not self.run.diagnosing or leader.age >= SETTLING_SECONDS:
            return False
        replaced = self._any_recent(pod.created for pod in self.static.get(leader.component, ()))
        return all_lapsed or replaced or self._of_servers()

    def explain_absence(self, node: str) -> bool:
        """An upgrade replaces a node's static pods one after another."""
        return self._any_recent(pod.created for pods in self.static.values() for pod in pods if pod.node == node)

    def _of_servers(self) -> bool:
        return self._any_recent(_server_starts(self.static))

    def _any_recent(self, times: Iterable[str]) -> bool:
        ages = map(self.cluster.age, times)
        return self.run.diagnosing and any(age is not None and age < SETTLING_SECONDS for age in ages)


def in_passing(finding: Finding) -> Finding:
    message = f"Part of the control plane has just been restarted, so this may pass. {finding.message}"
    return replace(finding, status=WARN, message=message)


def has_recovered(fault: Fault, quote: Quote, leases: Sequence[Leader], static: Mapping[Part, Sequence[Pod]]) -> bool:
    """A leader exits by design when it cannot renew its lease. Only doing so again and again is a fault."""
    component, container = component_of(fault.pod), fault.container
    if fault.code != CRASH_LOOP or not fault.pod.ready or component not in WITHOUT or container is None:
        return False
    leader = next((one for one in leases if one.component == component), None)
    if leader and leader.age > leader.term:
        return False
    if not quote:
        return leader is not None and fault.pod.node.startswith(leader.holder)
    lived_from = dig(container.death, "startedAt", "")
    is_seldom = container.restarts < CHRONIC_RESTARTS or any(start > lived_from for start in _server_starts(static))
    # Whatever kept it from renewing, such as a full etcd, is over now that the lease is held again.
    is_over = leader is not None and "leaderelection" in quote.line
    return (_lost_its_server(quote) or is_over) and is_seldom


def _server_starts(static: Mapping[Part, Sequence[Pod]]) -> list[str]:
    pods = (*static.get(ETCD, ()), *static.get(API_SERVER, ()))
    starts = (dig(container.state, "running.startedAt", "") for pod in pods for container in pod.containers)
    return [*starts, *(pod.created for pod in pods)]


def misses_its_server(
    cluster: Cluster, explainer: Explainer, pod: Pod, static: Mapping[Part, Sequence[Pod]]
) -> Fault | None:
    """A pod that looks for the API servers at another port, while all are Ready, is more than slow."""
    fault, servers = pod_fault(cluster, pod, 0), static.get(API_SERVER, ())
    if fault is None or fault.code != NOT_READY or fault.container is None or not servers:
        return None
    started = dig(fault.container.state, "running.startedAt", "")
    if not all(server.ready and server.ready_changed < started for server in servers):
        return None
    signature = explainer.explain(fault).quote.signature
    return fault if signature and signature.name == "api_address" else None


def _lost_its_server(quote: Quote) -> bool:
    return not {API_SERVER, ETCD}.isdisjoint(quote.follows)
