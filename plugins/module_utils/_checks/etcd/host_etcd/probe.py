"""Find etcd's endpoints and a client certificate in the host's own configuration, and ask each endpoint."""

from __future__ import annotations

import re

from ...api import ETCD, GROUPS, MASTER, BadInput, Moment, Run, bounded, probes, shell_file
from ...common.hosts.basics import seconds_for
from ...common.openshift import etcd_discovery as discovery

_URL = re.compile(r"https?://([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9a-fA-F:]+\]):[0-9]{1,5}")


def etcd_probes(run: Run) -> list[str]:
    options = run.options
    if bool(options["cert_file"]) != bool(options["key_file"]):
        raise BadInput("The options cert_file and key_file of host_etcd go together.")
    block = probes.block(
        shell_file(__file__, "probe.sh"),
        ASK=shell_file(__file__, "ask_health.sh"),
        T=seconds_for(run),
        D=discovery.given_domain(run, "host_etcd"),
        GIVEN=" ".join(map(_checked_url, options["endpoints"])),
        LISTED=" ".join(_from_inventory(run)),
        PEERS="",
        COUNT="1" if Moment.BEFORE_MASTER in run.moments else "",
        CA=options["ca_file"],
        CERT=options["cert_file"],
        KEY=options["key_file"],
    )
    return [discovery.functions(), block]


def _checked_url(url: str) -> str:
    if not _URL.fullmatch(url.rstrip("/")):
        # What stands before an @ may be a password.
        shown = bounded(url.rpartition("@")[2], 80)
        raise BadInput(f"The option endpoints of host_etcd takes URLs such as https://HOST:2379, not '{shown}'.")
    return url.rstrip("/")


def _from_inventory(run: Run) -> list[str]:
    """The last resort, since the address by which Ansible reaches a host need not be one that etcd listens on."""
    inventory = probes.inventory_of(run)
    if not {*GROUPS[MASTER], *GROUPS[ETCD]} & set(inventory.groups):
        return []
    addresses = inventory.members(ETCD).values()
    urls = [f"https://[{address}]:2379" if ":" in address else f"https://{address}:2379" for address in addresses]
    return [url for url in urls if _URL.fullmatch(url)]
