"""Services that lead nowhere although their pods are Ready, and a cluster without DNS."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...api import FAIL, PODS, PRE, WARN, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix, Gap, Json
from ...api import Observe, Part, Pod, Ref, Run, Status, by_hand, cluster_check, command, listed, shell
from ...common.explanation.explainer import WORKLOAD_EVIDENCE
from ...common.pods.backends import READY_ENDPOINTS, READY_SLICES, SERVED_KINDS, may_read_endpoints
from ...common.pods.platform_parts import PLATFORM_NAMESPACES, is_platform
from ...common.settings.stored_config import KUBELET_CONFIG
from .dns import NO_DNS, dns_service_gone, nameservers, no_dns, unless_another_serves
from .services import SERVICE_VIEWS, PodIndex, Port, Service

PORT_UNSERVED = Code(
    "port_unserved",
    "A port of a Service has no endpoint, although its pods are Ready.",
    effects=[Effect.NETWORK_DOWN],
    severity=[FAIL, WARN],
    fix="Set the Service's targetPort to a port that its pods have.",
)
PODS_UNSELECTED = Code(
    "pods_unselected",
    "A Service's selector no longer matches its running pods.",
    effects=[Effect.NETWORK_DOWN],
    severity=[FAIL, WARN],
    fix="Make the Service's selector match the labels of its pods.",
)

# How long the controllers may take to list a pod that has become Ready.
_SETTLING_SECONDS = 60
_SERVICE_SUFFIX = re.compile(r"-(?:svc|service)$")


@cluster_check(
    codes=[PORT_UNSERVED, PODS_UNSELECTED, NO_DNS],
    area=Area.NODES,
    needs=[SERVICE_VIEWS, PODS],
    platform_is_enough=[SERVICE_VIEWS, PODS],
    part_is_enough=[*SERVED_KINDS, KUBELET_CONFIG, *(need for need in WORKLOAD_EVIDENCE if need is not PODS)],
    options={"platform_namespaces": PLATFORM_NAMESPACES},
    remember=True,
)
def service_endpoints(cluster: Cluster, run: Run) -> Events:
    """The cluster has DNS, and each Service leads to its Ready pods. The platform's fail; others warn."""
    all_services, index = cluster.objects(SERVICE_VIEWS), PodIndex(cluster.objects(PODS))
    services = [service for service in all_services if service.labels]
    served = _served_ports(cluster) if services else {}
    yield Examined(len(services))
    seen, unseen = {}, []
    for service in services:
        ref, before = service.ref, (run.before or {}).get(str(service.ref))
        platform, ports = is_platform(cluster, run, ref.namespace, ref.name), served.get(ref, {})
        if not platform and ports and all(port.name in ports for port in service.ports_at_risk):
            continue
        pods = index.selected_by(service)
        if platform:
            workloads = sorted({pod.workload.name for pod in pods})
            seen[str(ref)] = {"ports": sorted(ports), "workloads": workloads, "dns": service.is_cluster_dns}
        meant = _meant_for(service, before)
        strays = [] if pods or ports else index.of_workloads(ref.namespace, meant)
        if stray := next((pod for pod in strays if pod.ready and not pod.deleted), None):
            yield _unselected(cluster, service, stray, before)
        elif service.is_cluster_dns and _leads_nowhere(cluster, service, pods, ports):
            finding = no_dns(cluster, run, ref, pods, sorted({*meant, *(pod.workload.name for pod in pods)}))
            others, had_pods = nameservers(all_services, served), bool(before and before["workloads"])
            yield finding if pods else unless_another_serves(cluster, finding, service, others, had_pods)
        elif pods and service.ports_at_risk and ref not in served and not cluster.live:
            if platform:
                unseen.append(ref.name)
        elif ports or any(_has_settled(cluster, pod) for pod in pods):
            yield from _unserved(cluster, run, service, ports, before)
    if not any(service.is_cluster_dns for service in all_services):
        had = (Ref(*name.split("/")) for name, before in (run.before or {}).items() if before.get("dns"))
        yield from (dns_service_gone(cluster, ref) for ref in had if cluster.covers(SERVICE_VIEWS, ref.namespace))
    yield Observe(seen)
    if unseen:
        yield Gap(f"The source has no endpoints of the Service {listed(unseen)}.", "Add endpointslices to the capture.")


def _meant_for(service: Service, before: Json | None) -> list[str]:
    """The names of the workloads that it served before, or else those that its own name points to."""
    if before and before["workloads"]:
        return list(before["workloads"])
    return [_SERVICE_SUFFIX.sub("", service.ref.name), *(["coredns"] if service.is_cluster_dns else [])]


def _leads_nowhere(cluster: Cluster, service: Service, pods: Sequence[Pod], ports: Mapping[str, int]) -> bool:
    if pods:
        return not any(pod.ready for pod in pods) and cluster.covers(PODS, service.ref.namespace)
    return not ports and cluster.covers(PODS, service.ref.namespace)


def _finding(service: Service, code: Code, status: Status, message: str, fix: Fix, **details: object) -> Finding:
    finding = Finding(code, status=status, subject=service.ref, message=message, fix=fix, details=details)
    affects = {Ref.part(Part.CLUSTER_DNS)} if service.is_cluster_dns else set()
    return replace(finding, patience=_SETTLING_SECONDS, affects=affects)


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


def _unserved(cluster: Cluster, run: Run, service: Service, served: Mapping[str, int], before: Json | None) -> Events:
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
    platform = is_platform(cluster, run, service.ref.namespace, service.ref.name)
    status = FAIL if platform and (is_new or first.number == 53) else WARN
    fix = _port_fix(cluster.cli, service, first, served)
    yield _finding(service, PORT_UNSERVED, status, message, fix, ports=list(map(str, missing)), count=len(missing))


def _port_fix(cli: str, service: Service, port: Port, served: Mapping[str, int]) -> Fix:
    where = (cli, "-n", service.ref.namespace)
    # A nameserver listens on one number for both protocols.
    twin = next((served[other.name] for other in service.ports if other.number == 53 and other.name in served), None)
    if port.number == 53 and twin:
        patch = [{"op": "replace", "path": f"/spec/ports/{service.ports.index(port)}/targetPort", "value": twin}]
        return shell(command(*where, "patch", "service", service.ref.name, "--type=json", "-p", json.dumps(patch)))
    ports = "jsonpath={.items[0].spec.containers[*].ports}"
    look = shell(command(*where, "get", "pods", "-l", service.selector, "-o", ports))
    return look + by_hand(f"In the Service, set the targetPort of port {port} to one of those, by its name or number.")


def _unselected(cluster: Cluster, service: Service, pod: Pod, before: Json | None) -> Finding:
    """A Service without pods is in order, unless the workload that it is meant for is running."""
    where = (cluster.cli, "-n", service.ref.namespace)
    message = (
        f"Its selector {service.selector} matches no pod, so it has no endpoint, "
        f"although the pods of {pod.workload.name} are Ready."
    )
    fix = shell(command(*where, "get", "pod", pod.name, "--show-labels"))
    fix += by_hand("Make spec.selector in the Service match those labels, leaving out any that holds a hash.")
    status = FAIL if service.is_cluster_dns or (before and before["workloads"]) else WARN
    return _finding(service, PODS_UNSELECTED, status, message, fix)
