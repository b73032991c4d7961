"""Name resolution, as each host has it."""

from __future__ import annotations

import re
from dataclasses import replace

from ...api import FAIL, FILE, MASTER, OPENSHIFT3, OPENSHIFT4, WARN, Code, Effect, Events, Examined, Finding, Gap, Host
from ...api import Moment, NotCarried, Observe, Option, Part, Place, Ref, Run, by_hand, command, host_check, listed
from ...api import shell, verify
from ...common.hosts.basics import each_of, host_finding, is_address, is_openshift3, time_limit
from ...common.openshift import etcd_discovery as discovery
from .compare import ODD_ANSWER, ODD_NAMESERVER, compare_answers
from .probe import API, GIVEN, GUESS, OWN, PUBLIC, TARGET, Lookup, dns_probes, lookup, nameservers

# Where a name is asked for twice, the earlier reason counts.
_STAKES = {
    TARGET: "It is a target of etcd's SRV record, so etcd cannot form with that member.",
    API: "The host needs it to reach the API server.",
    GIVEN: "It is among the names that host_dns was given.",
    OWN: "It is the host's own name, which installers and certificates rely on.",
    PUBLIC: "It is another name of the API server.",
    GUESS: "OpenShift 4.1 to 4.3 need one such record for each control-plane host.",
}
# An upgrade of OpenShift 3 restarts the dnsmasq that the node resolves through.
_PATIENCE = 60

_NO_NAME, _NAMESERVER = [Effect.NAME_UNRESOLVED], [Effect.WRONG_NAMESERVER]
UNRESOLVED = Code(
    "unresolved",
    "A name that the host needs, such as the API server's, does not resolve there.",
    effects=_NO_NAME,
    explained_by=_NAMESERVER,
    severity=[FAIL, WARN],
    fix="Add or correct the DNS record.",
)
RESOLVER_BROKEN = Code(
    "resolver_broken",
    "None of the cluster's names resolves on the host, so its nameserver is wrong or down.",
    effects=_NO_NAME,
    explained_by=_NAMESERVER,
    severity=[FAIL],
    fix="Give the host a nameserver that knows the cluster's names.",
)
SRV_MISSING = Code(
    "srv_missing",
    "The SRV record by which etcd's members find each other does not exist.",
    effects=_NO_NAME,
    explained_by=_NAMESERVER,
    severity=[FAIL],
    fix="Create the record, with one entry for each control-plane host.",
)
SRV_INCOMPLETE = Code(
    "srv_incomplete",
    "etcd's SRV record leaves out a control-plane host, whose member therefore cannot join.",
    effects=_NO_NAME,
    severity=[FAIL],
    fix="Give the record one entry for each control-plane host.",
)
NO_HOST_NAME = Code(
    "no_host_name",
    "An OpenShift 4 host calls itself localhost, so its kubelet cannot register as the right node.",
    effects=_NO_NAME,
    severity=[FAIL],
    fix="Give the host's address a reverse DNS record or a name from DHCP, and reboot it.",
)


@host_check(
    codes=[UNRESOLVED, RESOLVER_BROKEN, SRV_MISSING, SRV_INCOMPLETE, NO_HOST_NAME, ODD_NAMESERVER, ODD_ANSWER],
    options={
        "names": Option(list, (), "Further names that must resolve."),
        **discovery.DOMAIN_OPTION,
        **time_limit(20),
    },
    probes=dns_probes,
    compare=compare_answers,
    moments=[Moment.AFTER_NODE],
)
def host_dns(host: Host, run: Run) -> Events:
    """Each host resolves the API's names, its own name and, on OpenShift 4.1 to 4.3, etcd's records."""
    host.require_running()
    if not host.commands("dns "):
        raise NotCarried("No name to look up was found on the host.", "Set names for host_dns in check_options.")
    lookups: dict[str, Lookup] = {}
    in_order = [probe for kind in _STAKES for probe in host.commands(f"dns {kind} ")]
    yield from each_of([*(_ask(host, probe, lookups) for probe in in_order), _judge(host, lookups)])
    if not any(found.kind == API for found in lookups.values()):
        host.require_access("dns")


def _ask(host: Host, probe: str, lookups: dict[str, Lookup]) -> Events:
    found = lookup(host, probe)
    if found.name not in lookups:
        lookups[found.name] = found
        yield Examined(1)


