"""Put the play's inventory into the fixes that run an upgrader's playbook, where it is that upgrader's own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._model.fixes import Fix
from ...module_utils._model.playbooks import needs_inventory, with_inventory
from ...module_utils._model.results import Json
from .arguments import plain

# The masters' group, and a variable that an inventory which was written only for these checks has no use for.
# To upgrade with such an inventory would reset the cluster's settings.
_MARKS = (
    ("masters", "openshift_deployment_type"),
    ("kube_control_plane", "kube_network_plugin"),
    ("kube-master", "kube_network_plugin"),
)
# A hook and AWX give the play a copy of the inventory, which is gone when the fix is read.
_OF_A_COPY = ("upgrade_guard_hook_name", "awx_job_id", "tower_job_id")


def name_inventory(result: Json, task_vars: Mapping[str, Any]) -> None:
    for finding in result.get("findings", ()):
        if "fix" not in finding:
            continue
        fix = Fix.from_record(finding["fix"])
        if any(map(needs_inventory, fix.steps)) and (sources := _sources(task_vars)):
            fix = with_inventory(fix, sources)
            finding |= {"fix": fix.record(), "remedy": str(fix)}


def _sources(task_vars: Mapping[str, Any]) -> list[str]:
    if any(name in task_vars for name in _OF_A_COPY):
        return []
    groups, hostvars = task_vars["groups"], task_vars["hostvars"]
    if not any(variable in hostvars[host] for group, variable in _MARKS for host in groups.get(group, ())[:1]):
        return []
    return list(plain(task_vars.get("ansible_inventory_sources") or []))
