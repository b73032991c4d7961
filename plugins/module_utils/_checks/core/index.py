"""Core checks of a cluster's workloads, nodes and control plane."""

from __future__ import annotations

from ..._engine.check import Check
from .api_services import api_services
from .component_versions import component_versions
from .control_plane import control_plane
from .daemonset_images import daemonset_images
from .node_health import node_health
from .pod_health import pod_health
from .regressions import regressions
from .workload_rollouts import workload_rollouts

CHECKS: tuple[Check, ...] = (
    control_plane,
    api_services,
    node_health,
    pod_health,
    daemonset_images,
    workload_rollouts,
    component_versions,
    regressions,
)
