"""Withdraw what the release tables foretold, or could not tell, where a program has answered the same question."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._checks.common.settings.invalid import INVALID_VALUE
from ...module_utils._checks.common.settings.refusals import REMOVED_CONFIG
from ...module_utils._checks.kubeadm.kubeadm_config import REMOVED_GATE, UNUSABLE, WILL_BE_LOST
from ...module_utils._checks.registry import code_of
from ...module_utils._formats.objects import dig
from ...module_utils._model.codes import Effect
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL, PASS, UNKNOWN
from ...module_utils._run.runner import BEYOND_THE_TABLES
from .._report.joining import Joined
from .answers import Tried
from .manifests import Rewrite
from .programs import KUBEADM, KUBELET
from .trial import Trial, Verdict
from .trials import CONTROL_PLANE

# The programs for whose settings each check asks the tables. Any other check may ask for more than they answer.
_ASKS_FOR = {
    "component_flags": {*CONTROL_PLANE, KUBELET, "kube-proxy"},
    "static_manifests": {*CONTROL_PLANE},
    "kubelet_config": {KUBELET},
    "kubeadm_config": {KUBEADM},
}
# The controller manager looks at this only once it leads, which is further than a rehearsal goes.
_JUDGED_LATER = ("--cloud-provider",)


def overrule(
    joined: Joined, tried: Sequence[Tried], untried: Sequence[Trial], rewrites: Sequence[Rewrite], told: set[str]
) -> None:
    """`told` are the quotes of the refusals that the rehearsal reports as failures."""
    by_host: dict[str | None, list[Tried]] = {None: list(tried)}
    for one in tried:
        if one.trial.host:
            by_host.setdefault(one.trial.host, []).append(one)

    def is_overruled(finding: FindingRecord) -> bool:
        here = by_host.get(finding["host"], [])
        if finding["status"] == UNKNOWN:
            return _is_answered(finding, here, untried)
        if code_of(finding) is WILL_BE_LOST:
            return _is_kept(finding, rewrites)
        about = _trials_about(finding, here)
        if about and all(one.answer.verdict is Verdict.ACCEPTED for one in about):
            return _setting(finding) not in _JUDGED_LATER
        # A program stops at its first fault, so the tables' word stands for the others.
        quotes = (one.answer.quote for one in about if one.answer.quote in told or finding["status"] != FAIL)
        setting = "featureGates" if code_of(finding) is REMOVED_GATE else _setting(finding)
        return any(_holds(quote, setting) or code_of(finding) is UNUSABLE for quote in quotes)

    kept = []
    for finding in joined.findings:
        if finding["check"] not in _ASKS_FOR or not is_overruled(finding):
            kept.append(finding)
        elif row := joined.rows.get((finding["check"], finding["host"])):
            # The report works the status out again from the findings that are left.
            row["status"] = str(PASS)
            row["reason"] = (row["reason"] or "").replace(finding["message"], "").strip() or None
    joined.findings = kept


def _is_answered(finding: FindingRecord, tried: Sequence[Tried], untried: Sequence[Trial]) -> bool:
    programs = _ASKS_FOR[finding["check"]]
    verdicts = {one.answer.verdict for one in tried if one.trial.program in programs}
    is_whole = bool(verdicts) and Verdict.UNKNOWN not in verdicts and not any(t.program in programs for t in untried)
    return is_whole and BEYOND_THE_TABLES in finding["message"]


def _is_kept(finding: FindingRecord, rewrites: Sequence[Rewrite]) -> bool:
    """As where a patch adds what the stored configuration lacks."""
    whole = {
        rewrite.node.lower() for rewrite in rewrites if rewrite.program == finding["subject"] and rewrite.keeps_all
    }
    return bool(whole) and {node.lower() for node in dig(finding, "evidence.nodes", [])} <= whole


def _trials_about(finding: FindingRecord, tried: Sequence[Tried]) -> list[Tried]:
    """Those in which the finding's program was really given the setting that the finding is about."""
    code = code_of(finding)
    if code in (UNUSABLE, REMOVED_GATE):
        return [one for one in tried if one.trial.program == KUBEADM]
    if code is REMOVED_CONFIG:
        return [one for one in tried if any(file.place == _setting(finding) for file in one.trial.files.values())]
    if code is None or Effect.SETTING_REFUSED not in code.effects:
        return []
    about = KUBELET if finding["check"] == "kubelet_config" else finding["subject"]
    return [one for one in tried if _holds(about, one.trial.program) and _holds(one.trial.text, _setting(finding))]


def _setting(finding: FindingRecord) -> str:
    """A flag, a gate, a plugin, an API or a file. It ends the subject."""
    subject = finding["subject"]
    name = subject.rpartition(":")[2] if finding["host"] else subject.partition("/")[2]
    # A field within another is written, and refused, by its own name.
    return name.split(".", 1)[-1] if code_of(finding) is INVALID_VALUE else name


def _holds(text: str, word: str) -> bool:
    return bool(word) and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None
