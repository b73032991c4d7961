"""What is behind a Service: its ready endpoints, and its pods."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from ...._formats.selectors import LabelIndex
from ...api import DAEMON_SETS, DEPLOYMENTS, ENDPOINT_SLICES, ENDPOINTS, PODS, SERVICES, STATEFUL_SETS, Cluster, Json
from ...api import Pod, Ref, dig, entries, labels_of, name_of, namespace_of

# From this release on, reading Endpoints counts as a call to a deprecated API.
_ENDPOINTS_DEPRECATED = (1, 33)
_ref, _service_name, _workload_name = attrgetter("ref"), attrgetter("service.name"), attrgetter("workload.name")


class Backend(enum.Enum):
    READY = enum.auto()
    NOT_READY = enum.auto()
    MISSING = enum.auto()
    NO_PORT = enum.auto()
    EXTERNAL = enum.auto()
    NOT_CARRIED = enum.auto()


@dataclass(frozen=True)
class Served:
    """What one EndpointSlice or Endpoints object has ready."""

    service: Ref
    ready: bool
    # By the name of the Service's port, the number that the ready pods listen on. None where it does not say.
    ports: dict[str, int] | None

    def serves(self, port_name: str | None) -> bool:
        return self.ready and (port_name is None or self.ports is None or port_name in self.ports)


def port_name(port: Json) -> str:
    """Rancher's support bundles write an empty string as "null"."""
    name = dig(port, "name", "")
    return "" if name == "null" else name


def _served(item: Json, name: str, ready: list[Json]) -> Served:
    ports = {port_name(port): dig(port, "port", 0) for holder in ready for port in entries(holder, "ports")}
    says = any("ports" in holder for holder in ready)
    return Served(Ref("Service", namespace_of(item), name), bool(ready), ports if says else None)


def _parse_slice(item: Json) -> Served:
    # An endpoint that does not say is ready.
    ready = any(dig(endpoint, "conditions.ready") is not False for endpoint in entries(item, "endpoints"))
    return _served(item, labels_of(item).get("kubernetes.io/service-name", ""), [item] if ready else [])


def _parse_endpoints(item: Json) -> Served:
    return _served(item, name_of(item), [subset for subset in entries(item, "subsets") if entries(subset, "addresses")])


SERVED_KINDS = READY_SLICES, READY_ENDPOINTS = ENDPOINT_SLICES.view(_parse_slice), ENDPOINTS.view(_parse_endpoints)
BACKEND_KINDS = (SERVICES, *SERVED_KINDS)


def may_read_endpoints(cluster: Cluster) -> bool:
    return not cluster.live or cluster.kubernetes_version.series < _ENDPOINTS_DEPRECATED


def backend_of(cluster: Cluster, namespace: str, name: str, port: int) -> Backend:
    services = cluster.optional(SERVICES.where(namespace=namespace))
    service_type = next((dig(item, "spec.type", "") for item in cluster.having(services, name_of, name)), None)
    if service_type == "ExternalName":
        return Backend.EXTERNAL
    if service_type is None and services is not None and cluster.covers(SERVICES, namespace):
        return Backend.MISSING
    port_names = ports_of(cluster, namespace, name)
    if port_names and port not in port_names:
        return Backend.NO_PORT
    verdict = Backend.NOT_CARRIED
    for kind in SERVED_KINDS if may_read_endpoints(cluster) else (READY_SLICES,):
        found = cluster.optional(kind.where(namespace=namespace))
        if states := [one.serves(port_names.get(port)) for one in cluster.having(found, _service_name, name)]:
            return Backend.READY if any(states) else Backend.NOT_READY
        if found is not None and cluster.covers(kind, namespace):
            verdict = Backend.NOT_READY
    return verdict


def ports_of(cluster: Cluster, namespace: str, name: str) -> dict[int, str]:
    """The names of the Service's ports, by number. Of two with one number, the API server takes the first."""
    ports = [port for service in _services(cluster, namespace, name) for port in entries(service, "spec.ports")]
    return {dig(port, "port", 0): port_name(port) for port in reversed(ports)}


def selector_of(cluster: Cluster, namespace: str, name: str) -> Json:
    """The Service's label selector. Empty where it has none, or is not to be seen."""
    for service in _services(cluster, namespace, name):
        if labels := dig(service, "spec.selector", {}):
            return {"matchLabels": labels}
    return {}


def behind(cluster: Cluster, namespace: str, name: str) -> set[Ref]:
    """The Service's pods or, where it has none, the workloads that may be meant: those of its name."""
    selector = selector_of(cluster, namespace, name)
    nearby = cluster.optional(PODS.where(namespace=namespace)) or []
    if selector:
        pods = [nearby[position] for position in cluster.index(nearby, _by_labels).positions(selector)]
    else:
        pods = cluster.having(nearby, _workload_name, name)
    found = {pod.ref for pod in pods if not pod.finished}
    return found or {Ref(kind.kind, namespace, name) for kind in (DEPLOYMENTS, DAEMON_SETS, STATEFUL_SETS)}


def pods_among(cluster: Cluster, namespace: str, refs: Iterable[Ref]) -> list[Pod]:
    """The pods of the namespace that these refer to, by name."""
    nearby = cluster.detail(PODS.where(namespace=namespace))
    return [pod for ref in sorted(refs) for pod in cluster.having(nearby, _ref, ref)]


def _services(cluster: Cluster, namespace: str, name: str) -> list[Json]:
    return cluster.having(cluster.optional(SERVICES.where(namespace=namespace)), name_of, name)


def _by_labels(pods: Sequence[Pod]) -> LabelIndex:
    return LabelIndex(pod.labels for pod in pods)
