"""Checks of the files that OpenShift 3 keeps on its hosts."""

from __future__ import annotations

from ..._engine.check import Check
from .credentials import sysconfig_credentials
from .node_config import node_config

CHECKS: tuple[Check, ...] = (sysconfig_credentials, node_config)
