"""Checks of etcd, through the API and from the hosts."""

from __future__ import annotations

from ..api import Check
from .backups import etcd_backup, host_etcd_backup
from .etcd_health.check import etcd_health
from .etcd_version import etcd_version, host_etcd_version
from .host_etcd.check import host_etcd

CHECKS: tuple[Check, ...] = (
    etcd_health,
    host_etcd,
    etcd_version,
    host_etcd_version,
    etcd_backup,
    host_etcd_backup,
)
