"""The answer to the reader's question: is it safe to upgrade, or did the upgrade finish?"""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils._checks.control_plane.cluster_version.findings import STALLED
from ...module_utils._checks.registry import BY_ID, code_of
from ...module_utils._model.codes import Area, Effect
from ...module_utils._model.plan import POST
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import ERROR, FAIL, SKIP, UNKNOWN
from ...module_utils._model.text import counted, listed
from ...module_utils._run.gate import RUN
from .._report.shape import Report
from .outline import Outline
from .wording import chosen_checks, gist


@dataclass(frozen=True)
class _Answers:
    yes: str
    no: str
    cannot_tell: str


_ANSWERS = {
    "pre_upgrade": _Answers("Safe to upgrade", "Not safe to upgrade", "Cannot tell whether it is safe to upgrade"),
    "post_upgrade": _Answers("The upgrade finished", "The upgrade failed", "Cannot tell whether the upgrade finished"),
    "diagnose": _Answers("Nothing is broken", "Something is broken", "Cannot tell whether all is well"),
    "bootstrap": _Answers("No fault in the bootstrap", "The bootstrap failed", "Cannot tell how the bootstrap went"),
}
_OTHER_ANSWERS = _Answers("No fault found", "Faults found", "Cannot tell")
_VITAL_SIGNS = {
    Effect.NODE_STUCK: ("node is", "nodes are", "stuck"),
    Effect.NODE_DOWN: ("node is", "nodes are", "down"),
    Effect.OPERATOR_DOWN: ("operator is", "operators are", "unavailable or degraded"),
}


def headline(report: Report, outline: Outline) -> str:
    answers, live = _ANSWERS.get(report["name"], _OTHER_ANSWERS), _not_waived(report)
    if report["verdict"] == FAIL:
        return _bad_news(report, answers)
    if report["name"] == "diagnose" and report["state"] == "during" and report["verdict"] != ERROR:
        return "The upgrade is under way"
    if report["verdict"] in (ERROR, UNKNOWN, SKIP) or any(f["status"] in (ERROR, UNKNOWN) for f in live):
        return answers.cannot_tell
    warnings = len(outline.warnings)
    waived = len(report["findings"]) - len(live)
    buts = [counted(warnings, "warning")] if warnings else []
    buts += [f"{counted(waived, 'finding')} waived"] if waived else []
    narrowed = ", by the chosen checks alone" if chosen_checks(report) else ""
    return answers.yes + (f", with {listed(buts)}" if buts else "") + narrowed


def explanation(report: Report, outline: Outline) -> str:
    """The sentences beneath the headline: how much is wrong, or what cannot be told, and whether the play stops."""
    if report["verdict"] != FAIL:
        extent = _doubts(report)
    elif report["name"] == "pre_upgrade":
        extent = f"{_faults(outline)} must be fixed first: see the list at the end."
    else:
        extent = _vital_signs(report)
    return " ".join(filter(None, (extent, _gate(report))))


def _faults(outline: Outline) -> str:
    """One fault may be on many machines, and the count of faults alone would make light of it."""
    machines = {name for entry in outline.causes for name in entry.covered}
    noun = "host" if machines <= {host for entry in outline.causes for host in entry.hosts} else "node"
    where = f", on {counted(len(machines), noun)}," if len(machines) > 1 else ""
    return counted(len(outline.causes), "fault") + where


def _not_waived(report: Report) -> list[FindingRecord]:
    return [finding for finding in report["findings"] if not finding["waiver"]]


def _bad_news(report: Report, answers: _Answers) -> str:
    failures = [finding for finding in _not_waived(report) if finding["status"] == FAIL]
    if report["name"] == "diagnose" and report["state"] == "during":
        return "The upgrade is held up" if not all(map(_is_news, failures)) else "The upgrade has not finished"
    if report["name"] == "diagnose" and all(map(_is_forecast, failures)):
        return "Nothing is broken, but it is not safe to upgrade"
    if report["name"] != "post_upgrade":
        return answers.no
    if all(map(_is_news, failures)):
        moving = any(code and code.under_way for code in map(code_of, failures))
        return "The upgrade is under way" if moving else "The upgrade has not finished"
    if not report["blocked"] and all(failure["change"] == "existing" for failure in failures):
        return "No new fault, but those from before the upgrade remain"
    return answers.no


def _is_forecast(finding: FindingRecord) -> bool:
    return finding["check"] in BY_ID and POST not in BY_ID[finding["check"]].phases


def _is_news(finding: FindingRecord) -> bool:
    code = code_of(finding)
    return code is not None and code.area == Area.PROGRESS and code is not STALLED


def _vital_signs(report: Report) -> str:
    coded = [(finding, code) for finding in _not_waived(report) if (code := code_of(finding))]
    signs = []
    for effect, (one, many, state) in _VITAL_SIGNS.items():
        if count := len({f["subject"] for f, code in coded if effect in code.effects and f["status"] == FAIL}):
            signs.append(f"{counted(count, one, many)} {state}")
    return f"{listed(signs)}." if signs else ""


def _doubts(report: Report) -> str:
    doubts = [finding for finding in _not_waived(report) if finding["status"] in (ERROR, UNKNOWN)]
    if not doubts:
        return "Nothing was checked." if report["verdict"] == SKIP else ""
    if of_run := [finding for finding in doubts if finding["check"] == RUN]:
        return " ".join(list(dict.fromkeys(gist(finding["message"]) for finding in of_run))[:2])
    checks = list(dict.fromkeys(finding["check"] for finding in doubts))
    which = listed(checks) if len(checks) <= 3 else counted(len(checks), "check")
    if report["verdict"] == ERROR:
        return f"The evidence for {which} could not be read."
    return f"No failure was found, but evidence is lacking for {which}."


def _gate(report: Report) -> str:
    """Whether the play stops, and why wherever the verdict alone would suggest otherwise."""
    verdict = report["verdict"]
    if report["blocked"]:
        stopping = {finding["status"] for finding in report["findings"] if finding["blocking"]}
        if stopping and stopping <= set(report["fail_on"]) - {FAIL, ERROR}:
            return f"The play stops, because fail_on includes {listed(sorted(stopping))}."
        return "The play stops."
    if verdict in report["fail_on"] and report["only_new"]:
        return "The play is not stopped, because only_new excuses what was there before."
    if verdict in (FAIL, ERROR) and verdict not in report["fail_on"]:
        return f"The play is not stopped, because fail_on does not include {verdict}."
    return ""
