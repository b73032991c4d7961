"""Checks of OpenShift 3: its components, and the files that it keeps on its hosts."""

from __future__ import annotations

from ..api import Check
from .component_versions import component_versions
from .credentials.check import sysconfig_credentials
from .default_sccs import default_sccs
from .gluster_bricks import gluster_bricks
from .master_config import master_config
from .node_config.check import node_config
from .node_name import node_name
from .rhel_kernel import rhel_kernel
from .upgrader_inventory.check import upgrader_inventory

CHECKS: tuple[Check, ...] = (
    sysconfig_credentials,
    node_config,
    node_name,
    upgrader_inventory,
    master_config,
    rhel_kernel,
    gluster_bricks,
    default_sccs,
    component_versions,
)
