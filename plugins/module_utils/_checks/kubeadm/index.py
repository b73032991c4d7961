"""Checks of the files that kubeadm writes, and of the configuration that it writes them from."""

from __future__ import annotations

from ..api import Check
from .kubeadm_config import kubeadm_config
from .manifest_changes import manifest_changes
from .static_manifests.check import static_manifests

CHECKS: tuple[Check, ...] = (
    kubeadm_config,
    manifest_changes,
    static_manifests,
)
