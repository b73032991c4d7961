"""Core checks of a cluster's workloads, nodes and control plane."""

from __future__ import annotations

from ..._engine.check import Check
from .daemonset_images import daemonset_images

CHECKS: tuple[Check, ...] = (daemonset_images,)
