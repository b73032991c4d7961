"""Platform Services that lead nowhere although their pods are Ready. Pods that are down are pod_health's matter."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..._formats.selectors import selector_text, selects
from ..api import FAIL, PODS, PRE, SERVICES, WARN, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix, Gap
from ..api import Json, Observe, Part, Pod, Ref, Run, Status, cluster_check, command, dig, entries, listed, ref_of
from ..api import shell, text_map
from ..common.pods.backends import READY_ENDPOINTS, READY_SLICES, SERVED_KINDS, may_read_endpoints
from ..common.pods.platform_parts import PLATFORM_NAMESPACES, is_platform

PORT_UNSERVED = Code(
    "port_unserved", "A port of a Service has no endpoint, although its pods are Ready.", effects=[Effect.NETWORK_DOWN]
)
PODS_UNSELECTED = Code(
    "pods_unselected", "A Service's selector no longer matches its running pods.", effects=[Effect.NETWORK_DOWN]
)

# Charts often declare these ports in the Service whether or not the pods have them.
_OPTIONAL_PORT = re.compile(r"metric|prom|monitor|telemetry|stats|health|pprof|debug")
# How long the controllers may take to list a pod that has become Ready.
_SETTLING_SECONDS = 60


@dataclass(frozen=True)
class _Port:
    name: str
    number: int
    protocol: str
    target: str

    def __str__(self) -> str:
        return f"{self.number}/{self.protocol}"


@dataclass(frozen=True)
class _Service:
    ref: Ref
    # Empty where the endpoints are kept by hand, or there are none by design.
    selector: Json
    ports: tuple[_Port, ...]

    @property
    def ports_at_risk(self) -> list[_Port]:
        """The ports that matter and name their target. One with a number as its target leads to every Ready pod."""
        named = [port for port in self.ports if port.target and not port.target.isdigit()]
        needed = [port for port in named if not _OPTIONAL_PORT.search(f"{port.name} {port.target}")]
        return [] if self.ref.name.endswith("metrics") else needed

    def finding(self, code: Code, status: Status, message: str, fix: Fix, **details: object) -> Finding:
        finding = Finding(code, status=status, subject=self.ref, message=message, fix=fix, details=details)
        affects = {Ref.part(Part.CLUSTER_DNS)} if any(port.number == 53 for port in self.ports) else set()
        return replace(finding, patience=_SETTLING_SECONDS, affects=affects)


def _parse_service(item: Json) -> _Service:
    labels = {} if dig(item, "spec.type") == "ExternalName" else text_map(dig(item, "spec.selector", {}))
    ports = tuple(
        _Port(
            dig(port, "name", ""), dig(port, "port", 0), dig(port, "protocol", "TCP"), str(port.get("targetPort") or "")
        )
        for port in entries(item, "spec.ports")
    )
    return _Service(ref_of("Service", item), {"matchLabels": labels} if labels else {}, ports)


_SERVICES = SERVICES.view(_parse_service)


@cluster_check(
    codes=[PORT_UNSERVED, PODS_UNSELECTED],
    area=Area.NODES,
    needs=[_SERVICES, PODS],
    platform_is_enough=[_SERVICES, PODS],
    part_is_enough=SERVED_KINDS,
    options={"platform_namespaces": PLATFORM_NAMESPACES},
    remember=True,
)
def service_endpoints(cluster: Cluster, run: Run) -> Events:
    """Each port of a platform Service leads to its Ready pods."""
    services = [
        service
        for service in cluster.objects(_SERVICES)
        if service.selector and is_platform(cluster, run, service.ref.namespace, service.ref.name)
    ]
    served = _served_ports(cluster) if services else {}
    pods_in: dict[str, list[Pod]] = defaultdict(list)
    for pod in cluster.objects(PODS):
        pods_in[pod.namespace].append(pod)
    yield Examined(len(services))
    seen, unseen = {}, []
    for service in services:
        neighbours, before = pods_in[service.ref.namespace], (run.before or {}).get(str(service.ref))
        pods = [pod for pod in neighbours if not pod.finished and selects(service.selector, pod.labels)]
        ports = served.get(service.ref, {})
        seen[str(service.ref)] = {"ports": sorted(ports), "workloads": sorted({pod.workload.name for pod in pods})}
        if not pods and not ports:
            yield from _unselected(cluster, service, neighbours, before)
        elif service.ports_at_risk and service.ref not in served and not cluster.live:
            unseen.append(service.ref.name)
        elif ports or any(_has_settled(cluster, pod) for pod in pods):
            yield from _unserved(cluster, run, service, ports, before)
    yield Observe(seen)
    if unseen:
        yield Gap(f"The source has no endpoints of the Service {listed(unseen)}.", "Add endpointslices to the capture.")


def _served_ports(cluster: Cluster) -> dict[Ref, dict[str, int]]:
    """Only of Services for which the source has an object. The controllers keep one even where no pod is ready."""
    found = cluster.optional(READY_SLICES)
    if not found and may_read_endpoints(cluster):
        found = cluster.optional(READY_ENDPOINTS)
    served: dict[Ref, dict[str, int]] = defaultdict(dict)
    for item in found or ():
        served[item.service] |= item.ports or {}
    return dict(served)


def _has_settled(cluster: Cluster, pod: Pod) -> bool:
    age = cluster.age(pod.ready_changed)
    return pod.ready and not pod.deleted and (age is None or age > _SETTLING_SECONDS)


def _unserved(cluster: Cluster, run: Run, service: _Service, served: Mapping[str, int], before: Json | None) -> Events:
    missing = [port for port in service.ports_at_risk if port.name not in served]
    if not missing:
        return
    first = missing[0]
    message = (
        f"Its pods are Ready, but port {listed(map(str, missing))} has no endpoint: "
        f"they have no {first.protocol} port named '{first.target}', which is its targetPort. "
    )
    message += "Pods cannot resolve names through it." if first.number == 53 else "Connections to it are refused."
    # A port that never led anywhere may be one that nobody uses.
    is_new = any(port.name in before["ports"] for port in missing) if before else run.phase != PRE
    status = FAIL if is_new or first.number == 53 else WARN
    fix = _port_fix(cluster.cli, service, first, served)
    yield service.finding(PORT_UNSERVED, status, message, fix, ports=list(map(str, missing)), count=len(missing))


def _port_fix(cli: str, service: _Service, port: _Port, served: Mapping[str, int]) -> Fix:
    where = (cli, "-n", service.ref.namespace)
    # A nameserver listens on one number for both protocols.
    twin = next((served[other.name] for other in service.ports if other.number == 53 and other.name in served), None)
    if port.number == 53 and twin:
        patch = [{"op": "replace", "path": f"/spec/ports/{service.ports.index(port)}/targetPort", "value": twin}]
        return shell(command(*where, "patch", "service", service.ref.name, "--type=json", "-p", json.dumps(patch)))
    ports = "jsonpath={.items[0].spec.containers[*].ports}"
    look = shell(command(*where, "get", "pods", "-l", selector_text(service.selector), "-o", ports))
    edit = command(*where, "edit", "service", service.ref.name)
    return look + shell(edit, purpose="Set the targetPort to one of those.")


def _unselected(cluster: Cluster, service: _Service, neighbours: Sequence[Pod], before: Json | None) -> Events:
    """A Service without pods is in order, unless the workload that it is meant for is running."""
    meant = before["workloads"] if before else ["coredns"] if service.ref.name == "kube-dns" else []
    pod = next((pod for pod in neighbours if pod.workload.name in meant and _has_settled(cluster, pod)), None)
    if pod is None:
        return
    where = (cluster.cli, "-n", service.ref.namespace)
    message = (
        f"Its selector {selector_text(service.selector)} matches no pod, so it has no endpoint, "
        f"although the pods of {pod.workload.name} are Ready."
    )
    fix = shell(command(*where, "get", "pod", pod.name, "--show-labels"))
    fix += shell(command(*where, "edit", "service", service.ref.name), purpose="Make the selector match those labels.")
    yield service.finding(PODS_UNSELECTED, FAIL, message, fix)
