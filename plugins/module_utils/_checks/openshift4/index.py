"""Checks of OpenShift 4's own machinery."""

from __future__ import annotations

from ..api import Check
from .alerts.check import alerts
from .cluster_operators import cluster_operators
from .kernel_modules import kernel_modules
from .machine_config.check import machine_config
from .machines import machines
from .node_os import node_os
from .olm_extensions import olm_extensions
from .olm_operators.check import olm_operators
from .olm_subscriptions import olm_subscriptions
from .operator_configs import operator_configs
from .release_images import release_images
from .scc_admission.check import scc_admission
from .upgradeable import upgradeable

CHECKS: tuple[Check, ...] = (
    machine_config,
    cluster_operators,
    upgradeable,
    operator_configs,
    release_images,
    scc_admission,
    machines,
    node_os,
    kernel_modules,
    olm_operators,
    olm_subscriptions,
    olm_extensions,
    alerts,
)
