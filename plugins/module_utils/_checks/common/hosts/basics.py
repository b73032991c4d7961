"""What the host checks share."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from typing import Any

from ...api import OPENSHIFT3, PRE, BadInput, Code, Events, Examined, Finding, Fix, Gap, Host, NotCarried, Option, Run
from ...api import Status, Unreadable, bounded, stays_behind

# How long a wait gives a service that the upgrade has restarted.
RESTART_PATIENCE = 180


def time_limit(seconds: int) -> dict[str, Option]:
    return {"timeout_seconds": Option(int, seconds, "The time limit of each command on the host.")}


def seconds_for(run: Run) -> int:
    return max(1, run.options["timeout_seconds"])


def require_absolute(paths: Iterable[str], check: str) -> None:
    for path in paths:
        if not path.startswith("/") or not path.isprintable():
            raise BadInput(f"The option paths of {check} takes absolute paths, not '{bounded(path, 80)}'.")


def host_finding(host: Host, code: Code, status: Status, what: str, message: str, fix: Fix, **details: Any) -> Finding:
    """A finding about something on this host, which names the host's node in its details."""
    details = {"nodes": [host.hostname], **details}
    return Finding(code, status=status, subject=host.subject(what), message=message, fix=fix, details=details)


def each_of(parts: Iterable[Events]) -> Events:
    """Judge every part, even if another has lost its evidence."""
    lost: list[Unreadable] = []
    for part in parts:
        try:
            yield from part
        except NotCarried as gap:
            yield Gap(gap.message, gap.fix)
        except Unreadable as error:
            lost.append(error)
    if lost:
        raise lost[0]


def or_else(events: Events, gap: Gap) -> Events:
    """The events and, if they have neither examined nor found anything, the gap that says why."""
    has_answer = False
    for event in events:
        has_answer |= isinstance(event, Examined | Finding | Gap)
        yield event
    if not has_answer:
        yield gap


def is_openshift3(host: Host) -> bool:
    """A separate etcd host has none of OpenShift's files, but the inventory tells."""
    if host.platform:
        return host.platform == OPENSHIFT3
    return bool(host.roles) and "OSEv3" in host.inventory.groups


def is_about_to_be_upgraded(host: Host, run: Run) -> bool:
    return run.phase == PRE and not stays_behind(host, run)


def installer_ignores(host: Host, name: str) -> bool:
    """Whether the inventory turns off this health check of openshift-ansible."""
    disabled = host.inventory.variable("openshift_disable_check") or ""
    names = disabled if isinstance(disabled, list) else str(disabled).split(",")
    return bool({name, "*"} & {str(item).strip() for item in names})


def number_in(value: Any) -> float | None:
    """An inventory variable that is meant for another tool, so nonsense in it is not ours to refuse."""
    try:
        return float(value) if float(value) > 0 else None
    except (TypeError, ValueError):
        return None


def is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
