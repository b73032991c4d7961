"""Check one cluster of a fleet and write its report: in one task, so that it costs one line on the console."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import TypedDict, cast

from ...module_utils._formats.values import as_bool, as_choice
from ...module_utils._model.errors import BadInput
from ...module_utils._model.plan import AUTO, PHASES, POST, PRE
from ...module_utils._model.results import FindingRecord, Json, Result
from ...module_utils._run.entry import run_named
from ...module_utils._run.options import SPECS
from ...module_utils._run.waiting import Progress
from .._actions.arguments import validated
from .._actions.check_again import with_check_again
from .._actions.pipeline import check_with_baseline, publish
from .._jobs.artifacts import packed_baseline
from .._jobs.carrying import restore
from .._report.about_run import options_finding
from .._report.files import withdraw_report
from .._report.joining import Joined
from .._report.options import ReportOptions, baseline_path
from .overview import PAGE, entry_of
from .places import fleet_folder, member_folder
from .shape import ClusterEntry

_NAMES = {PRE: "pre_upgrade", POST: "post_upgrade", AUTO: "diagnose"}
_OPTION_OF = {"api_host": "host"}


class MemberResult(TypedDict):
    entry: ClusterEntry
    carried: str | None


def check_member(
    host: str, settings: Json, mistakes: Sequence[FindingRecord], carried: object, progress: Progress
) -> MemberResult:
    """`mistakes` are findings about its variables. With any, no cluster is read: it may be the wrong one."""
    joined, folder = Joined(findings=list(mistakes)), member_folder(settings, host)
    options: ReportOptions = {"name": _NAMES[AUTO], "baseline_mode": "ignore", "report_dir": str(folder)}
    carry = False
    try:
        phase = as_choice(settings.get("phase") or AUTO, "upgrade_guard_phase", (*PHASES, AUTO))
        options |= {"name": _NAMES[phase], "phase": None if phase == AUTO else phase}
        options = cast(ReportOptions, _options_of("report", {**settings, **options}))
        carry = as_bool(settings.get("carry_baseline") or False, "upgrade_guard_carry_baseline")
        withdraw_report(folder, _NAMES[phase])
        if not mistakes:
            baseline = None if phase == AUTO else baseline_path(options)
            if baseline and carry:
                joined.findings += restore(carried, baseline, phase)
            joined.add_result(_check(settings | {"phase": phase, "baseline": baseline}, progress))
            options["baseline_mode"] = "update" if baseline else "ignore"
    except BadInput as error:
        joined.findings.append(options_finding(error))
    overview = os.path.relpath(fleet_folder(settings) / PAGE, folder)
    # The fleet's playbook, limited to this cluster, would write an overview without the others.
    again = partial(with_check_again, settings={**settings, "report_dir": str(folder)}, arguments={})
    report, files = publish(joined, options, fleet={"name": host, "overview": overview}, conclude=again)
    return {
        "entry": entry_of(host, report, files[0] if files else None),
        "carried": packed_baseline(report) if carry else None,
    }


def _check(settings: Json, progress: Progress) -> Result:
    wait = settings.get("wait_timeout") if settings["phase"] == POST else None
    policy = {"fail_on": settings.get("fail_on")}
    params = _options_of("cluster_checks", settings | {"fail_on": [], "policy": policy, "wait_timeout": wait})
    return check_with_baseline(params, lambda options: run_named("cluster_checks", options, progress=progress))


def _options_of(module: str, settings: Json) -> Json:
    """Those of the settings that are options of the module, converted as a task's would be."""
    options = {_OPTION_OF.get(name, name): value for name, value in settings.items()}
    return validated(module, {name: value for name, value in options.items() if name in SPECS[module]})
