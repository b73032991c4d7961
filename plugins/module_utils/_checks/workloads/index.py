"""Checks of pods, their rollouts, and what lets them move."""

from __future__ import annotations

from ..api import Check
from .ceph_health import ceph_health
from .daemonset_images.check import daemonset_images
from .disruption_budgets.check import disruption_budgets
from .drain_capacity import drain_capacity
from .pod_health import pod_health
from .pod_return import pod_return
from .regressions.check import regressions
from .storage import storage
from .virtual_machines import virtual_machines
from .volume_drivers import volume_drivers
from .workload_rollouts.check import workload_rollouts

CHECKS: tuple[Check, ...] = (
    pod_health,
    daemonset_images,
    workload_rollouts,
    regressions,
    disruption_budgets,
    drain_capacity,
    pod_return,
    storage,
    ceph_health,
    virtual_machines,
    volume_drivers,
)
