"""The action of the host modules."""

from __future__ import annotations

from ...module_utils._checks.registry import CHECKS
from ...module_utils._evidence.script import COMMANDS_IN_TURN, read_shell_files
from ...module_utils._model.results import Json, Result, row_record
from ...module_utils._model.statuses import SKIP
from ...module_utils._run.gate import RUN, FailOn, gated
from ...module_utils._run.host import check_host
from ...module_utils._run.options import as_selection
from ...module_utils._run.selection import select
from .._report.node_progress import recall_gate
from .._report.recall import recall, with_problem
from .base import GuardAction
from .bastion import is_jump_host
from .preloading import preload
from .shell import host_access, host_root

read_shell_files()
preload("cryptography.x509")


class HostAction(GuardAction):
    def perform(self, params: Json, task_vars: Json) -> Result:
        fail_on = FailOn.parse(params["fail_on"])
        access = host_access(self, task_vars, _probe_seconds(as_selection(self.module, params)))
        if is_jump_host(access.name, task_vars):
            row = row_record(RUN, access.name, SKIP, reason="Kubespray's jump host is no part of the cluster.")
            return gated({"verdict": SKIP, "checks": [row], "findings": []}, fail_on)
        params["root"] = host_root(self, params["root"])
        recorded, problem = recall(params["baseline"], params["phase"], access.name)
        recorded |= recall_gate(params, access.name, "host")
        result = check_host(access, as_selection(self.module, params), recorded, self.show_progress)
        result["observations"]["policy"] = params.get("policy")
        if self.connection.transport == "local" and "ansible_connection" not in task_vars["hostvars"][access.name]:
            result["observations"]["local_root"] = params["root"]
        return gated(with_problem(result, problem), fail_on)


def _probe_seconds(params: Json) -> int:
    """Probes run side by side, and some follow the others."""
    selection = select(CHECKS, params)
    limits = [selection.options[check.id].get("timeout_seconds", 0) for check in CHECKS if selection.lists(check)]
    return COMMANDS_IN_TURN * int(max(limits, default=0))
