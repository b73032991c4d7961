"""The rehearsal of a pre-check: from what the checks collected to rows, findings and the report's summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...module_utils._checks.common.rehearsal.parts import NO_PROGRAMS, REFUSED
from ...module_utils._checks.control_plane.rehearsal import rehearsal
from ...module_utils._checks.nodes.host_rehearsal.check import host_rehearsal
from ...module_utils._model.errors import NotCarried, Unreadable
from ...module_utils._model.findings import Advice, Events, Gap, Note
from ...module_utils._model.plan import PRE, Plan
from ...module_utils._model.statuses import FAIL
from ...module_utils._model.text import counted, excerpt, listed
from ...module_utils._model.versions import Version
from ...module_utils._releases.coredns import oldest_coredns
from ...module_utils._run.runner import Outcome, evaluate
from .._report.joining import Joined
from .._report.shape import RehearsalSummary, RehearsedProgram
from . import findings, manifests
from .answers import Answers, Tried
from .overruling import overrule
from .programs import COREDNS, KUBEADM, Program, fetch_programs
from .sandbox import Sandbox, scratch_folder
from .trial import Trial, Verdict
from .trials import CONTROL_PLANE, Parts, kubeadm_trials, program_trials

_OFFER = (
    "With upgrade_guard_target_programs, the target's own programs would try these settings, and refuse now what "
    "they would refuse in the upgrade."
)


def rehearse(joined: Joined, plan: Plan, given: str | None) -> RehearsalSummary | None:
    """None where no rehearsal applies."""
    if plan.phase != PRE or plan.diagnosing or joined.one_host:
        return None
    hosts = {host: part for (check, host), part in joined.observations.items() if check == host_rehearsal.id and host}
    parts = Parts(joined.observations.get((rehearsal.id, None)), hosts)
    checks = (rehearsal.id, host_rehearsal.id)
    uncollected = any(row["id"] in checks and row["reason"] == NO_PROGRAMS for row in joined.rows.values())
    if not (parts.cluster or parts.hosts or uncollected):
        return None
    if not given:
        return {"programs": [], "note": _OFFER}
    run = _Rehearsal(parts)
    outcomes: dict[str, Outcome] = {}

    def events_of_no_host() -> Events:
        if uncollected:
            yield Gap(
                "Some settings were not collected for the rehearsal.", "Give every task the same target_programs."
            )
        for event in run.events(given, plan.target.version):
            if host := getattr(event, "host", None):
                outcomes.setdefault(host, Outcome(host_rehearsal, host)).add(event)
            else:
                yield event

    overall = evaluate(host_rehearsal if hosts and not parts.cluster else rehearsal, events_of_no_host)
    every = [overall, *outcomes.values()]
    refusals = [finding for outcome in every for finding in outcome.findings if finding.code is REFUSED]
    told = {finding.details["quote"] for finding in refusals if finding.status is FAIL}
    overrule(joined, run.tried, run.untried, run.rewrites, told)
    for outcome in every:
        joined.add_row(outcome.row())
        joined.findings += outcome.records()
    return {"programs": run.summary(), "note": None}


@dataclass
class _Rehearsal:
    parts: Parts
    programs: Mapping[str, Program] = field(default_factory=dict)
    tried: list[Tried] = field(default_factory=list)
    # Those whose program is not there.
    untried: list[Trial] = field(default_factory=list)
    rewrites: list[manifests.Rewrite] = field(default_factory=list)

    def events(self, given: str, target: Version | None) -> Events:
        if target is None:
            raise NotCarried("The target version is not known.", "Set upgrade_guard_target_version, in quotes.")
        with scratch_folder() as scratch:
            Sandbox(scratch, {}).require_isolation()
            self._try(given, target, scratch)
        too_old = self._drop_old_coredns(target)
        yield from findings.events_of(self.tried, self.parts, self.programs)
        yield from manifests.events_of(self.rewrites, self.parts)
        yield from _missing(self.untried, given)
        if done := [f"{one['name']} {one['version']}" for one in self.summary()]:
            count = counted(len({one.trial.text for one in self.tried}), "distinct configuration")
            yield Advice(f"Rehearsed {count} with {listed(done, 7)}.")
        if too_old:
            raise too_old

    def _try(self, given: str, target: Version, scratch: Path) -> None:
        wanted = {trial.program for trial in program_trials(self.parts, {})}
        if any(kubeadm_trials(self.parts, target)):
            wanted |= {KUBEADM, *CONTROL_PLANE}
        self.programs = fetch_programs(given, wanted, target, scratch)
        answers, kubeadm = Answers(self.programs), self.programs.get(KUBEADM)
        first = list(kubeadm_trials(self.parts, kubeadm.version if kubeadm else target))
        rendered = answers.to(first)
        written = {one.trial.host: one.answer.written for one in rendered}
        second = list(program_trials(self.parts, written))
        self.tried = [*rendered, *answers.to(second)]
        self.untried = [trial for trial in (*first, *second) if trial.program not in self.programs]
        self.rewrites = list(manifests.rewrites(self.parts, written))

    def _drop_old_coredns(self, target: Version) -> Unreadable | None:
        """It refuses options that the target's knows, so its answer is shown but does not count."""
        coredns, oldest = self.programs.get(COREDNS), oldest_coredns(target.minor)
        if not (coredns and oldest and oldest.is_after(coredns.version)):
            return None
        quote = "".join(one.answer.quote for one in self.tried if one.trial.program == COREDNS)
        self.tried = [one for one in self.tried if one.trial.program != COREDNS]
        message = f"The coredns among the programs is {coredns.version}, but {target} comes with {oldest} or later."
        if quote:
            message += f" Of the Corefile it says: {excerpt(quote, 300)}"
        return Unreadable(message, "Replace it, or take it out of the folder.")

    def summary(self) -> list[RehearsedProgram]:
        summary = []
        for name, program in self.programs.items():
            distinct = {one.trial.text: one.answer.verdict for one in self.tried if one.trial.program == name}
            if verdicts := list(distinct.values()):
                accepted, refused, unknown = map(verdicts.count, Verdict)
                version = str(program.version)
                summary.append(
                    RehearsedProgram(name=name, version=version, accepted=accepted, refused=refused, unknown=unknown)
                )
        return summary


def _missing(untried: Sequence[Trial], given: str) -> Events:
    names = {trial.program for trial in untried}
    if COREDNS in names:
        yield Note("The Corefile was not rehearsed: coredns is not among the programs.")
    if lacking := sorted(names - {COREDNS}):
        yield Gap(
            f"{given} lacks {listed(lacking, 6)}, whose settings were not rehearsed.", "Add the missing programs."
        )
