"""Checks of what is installed on top of Kubernetes."""

from __future__ import annotations

from ..api import Check
from .addon_versions.check import addon_versions
from .core_addons import core_addons
from .helm_releases.check import helm_releases

CHECKS: tuple[Check, ...] = (core_addons, addon_versions, helm_releases)
