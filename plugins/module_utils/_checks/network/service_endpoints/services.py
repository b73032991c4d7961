"""Services, and the pods that their selectors take."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ...._formats.selectors import selector_text
from ...api import SERVICES, Json, Pod, Ref, dig, entries, labels_of, ref_of, text_map
from ...common.pods.backends import port_name

# Charts often declare these ports in the Service whether or not the pods have them.
_OPTIONAL_PORT = re.compile(r"metric|prom|monitor|telemetry|stats|health|pprof|debug")
_CLUSTER_DNS = (Ref("Service", "kube-system", "kube-dns"), Ref("Service", "openshift-dns", "dns-default"))


@dataclass(frozen=True)
class Port:
    name: str
    number: int
    protocol: str
    target: str

    def __str__(self) -> str:
        return f"{self.number}/{self.protocol}"


@dataclass(frozen=True)
class Service:
    ref: Ref
    # Empty where the endpoints are kept by hand, or there are none by design.
    labels: dict[str, str]
    ports: tuple[Port, ...]
    is_cluster_dns: bool
    address: str

    @property
    def selector(self) -> str:
        return selector_text({"matchLabels": self.labels})

    @property
    def ports_at_risk(self) -> list[Port]:
        """The ports that matter and name their target. One with a number as its target leads to every Ready pod."""
        named = [port for port in self.ports if port.target and not port.target.isdigit()]
        needed = [port for port in named if not _OPTIONAL_PORT.search(f"{port.name} {port.target}")]
        return [] if self.ref.name.endswith("metrics") else needed


def _parse_service(item: Json) -> Service:
    ref = ref_of("Service", item)
    labels = {} if dig(item, "spec.type") == "ExternalName" else text_map(dig(item, "spec.selector", {}))
    ports = tuple(
        Port(port_name(port), dig(port, "port", 0), dig(port, "protocol", "TCP"), str(port.get("targetPort") or ""))
        for port in entries(item, "spec.ports")
    )
    # RKE2 gives it another name. A second Service for the same pods, as for a node's cache, has another label or name.
    is_marked = labels_of(item).get("k8s-app") == "kube-dns" and ref.name.endswith("coredns")
    is_cluster_dns = ref in _CLUSTER_DNS or (is_marked and ref.namespace == "kube-system")
    return Service(ref, labels, ports, is_cluster_dns, dig(item, "spec.clusterIP", ""))


SERVICE_VIEWS = SERVICES.view(_parse_service)


class PodIndex:
    """Finds a Service's pods without trying each pod of its namespace."""

    def __init__(self, pods: Iterable[Pod]) -> None:
        self._pods = [pod for pod in pods if not pod.finished]
        self._by_label: dict[tuple[str, str, str], set[int]] = defaultdict(set)
        self._by_workload: dict[tuple[str, str], list[Pod]] = defaultdict(list)
        for position, pod in enumerate(self._pods):
            self._by_workload[pod.namespace, pod.workload.name].append(pod)
            for key, value in pod.labels.items():
                self._by_label[pod.namespace, key, value].add(position)

    def selected_by(self, service: Service) -> list[Pod]:
        namespace = service.ref.namespace
        having = (self._by_label.get((namespace, key, value), set()) for key, value in service.labels.items())
        return [self._pods[position] for position in sorted(set.intersection(*sorted(having, key=len)))]

    def of_workloads(self, namespace: str, names: Iterable[str]) -> list[Pod]:
        return [pod for name in names for pod in self._by_workload.get((namespace, name), ())]
