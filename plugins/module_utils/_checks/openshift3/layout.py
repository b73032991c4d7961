"""Where OpenShift 3 keeps its files, and which of them a host really uses."""

from __future__ import annotations

from ..api import EMPTY, FILE, Host, Version

# The enterprise product's files win over the community's, as they do for the sync pod.
FLAVOURS = ("atomic-openshift", "origin")
NODE_SYSCONFIGS = tuple(f"/etc/sysconfig/{flavour}-node" for flavour in FLAVOURS)
MASTER_ENV = "/etc/origin/master/master.env"
NODE_DIR = "/etc/origin/node"


def is_310_or_later(version: Version | None) -> bool:
    """3.10 moved the masters into static pods, and the nodes' configuration into ConfigMaps."""
    return version is not None and version.series >= (3, 10)


def is_before_310(version: Version | None) -> bool:
    return version is not None and version.series < (3, 10)


def node_sysconfig(host: Host) -> str | None:
    """A folder of that name does not count: the container runtime makes one for a hostPath that is missing."""
    return next((path for path in NODE_SYSCONFIGS if host.state(path) in (FILE, EMPTY)), None)


def node_service(sysconfig: str) -> str:
    return sysconfig.rpartition("/")[2]
