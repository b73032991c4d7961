from __future__ import annotations

import os
from typing import cast

from ansible import context

from ..module_utils._formats.values import as_bool
from ..module_utils._model.errors import BadInput
from ..module_utils._model.results import Json
from ..module_utils._model.text import counted
from ..plugin_utils._actions.base import GuardAction
from ..plugin_utils._actions.check_again import with_check_again
from ..plugin_utils._actions.node_gate import NodeGate
from ..plugin_utils._actions.pipeline import publish
from ..plugin_utils._actions.play_hosts import PlayHosts, add_forgotten_hosts
from ..plugin_utils._actions.preloading import preload
from ..plugin_utils._actions.variables import misspelt, read_settings, unknown_warnings
from ..plugin_utils._jobs.artifacts import report_artifacts
from ..plugin_utils._render.console import render_console
from ..plugin_utils._render.page import compile_templates
from ..plugin_utils._report.about_run import empty_settings
from ..plugin_utils._report.joining import Joined, any_skipped, flattened
from ..plugin_utils._report.options import ReportOptions
from ..plugin_utils._report.output import refuse_baseline_among_reports
from ..plugin_utils._report.shape import Report

compile_templates()
preload()


class ActionModule(GuardAction):
    module = "report"

    def perform(self, params: Json, task_vars: Json) -> Json:
        if os.sep in (params["name"] or "") or params["name"] == "baseline":
            raise BadInput(f"name must be a plain file name, and not the baseline's: '{params['name']}' will not do.")
        options = cast(ReportOptions, params)
        refuse_baseline_among_reports(options)
        carry = as_bool(params["carry_baseline"], "carry_baseline")
        joined, variables = Joined(), set(task_vars)
        for result in flattened(params["results"]):
            joined.add_result(result)
        if params["host_results"]:
            hosts = PlayHosts(self, task_vars, params["host_results"])
            hosts.add_to(joined, params["phase"])
            variables |= hosts.variable_names
        else:
            # A skipped result does not say whose it is.
            add_forgotten_hosts(joined, task_vars, bool(self.task.run_once) and not any_skipped(params["results"]))
        joined.mappings = {name: set(value) for name, value in task_vars.items() if isinstance(value, dict)}
        settings, mistakes = read_settings(task_vars, self.templar)
        joined.findings += misspelt(variables) + mistakes + empty_settings(settings)
        for warning in unknown_warnings(variables):
            self.display.warning(warning)
        gate = NodeGate(self, task_vars, params["gate"], joined) if params["gate"] else None
        if gate:
            gate.prepare(params["phase"])

        def conclude(report: Report) -> Report:
            report = gate.conclude(report) if gate else report
            # Only the roles take the cluster from the variables. For other tasks, the command could check another.
            is_of_role = "_upgrade_guard_name" in task_vars
            return with_check_again(report, settings, context.CLIARGS) if is_of_role else report

        report, files = publish(joined, options, task_vars["groups"]["all"], conclude=conclude)
        summary = render_console(report, files)
        self.show(summary)
        artifacts = report_artifacts(report, carry)
        result = {**report, "changed": False, "files": files, "summary": summary, "artifacts": artifacts}
        why_stopped = gate.why_stopped if gate else _why_stopped
        return {**result, "failed": True, "msg": why_stopped(report, files)} if report["blocked"] else result


def _why_stopped(report: Report, files: list[str]) -> str:
    blocking = [finding for finding in report["findings"] if finding["blocking"]]
    where = f"See the summary above, or {files[0]}" if files else f"{blocking[0]['subject']}: {blocking[0]['message']}"
    return f"Stopped by {counted(len(blocking), 'finding')} of {report['name']}. {where}"
