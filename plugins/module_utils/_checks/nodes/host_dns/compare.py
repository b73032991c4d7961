"""Find the host whose DNS differs from the others'."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache, partial

from ...api import FAIL, Code, Effect, Events, Finding, Json, Observed, Place, Ref, by_hand, command, listed, shell

ODD_NAMESERVER = Code(
    "odd_nameserver",
    "The host cannot resolve names that hosts with another nameserver can, so its nameserver is the wrong one.",
    effects=[Effect.WRONG_NAMESERVER, Effect.NAME_UNRESOLVED],
    severity=[FAIL],
    fix="Give it the other hosts' nameserver, in its network configuration or in DHCP.",
)
ODD_ANSWER = Code(
    "odd_answer",
    "The host gets another address for an etcd name than most hosts do, so it dials the wrong member.",
    effects=[Effect.NAME_UNRESOLVED],
    severity=[FAIL],
    fix="Correct the name in the host's /etc/hosts or at its nameserver.",
)


def compare_answers(observed: Observed) -> Events:
    hosts = {name: data for name, data in observed.hosts.items() if data}
    resolvers: dict[str, list[str]] = {}
    for host, data in hosts.items():
        for name, addresses in data["answers"].items():
            if addresses:
                resolvers.setdefault(name, []).append(host)
    usual = {name: _of_most([hosts[host]["answers"][name] for host in found]) for name, found in resolvers.items()}
    working = cache(partial(_working, hosts, resolvers))
    for host, data in hosts.items():
        nodes = [observed.node_of.get(host, data["node"])]
        failed = tuple(name for name, addresses in data["answers"].items() if not addresses and name in resolvers)
        yield from _odd_nameserver(host, data["nameservers"], failed, *working(failed), nodes)
        for name in data["etcd_names"]:
            yield from _odd_answer(host, data, name, usual.get(name, ()), nodes)


def _of_most(answers: list[list[str]]) -> tuple[str, ...]:
    """The addresses that more than half of the answers give, or none."""
    usual, count = Counter(map(tuple, answers)).most_common(1)[0]
    return usual if count * 2 > len(answers) else ()


def _working(
    hosts: Mapping[str, Json], resolvers: Mapping[str, list[str]], names: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    """The hosts that resolve any of these names, listed, and the nameservers that they all use."""
    # A name that only its own host resolves is in that host's /etc/hosts.
    working = {other for name in names for other in resolvers[name] if hosts[other]["node"].lower() != name}
    theirs = {tuple(hosts[other]["nameservers"]) for other in working}
    # Where each host has a nameserver of its own, none is the odd one.
    return listed(sorted(working)), theirs.pop() if len(theirs) == 1 else ()


def _odd_nameserver(
    host: str, mine: list[str], failed: tuple[str, ...], working: str, right: tuple[str, ...], nodes: list[str]
) -> Events:
    if not right or set(right) == set(mine):
        return
    yield Finding(
        ODD_NAMESERVER,
        status=FAIL,
        subject=Ref.on_host(host, "/etc/resolv.conf"),
        message=f"{host} uses the nameserver {listed(mine) or '(none)'} and cannot resolve {listed(failed)}. "
        f"On {working} the nameserver is {listed(right)}, which can.",
        fix=by_hand(f"Set the nameserver of {host} to {listed(right)} in its network configuration or in DHCP."),
        details={"nodes": nodes, "nameservers": mine, "expected": right, "count": len(failed)},
        host=host,
    )


def _odd_answer(host: str, data: Json, name: str, usual: tuple[str, ...], nodes: list[str]) -> Events:
    """Only etcd's names have one right answer: a load balancer's addresses vary."""
    # A host may resolve its own name to a loopback or link-local address.
    if data["node"].lower() == name:
        return
    mine = data["answers"].get(name)
    if mine and usual and not set(mine) & set(usual):
        yield Finding(
            ODD_ANSWER,
            status=FAIL,
            subject=Ref.on_host(host, name),
            message=f"{name} is {listed(mine)} on {host}, but {listed(usual)} on most hosts. "
            "It dials the wrong member.",
            fix=shell(command("grep", "-F", name, "/etc/hosts"), command("dig", "+short", name), on=Place.HOST)
            + by_hand(f"Correct {name} to {listed(usual)} in /etc/hosts or at the nameserver, whichever is wrong."),
            details={"nodes": nodes},
            host=host,
        )
