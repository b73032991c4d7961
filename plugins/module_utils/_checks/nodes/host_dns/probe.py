"""Which names a host is asked to resolve, and its answers."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...api import GROUPS, MASTER, Host, Run, probes, shell_file
from ...common.hosts.basics import seconds_for
from ...common.openshift import etcd_discovery as discovery

# Why a name is asked for. `public` names are for clients, and `guess` is an etcd-N that may not be meant to exist.
GIVEN, API, PUBLIC, OWN, TARGET, GUESS = "given", "api", "public", "own", "target", "guess"


def dns_probes(run: Run) -> list[str]:
    inventory = probes.inventory_of(run)

    def variable(name: str) -> str:
        value = str(inventory.variable(name) or "")
        return value if discovery.NAME.fullmatch(value) else ""

    block = probes.block(
        shell_file(__file__, "probe.sh"),
        T=seconds_for(run),
        D=discovery.given_domain(run, "host_dns"),
        N=" ".join(discovery.checked_name(name, "names of host_dns") for name in run.options["names"]),
        MEMBER="1" if any(set(names) & set(inventory.groups) for names in GROUPS.values()) else "",
        INTERNAL=variable("openshift_master_cluster_hostname"),
        PUBLIC=variable("openshift_master_cluster_public_hostname"),
        NUMBERS=" ".join(map(str, range(max(3, len(inventory.members(MASTER)))))),
    )
    return [discovery.functions(), block]


@dataclass(frozen=True)
class Lookup:
    kind: str
    name: str
    addresses: list[str]


def lookup(host: Host, probe: str) -> Lookup:
    _, kind, name = probe.split(" ", 2)
    output = host.output(probe)
    return Lookup(kind, name.lower(), sorted(discovery.addresses_in(output.text)) if output.status == 0 else [])


def nameservers(host: Host) -> list[str]:
    return re.findall(r"^nameserver\s+([\w.:%-]{1,60})", host.sent("nameservers").get("", ""), re.MULTILINE)[:3]
