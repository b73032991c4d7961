"""What a run cannot tell although each of its checks did its work, because of what it was not given."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from ...module_utils._checks.common.target.versions import reaches
from ...module_utils._checks.control_plane.cluster_version.check import NOT_AT_TARGET, UNCHANGED, cluster_version
from ...module_utils._checks.registry import BY_ID
from ...module_utils._evidence.description import NodeFinder
from ...module_utils._formats.objects import dig
from ...module_utils._model.findings import Finding
from ...module_utils._model.fixes import by_hand
from ...module_utils._model.plan import BASELINE, CURRENT, DESIRED, GIVEN, MOVED, OPENSHIFT4, PRE, Plan
from ...module_utils._model.refs import WHOLE_CLUSTER
from ...module_utils._model.results import Json, evidence_of, finding_record, row_record
from ...module_utils._model.statuses import ERROR, FAIL, PASS, SKIP, UNKNOWN, WARN
from ...module_utils._model.text import counted, listed
from ...module_utils._model.versions import Version, parse_version
from ...module_utils._run.gate import RUN, examined_something
from ...module_utils._run.target import has_advanced
from .about_run import (
    ALL_SKIPPED,
    BAD_BASELINE,
    CLUSTER_NOT_READ,
    NO_BASELINE,
    NOT_IN_INVENTORY,
    NOT_VISITED,
    NOTHING_TO_COMPARE,
    has_code,
    run_finding,
)
from .baseline import Baseline
from .joining import Joined
from .signs import states_of
from .stages import held_target

_REGRESSIONS = "regressions"


def add_unread_cluster(joined: Joined) -> None:
    """Sound hosts say nothing of the cluster. Where they were not examined either, `nothing_examined` says so."""
    if joined.cluster_unread and not dig(joined.cluster, "version") and examined_something(joined.rows.values()):
        message = f"No cluster was read, so only the hosts were checked. {joined.cluster_unread}"
        remedy = (
            "Log in, or set upgrade_guard_kubeconfig or upgrade_guard_source. "
            "To check the hosts alone, name their checks in upgrade_guard_only."
        )
        joined.findings.append(run_finding(CLUSTER_NOT_READ, "cluster", message, remedy))


def add_nodes_without_a_host(joined: Joined, inventory: Sequence[str]) -> None:
    """OpenShift 4 manages its own machines, and an inventory holds only its RHEL workers."""
    node_of = joined.node_of()
    was_checked = any(host in node_of and row["status"] != SKIP for (_check, host), row in joined.rows.items())
    if not was_checked or joined.nodes is None or dig(joined.cluster, "platform") == OPENSHIFT4:
        return
    finder = NodeFinder(joined.nodes)
    known = {*node_of.values(), *(finder.find([host]) for host in inventory)}
    if lacking := sorted(name for name, node in joined.nodes.items() if node["kubelet"] and name not in known):
        message = f"The host checks did not run on {counted(len(lacking), 'Node')}, "
        message += f"for which no host of the inventory is known: {listed(lacking)}."
        remedy = "Add each to the inventory. If one is left out on purpose, waive this."
        found = run_finding(NOT_IN_INVENTORY, "inventory", message, remedy, UNKNOWN)
        joined.findings.append({**found, "evidence": evidence_of({"nodes": lacking})})


def add_skipped_hosts(joined: Joined) -> None:
    """It is only a remark where it is to be expected: on a load balancer, or with a few chosen checks."""
    statuses: dict[str | None, set[str]] = defaultdict(set)
    for row in joined.rows.values():
        statuses[row["host"]].add(row["status"])
    for host, plan in dict(joined.plans).items():
        if host is None or statuses[host] != {SKIP}:
            continue
        message = f"Every check was skipped on {host}, so nothing is known of it."
        if joined.hosts[host].get("platform") and not plan.only:
            remedy = "Look at its upgrade_guard_skip and upgrade_guard_host_roles."
            joined.add_about_host(host, run_finding(ALL_SKIPPED, host, message, remedy, UNKNOWN, host))
        else:
            joined.add_row(row_record(RUN, host, SKIP, reason=message, unchecked=[message]))


def add_nothing_to_compare(joined: Joined, plan: Plan, baseline: Baseline | None, path: Path) -> None:
    """A healthy cluster is no sign of an upgrade, nor of what one lost. A run asks only what its checks ask."""
    if any(has_code(finding, BAD_BASELINE) for finding in joined.findings):
        return
    selected = {check for check, _host in joined.rows if plan.asks_for(check)}
    has_target = plan.target.origin in (GIVEN, BASELINE, MOVED) or (baseline and baseline["target"])
    if not has_target and cluster_version.id in selected:
        version = dig(joined.cluster, "version") or "what it runs"
        message = f"No target was given, and there is no baseline of this upgrade at {path}, "
        message += f"so nothing shows that the cluster was meant to run {version}."
        remedy = (
            "Run this from the folder of the pre-check, or set upgrade_guard_target_version. "
            "To ask only what is broken now, run the playbook diagnose."
        )
        joined.findings.append(run_finding(NOTHING_TO_COMPARE, "upgrade", message, remedy))
    elif _lacks_records(baseline, selected):
        message = f"There is no record of {'the cluster' if baseline else 'this upgrade'} at {path}, "
        message += "so a node, a workload or a setting that the upgrade lost would go unnoticed."
        remedy = "Run this from the folder of the pre-check, or set upgrade_guard_baseline to its file."
        joined.findings.append(run_finding(NO_BASELINE, "baseline", message, remedy, UNKNOWN))


def _lacks_records(baseline: Baseline | None, selected: Set[str]) -> bool:
    if baseline is None:
        return any(BY_ID[check].remember for check in selected if check in BY_ID)
    return _REGRESSIONS in selected and not dig(baseline, f"cluster.checks.{_REGRESSIONS}.observation")


def fail_if_unchanged(joined: Joined, baseline: Baseline) -> None:
    """The check can only warn, since a pre-check may have come between the control plane's turn and the nodes'."""
    before, now = dig(baseline, "cluster.state", {}), states_of(joined).get(None, {})
    started_from = parse_version(before.get("version"))
    # Where only the minor shows, a patch upgrade does not.
    if not started_from or started_from.patch is None or before["version"] != now.get("version"):
        return
    if has_advanced(_oldest_kubelet(before), _oldest_kubelet(now)):
        return
    for finding in joined.findings:
        if (finding["check"], finding["code"]) == (cluster_version.id, UNCHANGED.name):
            finding["status"] = FAIL.value


def _oldest_kubelet(state: Json) -> Version | None:
    versions = map(parse_version, dig(state, "kubelets", {}).values())
    return min(filter(None, versions), key=lambda version: version.release, default=None)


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
