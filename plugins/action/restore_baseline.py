from __future__ import annotations

from pathlib import Path

from ..module_utils._model.results import Json, Result
from ..module_utils._model.statuses import ERROR, PASS
from ..module_utils._run.gate import FailOn, gated
from ..plugin_utils._actions.base import GuardAction
from ..plugin_utils._jobs.carrying import restore


class ActionModule(GuardAction):
    module = "restore_baseline"

    def perform(self, params: Json, task_vars: Json) -> Result:
        findings = restore(params["carried"], Path(params["baseline"]).absolute(), params["phase"])
        verdict = ERROR if findings else PASS
        return gated({"phase": params["phase"], "verdict": verdict, "checks": [], "findings": findings}, FailOn())
