"""Checks of the control plane: its version, its parts, and what it calls."""

from __future__ import annotations

from ..api import Check
from .api_services import api_services
from .certificates import certificates
from .cluster_version.check import cluster_version
from .component_flags.check import component_flags
from .control_plane.check import control_plane
from .host_static_pods.check import host_static_pods
from .removed_apis.check import removed_apis
from .upgrade_path.check import upgrade_path
from .webhooks.check import webhooks

CHECKS: tuple[Check, ...] = (
    upgrade_path,
    cluster_version,
    control_plane,
    api_services,
    removed_apis,
    webhooks,
    certificates,
    component_flags,
    host_static_pods,
)
