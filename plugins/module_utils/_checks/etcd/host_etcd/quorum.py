"""Whether etcd can spare this host's member, by the members that it lists itself. That takes no API server."""

from __future__ import annotations

import json
from dataclasses import replace

from ...api import FAIL, Code, Effect, Events, Host, Note, by_hand, counted, dig, entries, excerpt, listed
from ...common.hosts.basics import RESTART_PATIENCE, host_finding

LAST_SPARE = Code(
    "last_spare",
    "etcd would lose its quorum without the member on this host, because another is already down.",
    [Effect.ETCD_DEGRADED],
    severity=[FAIL],
    fix="Get the other member running again, or replace it, before this host is upgraded.",
)
_PROBE = "member "
# curl's exit statuses for a name that does not resolve, a refused connection and silence.
_NOT_THERE = (6, 7, 28)


def quorum_without(host: Host) -> Events:
    for own, text in host.sent("members of ").items():
        try:
            members = entries({"members": json.loads(text)}, "members")
        except ValueError:
            yield Note(f"{own} did not list etcd's members, so this host did not count them.")
            return
        voters = [member for member in members if not member.get("isLearner")]
        others = [member for member in voters if own not in dig(member, "peerURLs", [])]
        down = [excerpt(dig(one, "name", ""), 100) for one in others if not _answers(host, dig(one, "peerURLs", []))]
        quorum = len(voters) // 2 + 1
        # With one member or two, every upgrade has the API away for a moment.
        if down and len(others) < len(voters) and len(others) - len(down) < quorum:
            message = (
                f"etcd has {counted(len(voters), 'member')}, and needs {quorum}. With no answer from {listed(down)}, "
                "it loses its quorum if this host's member stops, and then the API stops too."
            )
            fix = by_hand(f"First get {listed(down)} running again, or replace that member.")
            finding = host_finding(host, LAST_SPARE, FAIL, "etcd quorum", message, fix, count=len(down))
            yield replace(finding, patience=RESTART_PATIENCE, affects={finding.subject})


def _answers(host: Host, urls: list[str]) -> bool:
    """A member whose address was not asked is not taken for down."""
    asked = [probe for url in urls if (probe := f"{_PROBE}{url}") in host.commands(_PROBE)]
    return not asked or any(host.output(probe).status not in _NOT_THERE for probe in asked)
