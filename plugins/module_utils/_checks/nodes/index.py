"""Checks of the Nodes, and of the hosts beneath them."""

from __future__ import annotations

from ..api import Check
from .host_certificates.check import host_certificates
from .host_clock import host_clock
from .host_disk import host_disk
from .host_dns.check import host_dns
from .host_memory import host_memory
from .host_packages.check import host_packages
from .host_services.check import host_services
from .kubelet_config.check import kubelet_config
from .kubelet_edits import kubelet_edits
from .kubelet_restart.check import kubelet_restart
from .node_health import node_health
from .node_runtime import node_runtime
from .pending_csrs.check import pending_csrs
from .version_skew.check import version_skew

CHECKS: tuple[Check, ...] = (
    node_health,
    version_skew,
    pending_csrs,
    host_clock,
    host_dns,
    host_certificates,
    host_disk,
    host_memory,
    host_services,
    host_packages,
    kubelet_config,
    kubelet_edits,
    kubelet_restart,
    node_runtime,
)
