"""The platform's pods that a failing pod relies on. They can stay Ready while they do no work."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...api import Container, Pod, Ref
from ..logs.quote import Quote
from ..logs.reading import LogReader
from ..pods.components import is_cluster_dns, is_network_plugin, is_service_proxy
from ..pods.workloads import pods_by

_PROXIES = 3


@dataclass(frozen=True)
class Idle:
    """A Ready pod, and the line which shows that it cannot do its job."""

    pod: Pod
    quote: Quote


def _main(pod: Pod) -> Container:
    return next((container for container in pod.containers if not container.init), pod.containers[0])


class Beneath:
    """It reads one log for each of kube-proxy and the network plugin on a node, and one for the cluster's DNS."""

    def __init__(self, pods: Sequence[Pod], logs: LogReader) -> None:
        self._ready = [pod for pod in pods if pod.ready and pod.containers and not pod.deleted]
        self._logs = logs
        self._said: dict[Ref, Quote] = {}

    # A healthy cluster needs neither of these.
    @cached_property
    def _agents(self) -> Mapping[str, Sequence[Pod]]:
        return pods_by(lambda pod: pod.node, (p for p in self._ready if is_service_proxy(p) or is_network_plugin(p)))

    @cached_property
    def _dns(self) -> list[Pod]:
        return [pod for pod in self._ready if is_cluster_dns(pod)][:1]

    def idle_proxies(self) -> list[Idle]:
        """kube-proxy has no readiness probe, and its old rules hide for a while that it does nothing.

        What keeps it from starting strikes every new pod, so the youngest are asked.
        """
        youngest = heapq.nlargest(_PROXIES, filter(is_service_proxy, self._ready), key=lambda pod: pod.created)
        asked = [(pod, _main(pod)) for pod in youngest]
        self._logs.prefetch(asked)
        return [Idle(pod, quote) for pod, main in asked if (quote := self._logs.never_answered(pod, main))]

    def idle_under(self, pod: Pod) -> Iterator[Idle]:
        if not pod.node or is_service_proxy(pod):
            return
        uses_dns = pod.runs or any(container.restarts for container in pod.containers)
        dns = self._dns if uses_dns and not (pod.host_network or is_cluster_dns(pod) or is_network_plugin(pod)) else []
        for other in (*self._agents.get(pod.node, ()), *dns):
            if other.ref not in self._said:
                self._said[other.ref] = self._logs.refusal(other, _main(other))
            if self._said[other.ref]:
                yield Idle(other, self._said[other.ref])