def _judge(host: Host, lookups: dict[str, Lookup]) -> Events:
    # The host's own name is often in /etc/hosts, so it says nothing of the nameserver.
    shared = [item for item in lookups.values() if item.kind != OWN and not is_address(item.name)]
    needed = [item for item in shared if item.addresses or _is_needed(host, item)]
    yield Observe(
        {
            "node": host.hostname,
            # Each node of OpenShift 3 asks its own dnsmasq, so its nameserver is no model for another.
            "nameservers": [] if host.platform == OPENSHIFT3 else nameservers(host),
            "answers": {item.name: item.addresses[:8] for item in needed if item.kind != PUBLIC},
            "etcd_names": [item.name for item in needed if item.kind in (TARGET, GUESS)],
        }
    )
    if host.platform == OPENSHIFT4 and host.hostname.split(".")[0] == "localhost":
        name = host.hostname
        message = f"The host calls itself {name}, so its kubelet cannot register as the node that it should be."
        fix = by_hand("Give the host's address a reverse DNS record or a name from DHCP, then reboot it.")
        yield Finding(NO_HOST_NAME, status=FAIL, subject=host.subject("hostname"), message=message, fix=fix)
    remote = [item for item in needed if item.name != host.hostname.lower()]
    if len(remote) > 2 and not any(item.addresses for item in remote):
        yield _resolver_broken(host, [item.name for item in remote])
        return
    for item in lookups.values():
        if not item.addresses and not is_address(item.name) and _is_needed(host, item):
            yield _unresolved(host, item)
    if domain := host.said("domain").get("dns"):
        yield from _judge_srv(host, domain, lookups)


def _is_needed(host: Host, item: Lookup) -> bool:
    """Without an inventory to say how many masters there are, only etcd-0 is certain."""
    number = re.match(r"etcd-(\d+)", item.name)
    return item.kind != GUESS or not number or int(number[1]) < max(1, len(host.inventory.members(MASTER)))


def _judge_srv(host: Host, domain: str, lookups: dict[str, Lookup]) -> Events:
    record, output = discovery.SRV + domain, host.output("dig SRV")
    targets = [name.lower() for name in re.findall(r"^\d+ \d+ \d+ ([\w.-]+)\.$", output.text, re.MULTILINE)]
    yield Examined(1)

    def finding(code: Code, message: str) -> Finding:
        fix = by_hand(f"Give the record one entry '0 10 2380 etcd-N.{domain}.' for each control-plane host.")
        fix += verify(shell(command("dig", "+short", "SRV", record), on=Place.HOST))
        return replace(host_finding(host, code, FAIL, record, message, fix, targets=targets), affects=_lost(host))

    if not targets:
        why = "got no answer from any nameserver" if output.status else "does not exist"
        yield finding(SRV_MISSING, f"The SRV record {record} {why}. etcd finds its members by it, and cannot start.")
        return
    if not all(name in lookups for name in targets):
        yield Gap(f"Not every target of {record} could be looked up.", "Run the checks again.")
        return
    named = {address for name in targets for address in lookups[name].addresses}
    left_out = [item.name for item in lookups.values() if item.kind == GUESS and set(item.addresses) - named]
    own = discovery.addresses_in(host.sent("addresses dns").get("", ""))
    is_member = host.raw_state("/etc/kubernetes/manifests/etcd-member.yaml") == FILE
    if left_out:
        yield finding(SRV_INCOMPLETE, f"The SRV record {record} leaves out {listed(left_out)}, which cannot join etcd.")
    elif is_member and own and not own & named and all(lookups[name].addresses for name in targets):
        message = f"No target of the SRV record {record} has an address of this host, so its etcd member cannot start."
        yield finding(SRV_INCOMPLETE, message)


def _lost(host: Host) -> set[Ref]:
    """Members find each other through DNS, so etcd as a whole depends on every host's."""
    return {Ref.node(host.name), Ref.part(Part.ETCD)}


def _unresolved(host: Host, item: Lookup) -> Finding:
    minor = item.kind == PUBLIC or (item.kind == OWN and not is_openshift3(host))
    message = f"{item.name} does not resolve on this host ({_servers(host)}). {_STAKES[item.kind]}"
    fix = by_hand("Add or correct the DNS record.")
    fix += verify(shell(command("getent", "ahosts", item.name), on=Place.HOST))
    details = {"name": item.name, "nameservers": nameservers(host)}
    found = host_finding(host, UNRESOLVED, WARN if minor else FAIL, item.name, message, fix, **details)
    return replace(found, patience=_PATIENCE, affects=set() if minor else _lost(host))


def _resolver_broken(host: Host, names: list[str]) -> Finding:
    message = (
        f"None of the cluster's names resolves on this host ({_servers(host)}): {listed(names)}. "
        "The nameserver is the wrong one, is down, or lacks the cluster's zone."
    )
    fix = shell("cat /etc/resolv.conf", command("dig", names[0]), on=Place.HOST)
    fix += by_hand("Get that nameserver to answer, or give the host another in its network configuration or in DHCP.")
    details = {"names": names, "count": len(names), "nameservers": nameservers(host)}
    found = host_finding(host, RESOLVER_BROKEN, FAIL, "/etc/resolv.conf", message, fix, **details)
    return replace(found, patience=_PATIENCE, affects=_lost(host))


def _servers(host: Host) -> str:
    return f"nameserver {listed(servers)}" if (servers := nameservers(host)) else "no nameserver in /etc/resolv.conf"
