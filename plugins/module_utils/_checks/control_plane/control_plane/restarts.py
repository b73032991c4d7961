"""What a restart of etcd or the API server does to the rest of the control plane, and what an upgrade does."""

from __future__ import annotations

from collections.abc import Iterable

from ...api import Cluster, Pod, dig
from ...common.logs.quote import Quote
from ...common.pods.components import API_SERVER, ETCD
from ...common.pods.faults import CRASH_LOOP, Fault
from .leaders import Leader

# For etcd and then the API server to answer again, and for a leader to be elected.
SETTLING_SECONDS = 120


def has_just_started(cluster: Cluster, pods: Iterable[Pod]) -> bool:
    """Whether one of them was made, or had a container started, a moment ago."""
    for pod in pods:
        starts = (dig(container.state, "running.startedAt") for container in pod.containers)
        ages = (cluster.age(moment) for moment in (pod.created, *starts))
        if any(age is not None and age < SETTLING_SECONDS for age in ages):
            return True
    return False


def lost_its_server(quote: Quote) -> bool:
    return not {API_SERVER, ETCD}.isdisjoint(quote.follows)


def has_recovered(fault: Fault, quote: Quote, leader: Leader | None) -> bool:
    """A leader exits by design when it cannot renew its lease. `leader` is the record of one that is renewed now."""
    if fault.code != CRASH_LOOP or not fault.pod.ready or leader is None:
        return False
    return lost_its_server(quote) or (not quote and fault.pod.node.startswith(leader.holder))
