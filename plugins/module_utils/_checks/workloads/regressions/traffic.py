"""The ways into workloads, before and after: Services' endpoints, and the addresses of Ingresses and load balancers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...api import FAIL, SERVICES, WARN, Cluster, Code, Effect, Events, Examined, Finding, Json, Kind, Pod, Ref, by_hand
from ...api import command, dig, entries, excerpt, is_platform_namespace, listed, ref_of, shell, text_map
from ...common.pods.backends import READY_ENDPOINTS, READY_SLICES, may_read_endpoints

SERVICE_GONE = Code(
    "service_gone",
    "An application's Service is gone, although its workload still runs.",
    severity=[WARN],
    fix="Unless it was removed on purpose, apply its manifest again or restore it from a backup.",
)
ENDPOINTS_LOST = Code(
    "endpoints_lost",
    "A Service that had ready endpoints has none, and its workload is not known to be down.",
    explained_by=[Effect.NETWORK_DOWN],
    severity=[FAIL, WARN],
    fix="Make the Service's selector and ports match the pods that are to serve it.",
)
ADDRESS_LOST = Code(
    "address_lost",
    "An Ingress or a load balancer had an address, and now has none.",
    severity=[FAIL],
    fix="Get the ingress controller, or the load balancer's controller, running for its class.",
)
ADDRESS_CHANGED = Code(
    "address_changed",
    "An Ingress or a load balancer has none of the addresses that it had.",
    severity=[WARN],
    fix="Point the DNS records and the firewall rules that name the old address to the new one.",
)

# For how many seconds of a wait what worked before may take to come back, as after a reboot.
PATIENCE = 180
# Stands for the addresses of nodes, which come and go with them.
_NODES = "the nodes' addresses"


@dataclass(frozen=True)
class _Entrance:
    ref: Ref
    selector: dict[str, str]
    # None for a Service that asks for no address.
    addresses: list[str] | None


def _addresses(item: Json) -> list[str]:
    points = entries(item, "status.loadBalancer.ingress")
    return [excerpt(dig(point, "hostname", "") or dig(point, "ip", ""), 253) for point in points]


def _parse_service(item: Json) -> _Entrance:
    sort = dig(item, "spec.type")
    selector = {} if sort == "ExternalName" else text_map(dig(item, "spec.selector", {}))
    return _Entrance(ref_of("Service", item), selector, _addresses(item) if sort == "LoadBalancer" else None)


def _parse_ingress(item: Json) -> _Entrance:
    return _Entrance(ref_of("Ingress", item), {}, _addresses(item))


_SERVICES = SERVICES.view(_parse_service)
_INGRESS_VERSIONS = ("networking.k8s.io/v1", "networking.k8s.io/v1beta1", "extensions/v1beta1")
_INGRESSES = Kind("Ingress", "ingresses", _INGRESS_VERSIONS, True, _parse_ingress)
TRAFFIC_KINDS = (_SERVICES, _INGRESSES, READY_SLICES, READY_ENDPOINTS)


def record_traffic(cluster: Cluster, nodes: Sequence[Json], pods: Sequence[Pod]) -> Json:
    """`services` has, for each, the workloads that serve it, False if nothing does, or None if that is not known."""
    services = cluster.detail(_SERVICES)
    served = cluster.detail(READY_SLICES) if services else []
    if services and not served and may_read_endpoints(cluster):
        served = cluster.detail(READY_ENDPOINTS)
    # The controllers keep an object even for a Service that has no ready pod.
    known, ready = {one.service for one in served}, {one.service for one in served if one.ready}
    labelled: dict[tuple[str, tuple[str, str]], set[Ref]] = defaultdict(set)
    for pod in pods if ready else ():
        workload = pod.workload
        for label in pod.labels.items() if pod.ready else ():
            labelled[pod.namespace, label].add(workload)

    def state(service: _Entrance) -> list[str] | bool | None:
        if service.ref not in ready:
            return False if service.ref in known else None
        matches = sorted((labelled[service.ref.namespace, label] for label in service.selector.items()), key=len)
        return sorted(map(str, set.intersection(*matches)))[:3] if matches else []

    of_nodes = {dig(address, "address", "") for node in nodes for address in entries(node, "status.addresses")}
    return {
        "services": {str(service.ref): state(service) for service in services},
        "all_services": bool(services) and cluster.covers(_SERVICES, ""),
        "addresses": {
            str(one.ref): sorted({_NODES if address in of_nodes else address for address in one.addresses})
            for one in (*services, *cluster.detail(_INGRESSES))
            if one.addresses is not None
        },
    }


def compare_traffic(before: Json, now: Json) -> Events:
    for subject, workloads in dig(before, "services", {}).items():
        if isinstance(workloads, list):
            yield from _service(ref_from(subject), workloads, now)
    addresses = dig(now, "addresses", {})
    for subject, old in dig(before, "addresses", {}).items():
        if old and addresses.get(subject) is not None:
            yield Examined(1)
            yield from _address(dig(now, "cli", "kubectl"), ref_from(subject), old, addresses[subject])


def ref_from(subject: str) -> Ref:
    kind, _, rest = subject.partition("/")
    namespace, _, name = rest.partition("/")
    return Ref(kind, namespace, name)


def _service(ref: Ref, workloads: Sequence[str], now: Json) -> Events:
    services, present = dig(now, "services", {}), dig(now, "workloads", {})
    running = [name for name in workloads if dig(present.get(name), "ready", 0)]
    yield Examined(1)
    # A workload that is down, gone or scaled to zero has a finding of its own, and a Job is meant to end.
    if workloads and not running:
        return
    where = (dig(now, "cli", "kubectl"), "-n", ref.namespace)
    if services.get(str(ref)) is False:
        message = "It had ready endpoints before the upgrade and has none now, so connections to it are refused."
        fix = shell(command(*where, "describe", "service", ref.name))
        if running:
            message += f" {running[0]}, which served it, has ready pods."
            labels = command(*where, "get", "pods", "--show-labels")
            fix += shell(labels, purpose="Make its selector and ports match those pods.")
        status = FAIL if running else WARN
        lost = Finding(ENDPOINTS_LOST, status=status, subject=ref, message=message, fix=fix)
        yield replace(lost, patience=PATIENCE, depends_on={ref})
    # Upgrades retire and rename the platform's Services.
    elif str(ref) not in services and dig(now, "all_services") and running and not is_platform_namespace(ref.namespace):
        message = f"It led to {running[0]} before the upgrade, and is gone."
        fix = by_hand("Unless it was removed on purpose, apply its manifest again or restore it from a backup.")
        yield Finding(SERVICE_GONE, status=WARN, subject=ref, message=message, fix=fix)


def _address(cli: str, ref: Ref, old: Sequence[str], new: Sequence[str]) -> Events:
    if not new:
        message = f"It was reached at {listed(old)} before the upgrade, and has no address now."
        controller = "ingress controller" if ref.kind == "Ingress" else "load balancer's controller"
        describe = command(cli, "describe", ref.kind.lower(), "-n", ref.namespace, ref.name)
        fix = shell(describe, purpose=f"See that the {controller} runs, and still serves its class.")
        lost = Finding(ADDRESS_LOST, status=FAIL, subject=ref, message=message, fix=fix)
        yield replace(lost, patience=PATIENCE, shared_fault=ref.kind)
    elif set(old).isdisjoint(new):
        message = f"It was reached at {listed(old)} before the upgrade, and is now at {listed(new)}."
        fix = by_hand("Point the DNS records and firewall rules that name the old address to the new one.")
        yield Finding(ADDRESS_CHANGED, status=WARN, subject=ref, message=message, fix=fix)
