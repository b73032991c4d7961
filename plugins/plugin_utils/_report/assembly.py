"""From joined results to the report. docs/report.schema.json describes its shape."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from ...module_utils._formats.objects import dig, format_time
from ...module_utils._model.plan import POST, PRE, Plan
from ...module_utils._model.results import FindingRecord, Row, in_order
from ...module_utils._model.statuses import ERROR, FAIL, PASS, SKIP, UNKNOWN, verdict_of, worst
from ...module_utils._run.gate import nothing_examined
from .._rehearsal.rehearsal import rehearse
from .._upgrader.findings import add_upgrader_findings
from .._upgrader.links import link_upgrader
from . import blind_spots
from .about_run import BAD_INPUT, NOT_VISITED, has_code, run_finding
from .baseline import Baseline
from .causes import link_causes
from .changes import mark_changes, resolved_since
from .comparing import compare_all
from .differences import add_differences
from .foretold import mark_foretold
from .holding import hold_further_upgrades
from .joining import Joined, RowKey, wrong_cluster
from .lifecycle import Lifecycle
from .options import ReportOptions, baseline_path
from .policy import Policies
from .recording import without_rebuilt_hosts
from .shape import Report, ReportedHost

FORMAT_VERSION = 1


def assemble(joined: Joined, options: ReportOptions, now: datetime, inventory: Sequence[str] = ()) -> Report:
    """The baseline is read, and written, on the way."""
    plan, mode = replace(joined.plan, phase=_phase(joined, options.get("phase"))), options["baseline_mode"]
    lifecycle = Lifecycle(baseline_path(options), joined, now, inventory)
    policies = Policies(options, joined, now.date())
    joined.findings += wrong_cluster(joined)
    if not joined.one_host:
        blind_spots.add_unread_cluster(joined)
        blind_spots.add_nodes_without_a_host(joined, inventory)
    blind_spots.add_skipped_hosts(joined)
    if plan.phase == POST and mode != "ignore":
        lifecycle.open(required=bool(options.get("baseline")))
        plan = _against_baseline(joined, plan, lifecycle)
    before = without_rebuilt_hosts(lifecycle.baseline, joined) if lifecycle.baseline else None
    compare_all(joined, plan, before)
    rehearsal = rehearse(joined, plan, options.get("target_programs"))
    add_upgrader_findings(joined, plan, options, before, now)
    _judge(joined, before, policies)
    all_visited = not joined.one_host and not any(has_code(finding, NOT_VISITED) for finding in joined.findings)
    if mode == "update":
        _update_baseline(lifecycle, plan, _has_passed(joined, policies), all_visited)
    late = [*joined.findings, *add_differences(joined, before), *policies.idle_waivers(all_visited)]
    findings = link_causes(in_order(policies.apply(finding) for finding in late), joined.machine_of())
    findings = link_upgrader(findings)
    hold_further_upgrades(findings)
    if before:
        mark_foretold(findings, before, joined.machine_of())
    came_true = {earlier["id"] for finding in findings for earlier in finding.get("foretold_by", ())}
    rows = _rows(joined, findings)
    uses_baseline = mode != "ignore" and (mode, plan.phase) != ("read", PRE)
    return {
        "format_version": FORMAT_VERSION,
        "name": options.get("name") or f"{plan.phase}_upgrade",
        "phase": plan.phase,
        "state": joined.state,
        "generated_at": format_time(now),
        "verdict": verdict_of([*(row["status"] for row in rows), *(f["status"] for f in findings if not f["waiver"])]),
        "blocked": any(finding["blocking"] for finding in findings),
        "fail_on": list(policies.general.fail_on.statuses),
        "only_new": policies.general.only_new,
        "scope": plan.scope,
        "selection": {"only": list(plan.only), "skip": list(plan.skip)},
        "cluster": joined.cluster,
        "target": plan.target.describe(),
        "inventory": bool(inventory or joined.hosts),
        "hosts": _hosts(joined),
        "baseline": lifecycle.describe(bool(before)) if uses_baseline else None,
        "rehearsal": rehearsal,
        "checks": rows,
        "findings": findings,
        "resolved": resolved_since(before, joined, came_true) if before else [],
        "rollouts": [rollout for data in joined.observations.values() for rollout in dig(data, "rollouts", [])],
    }


def _judge(joined: Joined, before: Baseline | None, policies: Policies) -> None:
    """Mark each finding as new or not, waived or not, and blocking or not."""
    joined.findings = in_order(joined.findings)
    if before:
        mark_changes(joined.findings, before)
    for finding in joined.findings:
        policies.apply(finding)
    # An error says better why nothing was examined, unless it has been waived.
    if not any(finding["status"] == ERROR and not finding["waiver"] for finding in joined.findings):
        joined.findings += map(policies.apply, nothing_examined(_rows(joined, joined.findings), "run"))


def _update_baseline(lifecycle: Lifecycle, plan: Plan, passed: bool, all_visited: bool) -> None:
    joined = lifecycle.joined
    if plan.phase == PRE and joined.phases <= {PRE}:
        lifecycle.record()
        if lifecycle.baseline:
            blind_spots.add_hosts_with_another_baseline(joined, lifecycle.baseline, lifecycle.path)
    elif plan.phase == POST and not joined.one_host:
        lifecycle.conclude(plan, passed, all_visited)


def _against_baseline(joined: Joined, plan: Plan, lifecycle: Lifecycle) -> Plan:
    baseline, path = lifecycle.baseline, lifecycle.path
    if baseline:
        blind_spots.add_hosts_with_another_baseline(joined, baseline, path)
        plan = blind_spots.held_to_baseline(joined, plan, baseline)
        blind_spots.fail_if_unchanged(joined, baseline)
    if not joined.one_host:
        blind_spots.add_nothing_to_compare(joined, plan, baseline, path)
        if baseline:
            blind_spots.add_unvisited_hosts(joined, baseline)
    return plan


def with_failure(report: Report, finding: FindingRecord) -> Report:
    """For what goes wrong once the report is made."""
    findings = [*link_causes([{**finding, "blocking": True}], {}), *report["findings"]]
    return {**report, "verdict": worst([report["verdict"], ERROR]), "blocked": True, "findings": findings}


def _phase(joined: Joined, given: str | None) -> str:
    phase = given or min(joined.phases, default=POST)
    if joined.phases - {phase}:
        message = f"The report is for the phase {phase}, but some of its results are from the other."
        joined.findings.append(run_finding(BAD_INPUT, "phase", message, "Give every task the same phase."))
    return phase


def _has_passed(joined: Joined, policies: Policies) -> bool:
    """An empty fail_on lets the play go on, but does not make the upgrade a success."""
    return not any(
        finding["blocking"] or (finding["status"] in (FAIL, ERROR) and not policies.of(finding).excuses(finding))
        for finding in joined.findings
    )


def _rows(joined: Joined, findings: Sequence[FindingRecord]) -> list[Row]:
    by_row: dict[RowKey, list[FindingRecord]] = defaultdict(list)
    for finding in findings:
        by_row[finding["check"], finding["host"]].append(finding)
    return [
        {
            **row,
            "status": worst(map(_counted_as, by_row[key])) if by_row[key] else row["status"],
            "waived": sum(bool(finding["waiver"]) for finding in by_row[key]),
        }
        for key, row in joined.rows.items()
    ]


def _counted_as(finding: FindingRecord) -> str:
    """Waiving what could not be seen does not make it a pass."""
    if not finding["waiver"]:
        return finding["status"]
    return SKIP if finding["status"] in (ERROR, UNKNOWN) else PASS


def _hosts(joined: Joined) -> list[ReportedHost]:
    node_of = joined.node_of()
    return [
        {
            "name": name,
            "platform": host.get("platform"),
            "roles": host.get("roles", []),
            "version": host.get("version"),
            "node": node_of.get(name),
        }
        for name, host in joined.hosts.items()
    ]
