"""Readiness checks of a host."""

from __future__ import annotations

from ..._engine.check import Check
from .certificates import host_certificates
from .clock import host_clock
from .disk import host_disk
from .dns import host_dns
from .etcd import host_etcd
from .kubelet import kubelet_config
from .memory import host_memory
from .packages import host_packages
from .services import host_services

CHECKS: tuple[Check, ...] = (
    host_clock,
    host_dns,
    host_etcd,
    host_certificates,
    host_disk,
    host_memory,
    host_services,
    host_packages,
    kubelet_config,
)
