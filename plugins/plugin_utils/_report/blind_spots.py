"""What a run cannot tell although each of its checks did its work, because of what it was not given."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from ...module_utils._checks.common.target.versions import reaches
from ...module_utils._checks.control_plane.cluster_version.check import NOT_AT_TARGET, cluster_version
from ...module_utils._formats.objects import dig
from ...module_utils._model.findings import ERROR, FAIL, PASS, UNKNOWN, WARN, Finding
from ...module_utils._model.fixes import by_hand
from ...module_utils._model.plan import BASELINE, CURRENT, DESIRED, GIVEN, PRE, Plan
from ...module_utils._model.refs import WHOLE_CLUSTER
from ...module_utils._model.results import finding_record
from ...module_utils._model.versions import parse_version
from .about_run import BAD_BASELINE, NOT_VISITED, NOTHING_TO_COMPARE, has_code, run_finding
from .baseline import Baseline
from .joining import Joined
from .stages import held_target


def add_nothing_to_compare(joined: Joined, plan: Plan, baseline: Baseline | None, path: Path) -> None:
    """A healthy cluster is no sign of an upgrade. A run that leaves out cluster_version does not ask for one."""
    if plan.target.origin in (GIVEN, BASELINE) or (baseline and baseline["target"]):
        return
    if not (joined.plans and plan.asks_for(cluster_version.id)) or any(
        has_code(f, BAD_BASELINE) for f in joined.findings
    ):
        return
    version = dig(joined.cluster, "version") or "what it runs"
    message = f"No target was given, and there is no baseline of this upgrade at {path}, "
    message += f"so nothing shows that the cluster was meant to run {version}."
    remedy = "Run this from the folder of the pre-check, or set upgrade_guard_target_version."
    joined.findings.append(run_finding(NOTHING_TO_COMPARE, "upgrade", message, remedy, UNKNOWN))


def add_unvisited_hosts(joined: Joined, baseline: Baseline) -> None:
    accounted_for = {*joined.hosts, *(host for _check, host in joined.rows), *(f["host"] for f in joined.findings)}
    message = "A host of the baseline was not checked, so what the upgrade did to it is not known."
    remedy = "Give -i the inventory of the pre-check. If the host was removed on purpose, waive this."
    for host in baseline["hosts"]:
        if host not in accounted_for:
            joined.add_about_host(host, run_finding(NOT_VISITED, host, message, remedy, UNKNOWN, host))


def add_hosts_with_another_baseline(joined: Joined, baseline: Baseline, path: Path) -> None:
    """A host's checks compare with the baseline that its own variables name."""
    remedy = "Give every host and task the same baseline and report folder."
    for host, plan in joined.plans:
        if not (host and plan.baseline):
            continue
        if plan.phase == PRE and os.path.realpath(plan.baseline["path"]) != os.path.realpath(path):
            message = (
                f"Its record is in {path}, but its checks are given another baseline, where they will not find it."
            )
            joined.findings.append(run_finding(BAD_BASELINE, host, message, remedy, WARN, host))
        elif plan.phase != PRE and host in baseline["hosts"] and plan.baseline["created_at"] != baseline["created_at"]:
            message = f"Its record is in {path}, but its checks were given another baseline, and so compared nothing."
            joined.findings.append(run_finding(BAD_BASELINE, host, message, remedy, ERROR, host))


def held_to_baseline(joined: Joined, plan: Plan, baseline: Baseline) -> Plan:
    """In a playbook of one's own, only the report may have the baseline. An upgrade that never ran must still fail."""
    was_checked = dig(joined.rows.get((cluster_version.id, None)), "status") in (PASS, WARN)
    if not was_checked or plan.target.origin not in (CURRENT, DESIRED):
        return plan
    running, target = parse_version(dig(joined.cluster, "version")), held_target(baseline, joined)
    if running and target.version and target.origin == BASELINE and not reaches(running, target.version):
        message = f"The cluster runs {running}, but the target is {target.version} (from the baseline)."
        fix = by_hand("Run the upgrade, or find in its output where it stopped. If the target is wrong, correct it.")
        finding = Finding(NOT_AT_TARGET, status=FAIL, subject=WHOLE_CLUSTER, message=message, fix=fix)
        joined.findings.append(finding_record(cluster_version.id, finding))
    return replace(plan, target=target)
