"""Findings from the upgrader's own words: which step failed, where, and with what error."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from ...module_utils._checks.common.signatures.signature import Speaker
from ...module_utils._checks.registry import code_of
from ...module_utils._evidence.installers.detection import installer_of_cluster
from ...module_utils._evidence.installers.kubeadm import Kubeadm
from ...module_utils._evidence.installers.kubespray import Kubespray
from ...module_utils._evidence.installers.profile import Installer
from ...module_utils._evidence.upgrade_state import DURING
from ...module_utils._formats.objects import dig, parse_time
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.findings import Finding
from ...module_utils._model.fixes import Place, by_hand, shell
from ...module_utils._model.plan import GIVEN, KUBERNETES, POST, Plan
from ...module_utils._model.refs import Ref
from ...module_utils._model.results import finding_record, row_record
from ...module_utils._model.statuses import ERROR, FAIL, SKIP, WARN, Status
from ...module_utils._model.text import command, excerpt, listed, sentence
from ...module_utils._run.gate import RUN
from .._report.about_run import BAD_INPUT, NOTHING_TO_COMPARE, UPGRADER_FAILED, UPGRADER_LOG, has_code, run_finding
from .._report.baseline import Baseline
from .._report.causes import is_outage, is_unfinished
from .._report.joining import Joined
from .._report.options import ReportOptions
from .innermost import innermost, kubeadm_in
from .logs import find_run, read_log, usual_places
from .runs import Failure

_MAX_STEPS = 5
# Without a baseline, a log that nobody named must be this recent.
_RECENT = timedelta(hours=24)
_KUBESPRAYS_ROLE = re.compile(r"(?:kubernetes(?:-apps)?|upgrade|container-engine|network_plugin)/")


def add_upgrader_findings(
    joined: Joined, plan: Plan, options: ReportOptions, before: Baseline | None, now: datetime
) -> None:
    """A pre-check reads no log, which may not exist yet."""
    named = options.get("upgrader_log")
    if named is not None and not named.strip():
        fix = "Give it the path of the upgrader's saved output, or do not set it at all."
        joined.findings.append(run_finding(BAD_INPUT, "upgrade_guard_upgrader_log", "It is set, but empty.", fix))
        return
    if joined.one_host or not (plan.phase == POST or plan.diagnosing):
        return
    platforms = [dig(joined.cluster, "platform"), *(host.get("platform") for host in joined.hosts.values())]
    platform = next(filter(None, platforms), KUBERNETES)
    installer, status = installer_of_cluster(platform, [], list), _status(joined, plan)
    if named:
        path = Path(named).absolute()
        try:
            failures = read_log(path).failures
        except Unreadable as error:
            joined.findings.append(run_finding(UPGRADER_LOG, "upgrader_log", error.message, error.fix))
            return
        if not (failures and status):
            why = "failed, but the upgrade has finished since" if failures else "shows no failure"
            joined.add_row(row_record(RUN, None, SKIP, advice=[f"The last run in {path} {why}."]))
    else:
        machines = {*joined.machine_of(), *(joined.nodes or ())}
        since = parse_time(dig(before, "created_at")) or now - _RECENT
        found = find_run(usual_places(installer), machines, since) if status == FAIL else None
        if not found:
            return
        path, failures = found[0], found[1].failures
    if status:
        cli = "kubectl" if platform == KUBERNETES else "oc"
        log = _Log(path, installer, cli, options.get("quote_logs", True), joined.mappings)
        joined.findings += [finding_record(RUN, log.finding(alike, status)) for alike in _by_step(failures)]


def _status(joined: Joined, plan: Plan) -> Status | None:
    """What a failed run is worth: nothing if the upgrade has finished since, and a warning if that cannot be told."""
    if any(map(is_unfinished, joined.findings)) or (plan.diagnosing and joined.state == DURING):
        return FAIL
    if plan.phase != POST:
        return FAIL if plan.target.origin == GIVEN else WARN
    unseen = not dig(joined.cluster, "version") and any(one["status"] in (FAIL, ERROR) for one in joined.findings)
    if unseen or any(one["status"] == FAIL and one["host"] and is_outage(code_of(one)) for one in joined.findings):
        return FAIL
    return WARN if any(has_code(finding, NOTHING_TO_COMPARE) for finding in joined.findings) else None


def _by_step(failures: Sequence[Failure]) -> list[list[Failure]]:
    steps: dict[tuple[str, bool], list[Failure]] = defaultdict(list)
    for failure in failures:
        steps[failure.task if failure.host else "", failure.unreachable].append(failure)
    return list(steps.values())[:_MAX_STEPS]


@dataclass(frozen=True)
class _Log:
    path: Path
    installer: Installer
    cli: str
    quoting: bool
    mappings: Mapping[str, Set[str]]

    def finding(self, alike: Sequence[Failure], status: Status) -> Finding:
        """For the hosts that failed at one step. The first speaks for all."""
        first, hosts = alike[0], [failure.host for failure in alike if failure.host]
        quote, kubeadm = innermost(first), kubeadm_in(first)
        if not self.quoting:
            quote = replace(quote, source="")
        task, phase = excerpt(first.task, 160), kubeadm.phase if kubeadm else ""
        installer = self.installer
        if _KUBESPRAYS_ROLE.match(task):
            installer = Kubespray()
        elif kubeadm:
            installer = Kubeadm()
        fix = quote.fix(Speaker(installer, self.cli, node=first.host)) or by_hand("Correct what the error names.")
        read = shell(command("tail", "-n", "100", str(self.path)), on=Place.INSTALLER, purpose="To read how it ended.")
        message = _what_happened(first, hosts)
        if first.rescued and self.quoting:
            message += f" Its own message is: {sentence(excerpt(first.result.message, 200))}"
        if variable := self._variable_in(first.result.message):
            message += f" The variable {variable} has the keys of the mapping in the error."
        if status == WARN:
            message += " The cluster does not show whether the upgrade has finished since."
        details = {"log": str(self.path), "task": task, "phase": phase, "hosts": hosts}
        return Finding(
            UPGRADER_FAILED,
            status=status,
            subject=Ref.named(f"{'unreachable at ' if first.unreachable else ''}{task or phase or 'upgrader'}"),
            message=quote.added_to(message),
            fix=fix + by_hand("Then run the upgrade again.") + read,
            details={key: value for key, value in details.items() if value} | quote.details,
            depends_on=Ref.nodes(hosts),
        )

    def _variable_in(self, error: str) -> str:
        """The only variable that has all the keys of a mapping that the error quotes."""
        keys = set(re.findall(r"u?'(\w+)': ", "".join(re.findall(r"\{u?'[^{}]*", error)[:1])))
        names = [name for name, its_keys in self.mappings.items() if keys and keys <= its_keys]
        return names[0] if len(names) == 1 else ""


def _what_happened(failure: Failure, hosts: Sequence[str]) -> str:
    where = f" on {listed(hosts)}" if hosts else ""
    if failure.unreachable:
        return f"The upgrade stopped at this task, because Ansible could not reach {listed(hosts)}."
    sentences = [f"The upgrade stopped{' at this task' if failure.task else ''}{where}."]
    if failure.rescued:
        sentences.append(f"It gave up after the task '{excerpt(failure.rescued.task, 160)}' had failed.")
    if kubeadm := kubeadm_in(failure):
        phase = f" in its phase {kubeadm.phase}" if kubeadm.phase else ""
        undone = f", and tried to roll {kubeadm.rolled_back} back" if kubeadm.rolled_back else ""
        sentences.append(f"kubeadm failed{phase}{undone}.")
    return " ".join(sentences)
