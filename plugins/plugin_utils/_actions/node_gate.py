"""The report of one host's gate: what its play and the nodes' progress add to the checks' results."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from ...module_utils._checks.registry import BY_ID
from ...module_utils._evidence.host_identity import GROUPS
from ...module_utils._formats.objects import dig
from ...module_utils._formats.paths import as_path
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.plan import ETCD, GIVEN, MASTER, PRE
from ...module_utils._model.results import FindingRecord, Json
from ...module_utils._model.statuses import FAIL, WARN
from ...module_utils._model.text import bounded, listed
from .._render.wording import nodes_progress
from .._report.about_run import MASTERS_TOGETHER, NO_RESULT, baseline_finding, has_code, run_finding
from .._report.assembly import with_failure
from .._report.joining import Joined
from .._report.node_progress import Before, Passage, Progress, ProgressFile, has_begun, note, summary_of
from .._report.shape import Report
from .ansible_internals import AnsibleAction
from .arguments import plain
from .play_hosts import unordered_strategy


class NodeGate:
    """`given` is the report's option `gate`."""

    def __init__(self, action: AnsibleAction, task_vars: Json, given: Json, joined: Joined) -> None:
        self._action, self._task_vars, self._given, self._joined = action, task_vars, given, joined
        self._host, self._batch = str(task_vars["inventory_hostname"]), plain(task_vars["ansible_play_batch"])
        target = joined.plan.target
        self._file = ProgressFile(as_path(given["baseline"]), target.version if target.origin == GIVEN else None)

    def prepare(self, phase: str) -> None:
        """Before the findings are judged."""
        joined = self._joined
        try:
            progress = self._file.read()
        except Unreadable as error:
            joined.findings.append(baseline_finding(error))
            return
        # An upgrader has its own rules for its batches, and may run several hooks before one node.
        if not self._given.get("owns_play"):
            return
        joined.findings += unordered_strategy(self._action, len(self._batch))
        joined.findings += self._dropped_out(progress)
        if phase == PRE:
            joined.findings += self._masters_together()
            if has_begun(progress, self._host):
                _excuse_unfinished(joined)

    def conclude(self, report: Report) -> Report:
        """Note the verdict, and add how far the upgrade has come."""
        passage = Passage(
            self._host,
            self._joined.node_of().get(self._host),
            report["phase"],
            self._action.play_id,
            self._batch,
            Before(host=self._remembered(self._host), cluster=self._remembered(None)),
        )
        try:
            # Under --check no node goes down.
            if self._action.task.check_mode:
                progress = self._file.read()
            else:
                with self._file.changed() as progress:
                    note(progress, passage, self._has_failed(report))
                    for host in self._lost(progress):
                        progress["hosts"][host]["state"] = "failed"
        except Unreadable as error:
            finding = baseline_finding(error)
            is_told = any(other["message"] == finding["message"] for other in report["findings"])
            return report if is_told else with_failure(report, finding)
        # A gate's own checks are nobody's choice.
        only = report["selection"]["only"] if self._given.get("is_narrowed") else []
        return {
            **report,
            "selection": {**report["selection"], "only": only},
            "nodes": summary_of(progress, self._machines()),
        }

    def why_stopped(self, report: Report, files: list[str]) -> str:
        """Whole sentences, since an upgrader may repeat them at the end of a long log."""
        blocking = list(dict.fromkeys(_in_one_line(finding) for finding in report["findings"] if finding["blocking"]))
        parts = [
            f"The upgrade stops at {', '.join(filter(None, (self._host, self._given.get('state'))))}.",
            blocking[0],
        ]
        if len(blocking) > 1:
            parts.append(f"(And {len(blocking) - 1} more.)")
        parts.append(nodes_progress(report))
        if files:
            parts.append(f"What to do is in the summary above, and in {files[0]}")
        return " ".join(filter(None, parts))

    def _has_failed(self, report: Report) -> bool:
        """A node that is back is done, although the run ends for another that is not."""
        blocking = [finding for finding in report["findings"] if finding["blocking"]]
        return any(report["phase"] == PRE or not has_code(finding, NO_RESULT) for finding in blocking)

    def _remembered(self, place: str | None) -> Json:
        observed = self._joined.observations.items()
        return {name: data for (name, at), data in observed if at == place and name in BY_ID and BY_ID[name].remember}

    def _machines(self) -> list[str]:
        """Masters and workers often have a play each, so the inventory's groups count too."""
        groups = self._task_vars["groups"]
        known = {host for names in GROUPS.values() for group in names for host in groups.get(group, ())}
        known.update(self._task_vars["ansible_play_hosts_all"])
        return [str(host) for host in groups["all"] if host in known]

    def _lost(self, progress: Progress) -> list[str]:
        """The hosts that went down in this play and left it, which max_fail_percentage may have put up with."""
        gone = set(self._task_vars["ansible_play_hosts_all"]) - set(self._task_vars["ansible_play_hosts"])
        return [
            name
            for name, one in progress["hosts"].items()
            if name in gone and one["play"] == self._action.play_id and one["state"] != "done"
        ]

    def _dropped_out(self, progress: Progress) -> Iterator[FindingRecord]:
        for host in self._lost(progress):
            message = "Its upgrade began in this play and failed before post_node, so it may be down."
            yield run_finding(NO_RESULT, host, message, "Look for its failure earlier in this run, and run it again.")

    def _masters_together(self) -> Iterator[FindingRecord]:
        def roles(host: str) -> list[str]:
            result = plain(self._task_vars["hostvars"][host].get("_upgrade_guard_host"))
            return cast("list[str]", dig(result, "observations.host.roles", []))

        for role in (ETCD, MASTER):
            if role in roles(self._host) and len(together := [h for h in self._batch if role in roles(h)]) > 1:
                message = f"{listed(together)} would go down together, and each is judged as if the others stayed up."
                remedy = "Give the masters and etcd hosts a play of their own, with serial: 1."
                yield run_finding(MASTERS_TOGETHER, "serial", message, remedy, FAIL)
                return


def _excuse_unfinished(joined: Joined) -> None:
    """That the last try left a node's upgrade unfinished is the reason to go on with it."""

    def is_unfinished(finding: FindingRecord) -> bool:
        code = BY_ID[finding["check"]].code(finding["code"]) if finding["check"] in BY_ID else None
        return code is not None and code.unfinished

    for finding in filter(is_unfinished, joined.findings):
        finding["status"] = WARN.value


def _in_one_line(finding: FindingRecord) -> str:
    names_its_file = finding["subject"].rpartition(":")[2] in finding["message"]
    text = finding["message"] if names_its_file else f"{finding['subject']}: {finding['message']}"
    return bounded(re.sub(r"\s+", " ", text), 1000)
