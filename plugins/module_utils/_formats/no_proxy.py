"""NO_PROXY: the hosts to reach without a proxy. openshift-ansible adds to them at every upgrade."""

from __future__ import annotations

import contextlib
from ipaddress import ip_address, ip_network


def is_no_proxy(key: str) -> bool:
    return key.upper() == "NO_PROXY"


def hosts_in(value: str) -> set[str]:
    return {host.strip().lower() for host in value.split(",")} - {""}


def exempts(value: str, host: str, port: int) -> bool:
    """As Go reads it, and so kubectl."""
    return any(entry == "*" or _takes(entry, host.lower(), port) for entry in hosts_in(value))


def _takes(entry: str, host: str, port: int) -> bool:
    name = entry if entry.count(":") > 1 and "]" not in entry else entry.removesuffix(f":{port}")
    with contextlib.suppress(ValueError):
        address = ip_address(host)
        with contextlib.suppress(ValueError):
            return address in ip_network(name.strip("[]"), strict=False)
        return False
    # With a dot or *. ahead of it, a domain stands only for the names below it.
    return host.endswith(name.lstrip("*")) if name.startswith((".", "*.")) else f".{host}".endswith(f".{name}")


def keeps(key: str, old: str, new: str | None) -> bool:
    """Whether a variable's new value has lost nothing of the old one."""
    return hosts_in(old) <= hosts_in(new or "") if is_no_proxy(key) else new == old
