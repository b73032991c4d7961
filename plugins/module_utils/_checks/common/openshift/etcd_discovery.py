"""How OpenShift 4.1 to 4.3 find etcd: a domain, and the targets of an SRV record in it."""

from __future__ import annotations

import re

from ...api import BadInput, Option, Run, bounded, shell_file

SRV = "_etcd-server-ssl._tcp."
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}")
DOMAIN_OPTION = {
    "etcd_domain": Option(
        str, "", "CLUSTER.BASE_DOMAIN, for the etcd records of OpenShift 4.1 to 4.3. By default, found on the host."
    )
}


def functions() -> str:
    """The probe that defines ug_domain, ug_targets and ug_addresses."""
    return shell_file(__file__, "etcd_discovery.sh")


def given_domain(run: Run, check: str) -> str:
    domain = run.options["etcd_domain"].strip(".")
    return checked_name(domain, f"etcd_domain of {check}") if domain else ""


def checked_name(name: str, option: str) -> str:
    if not NAME.fullmatch(name):
        raise BadInput(f"The option {option} takes host names, not '{bounded(name, 80)}'.")
    return name


def addresses_in(text: str) -> set[str]:
    """From `getent ahosts`, `ip -o addr` or `hostname -I`."""
    return set(re.findall(r"(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*)(?=[\s/]|$)", text))
