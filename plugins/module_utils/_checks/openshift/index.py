"""Checks of the cluster's version, and of OpenShift 4's own machinery."""

from __future__ import annotations

from ..._engine.check import Check
from .alerts import alerts
from .cluster_operators import cluster_operators
from .cluster_version import cluster_version
from .etcd_health import etcd_health
from .machine_config import machine_config
from .olm_operators import olm_operators
from .upgrade_path import upgrade_path
from .upgradeable import upgradeable

# A wait reports the first finding that it waits for, so those that tell an update's progress come first.
CHECKS: tuple[Check, ...] = (
    upgrade_path,
    cluster_version,
    machine_config,
    cluster_operators,
    upgradeable,
    etcd_health,
    olm_operators,
    alerts,
)
