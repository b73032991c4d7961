"""openshift-ansible as the checks see it: which release will run, on what inventory, and on what sort of host."""

from __future__ import annotations

from typing import Any

from ...._evidence.installers.openshift import NODE_SYSCONFIGS
from ...api import CURRENT, EMPTY, FILE, PRE, WARN, Host, Inventory, NotApplicable, Run, Status, Version
from ..target.versions import severity

V310, V311 = RELEASES = ("3.10", "3.11")


def release_for(run: Run) -> str | None:
    """The release of openshift-ansible that is about to run, if its refusals are known."""
    # On 3.11, the last minor, nothing says that an upgrade is meant unless a target is given.
    if run.target is None or run.phase != PRE or run.target_origin == CURRENT:
        return None
    series = f"{run.target.major}.{run.target.minor}"
    return series if series in RELEASES else None


def require_release(run: Run) -> str:
    if release := release_for(run):
        return release
    raise NotApplicable("Applies before an upgrade with the target 3.10 or 3.11.")


def refusal_status(run: Run, certain: bool = True) -> Status:
    """A refusal that a variable which we cannot see may lift only warns."""
    return severity(run) if certain else WARN


def is_its_inventory(host: Host) -> bool:
    """Whether the upgrader's variables are to be expected here, or in another inventory."""
    return "OSEv3" in host.inventory.groups or any(name.startswith("openshift_") for name in host.inventory.names())


def deployment_type(inventory: Inventory) -> Any:
    return inventory.variable("openshift_deployment_type") or inventory.variable("deployment_type")


def is_on(host: Host, name: str, default: bool = False) -> bool:
    value = host.inventory.variable(name)
    return default if value in (None, "") else str(value).lower() in ("true", "yes", "y", "on", "1")


def is_310_or_later(version: Version | None) -> bool:
    """3.10 moved the masters into static pods, and the nodes' configuration into ConfigMaps."""
    return version is not None and version.series >= (3, 10)


def is_before_310(version: Version | None) -> bool:
    return version is not None and version.series < (3, 10)


def node_sysconfig(host: Host) -> str | None:
    """A folder of that name does not count: the container runtime makes one for a hostPath that is missing."""
    return next((path for path in NODE_SYSCONFIGS if host.state(path) in (FILE, EMPTY)), None)
