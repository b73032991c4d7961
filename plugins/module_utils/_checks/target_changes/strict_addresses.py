"""Addresses that the API server has always taken, and refuses once it validates them strictly."""

from __future__ import annotations

import ipaddress
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._releases.api_removals import versions_of
from ..._releases.behaviour import STRICT_ADDRESSES
from ..api import CRON_JOBS, DAEMON_SETS, DEPLOYMENT_CONFIGS, DEPLOYMENTS, ENDPOINT_SLICES, FAIL, KUBERNETES, OPENSHIFT4
from ..api import PRE, SERVICES, STATEFUL_SETS, WARN, Cluster, Code, Events, Examined, Finding, Fix, Json, Kind
from ..api import NotApplicable, Note, Ref, Run, by_hand, cluster_check, command, excerpt, listed, ref_of, shell
from ..api import trimmed, way_back
from ..common.coverage import gap_in
from ..common.target.step import step_of
from ..common.target.versions import assumption, severity

PODS_REFUSED = Code(
    "pods_refused",
    "A workload's template has an address with a leading zero, or an IPv4 address in IPv6 form. The target refuses "
    "every new pod with it, so a drained pod does not come back.",
    severity=[FAIL, WARN],
    fix="Write the address in its plain form, in the workload and in its manifest.",
)
AMBIGUOUS = Code(
    "ambiguous",
    "An object has an address or a range that can be read in two ways. It lives on, but the target refuses to create "
    "it anew, as from a backup.",
    severity=[WARN],
    fix="Write the address in its plain form, in the object and in its manifest.",
)
_NETWORK_POLICIES = Kind("NetworkPolicy", "networkpolicies", versions_of("NetworkPolicy"), True, trimmed)
_OF_PODS = ("spec/template/spec/hostAliases/*/ip", "spec/template/spec/dnsConfig/nameservers/*")
_BLOCKS = ("spec/ingress/*/from/*/ipBlock", "spec/egress/*/to/*/ipBlock")
_FIELDS: Mapping[Kind[Json], Sequence[str]] = {
    DEPLOYMENTS: _OF_PODS,
    STATEFUL_SETS: _OF_PODS,
    DAEMON_SETS: _OF_PODS,
    DEPLOYMENT_CONFIGS: _OF_PODS,
    CRON_JOBS: [f"spec/jobTemplate/{field}" for field in _OF_PODS],
    SERVICES: ("spec/externalIPs/*", "spec/loadBalancerSourceRanges/*"),
    ENDPOINT_SLICES: ("endpoints/*/addresses/*",),
    _NETWORK_POLICIES: [f"{block}/{field}" for block in _BLOCKS for field in ("cidr", "except/*")],
}


@cluster_check(
    codes=[PODS_REFUSED, AMBIGUOUS], phases=[PRE], platforms=[KUBERNETES, OPENSHIFT4], part_is_enough=list(_FIELDS)
)
def strict_addresses(cluster: Cluster, run: Run) -> Events:
    """Workloads, Services and NetworkPolicies have no address that the strict validation of 1.36 refuses."""
    if not step_of(cluster, run).crosses(STRICT_ADDRESSES):
        raise NotApplicable(f"Applies to the upgrade that brings Kubernetes 1.{STRICT_ADDRESSES}.")
    for kind, fields in _FIELDS.items():
        objects = cluster.optional(kind) or []
        yield Examined(len(objects))
        if gap := gap_in(cluster, kind):
            yield Note(gap)
        for item in objects:
            found = (pair for field in fields for pair in _at(item, field.split("/")))
            if odd := {path: value for path, value in found if plain_form(value) != value.strip()}:
                yield _finding(cluster, run, ref_of(kind.kind, item), odd, makes_pods="/template/" in fields[0])


def plain_form(text: str) -> str:
    """What Kubernetes has taken it for: a leading zero is no octal, and a range ignores the bits beyond its prefix.

    Text that needs no change, or is no address, stays as it is.
    """
    given = text.strip()
    decimal = re.sub(r"(?<![\w:])0+(?=\d+(?:[./]|$))", "", given)
    address, _, prefix = decimal.partition("/")
    try:
        parsed = ipaddress.ip_address(address)
        if isinstance(parsed, ipaddress.IPv6Address) and parsed.ipv4_mapped:
            address, prefix = str(parsed.ipv4_mapped), prefix and str(int(prefix) - 96)
        if not prefix:
            return address
        network = ipaddress.ip_network(f"{address}/{prefix}", strict=False)
    except ValueError:
        return given
    return f"{address}/{prefix}" if network.network_address == ipaddress.ip_address(address) else str(network)


def _at(value: Any, steps: Sequence[str], path: str = "") -> Iterator[tuple[str, str]]:
    """Each text at these steps, with its JSON pointer. A star is every item of a list."""
    if not steps:
        yield from [(path, value)] if isinstance(value, str) else ()
    elif steps[0] == "*" and isinstance(value, list):
        for number, item in enumerate(value):
            yield from _at(item, steps[1:], f"{path}/{number}")
    elif isinstance(value, dict):
        yield from _at(value.get(steps[0]), steps[1:], f"{path}/{steps[0]}")


def _finding(cluster: Cluster, run: Run, subject: Ref, odd: Mapping[str, str], makes_pods: bool) -> Finding:
    values = listed(f"{excerpt(value, 60)} (read as {plain_form(value)})" for value in odd.values())
    outcome = "no new pod of this workload is created" if makes_pods else "this object cannot be created anew"
    message = f"From 1.{STRICT_ADDRESSES} on, the API server refuses {values}, so {outcome}.{assumption(run)}"
    plain = {path: plain_form(value) for path, value in odd.items()}
    purpose = "This keeps the meaning that it has now" + (", and replaces the pods." if makes_pods else ".")
    fix = (
        _patch(cluster, subject, odd, plain, purpose)
        + by_hand("Make the same change in the manifest or chart that it comes from.")
        + way_back(_patch(cluster, subject, plain, odd))
    )
    code, status = (PODS_REFUSED, severity(run)) if makes_pods else (AMBIGUOUS, WARN)
    return Finding(code, status=status, subject=subject, message=message, fix=fix, details={"fields": sorted(odd)})


def _patch(cluster: Cluster, subject: Ref, old: Mapping[str, str], new: Mapping[str, str], purpose: str = "") -> Fix:
    """It changes nothing where a list has been reordered since."""
    steps = [
        {"op": operation, "path": path, "value": values[path]}
        for path in old
        for operation, values in (("test", old), ("replace", new))
    ]
    where = (subject.kind.lower(), "-n", subject.namespace, subject.name)
    return shell(command(cluster.cli, "patch", *where, "--type=json", "-p", json.dumps(steps)), purpose=purpose)
