"""Find the host whose DNS differs from the others'."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ...api import FAIL, Code, Effect, Events, Finding, Json, Observed, Place, Ref, by_hand, command, listed, shell

ODD_NAMESERVER = Code(
    "odd_nameserver",
    "The host fails on names that hosts with other nameservers resolve.",
    effects=[Effect.WRONG_NAMESERVER, Effect.NAME_UNRESOLVED],
)
ODD_ANSWER = Code(
    "odd_answer", "The host gets another address for an etcd name than most hosts do.", effects=[Effect.NAME_UNRESOLVED]
)


def compare_answers(observed: Observed) -> Events:
    hosts = {name: data for name, data in observed.hosts.items() if data}
    resolvers: dict[str, list[str]] = {}
    for host, data in hosts.items():
        for name, addresses in data["answers"].items():
            if addresses:
                resolvers.setdefault(name, []).append(host)
    for host, data in hosts.items():
        nodes = [observed.node_of.get(host, data["node"])]
        yield from _odd_nameserver(host, hosts, resolvers, nodes)
        for name in data["etcd_names"]:
            yield from _odd_answer(host, name, {other: hosts[other] for other in resolvers.get(name, ())}, nodes)


def _odd_nameserver(
    host: str, hosts: Mapping[str, Json], resolvers: Mapping[str, list[str]], nodes: list[str]
) -> Events:
    mine = hosts[host]["nameservers"]
    failed = [name for name, addresses in hosts[host]["answers"].items() if not addresses and name in resolvers]
    # A name that only its own host resolves is in that host's /etc/hosts.
    working = {other for name in failed for other in resolvers[name] if hosts[other]["node"].lower() != name}
    theirs = {tuple(hosts[other]["nameservers"]) for other in working}
    # Where each host has a nameserver of its own, none is the odd one.
    if len(theirs) != 1 or set(right := theirs.pop()) == set(mine) or not right:
        return
    yield Finding(
        ODD_NAMESERVER,
        status=FAIL,
        subject=Ref.on_host(host, "/etc/resolv.conf"),
        message=f"{host} uses the nameserver {listed(mine) or '(none)'} and cannot resolve {listed(failed)}. "
        f"On {listed(sorted(working))} the nameserver is {listed(right)}, which can.",
        fix=by_hand(f"Set the nameserver of {host} to {listed(right)} in its network configuration or in DHCP."),
        details={"nodes": nodes, "nameservers": mine, "expected": right, "count": len(failed)},
        host=host,
    )


def _odd_answer(host: str, name: str, resolving: Mapping[str, Json], nodes: list[str]) -> Events:
    """Only etcd's names have one right answer: a load balancer's addresses vary."""
    # A host may resolve its own name to a loopback or link-local address.
    if host not in resolving or resolving[host]["node"].lower() == name:
        return
    mine = resolving[host]["answers"][name]
    usual, count = Counter(tuple(data["answers"][name]) for data in resolving.values()).most_common(1)[0]
    if count * 2 > len(resolving) and not set(mine) & set(usual):
        yield Finding(
            ODD_ANSWER,
            status=FAIL,
            subject=Ref.on_host(host, name),
            message=f"{name} is {listed(mine)} on {host}, but {listed(usual)} on most hosts. "
            "It dials the wrong member.",
            fix=shell(command("grep", "-F", name, "/etc/hosts"), command("dig", "+short", name), on=Place.HOST),
            details={"nodes": nodes},
            host=host,
        )
