"""Tie each finding of the pre-check that came true to its failure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL, WARN
from .baseline import Baseline, RecordedFinding
from .changes import EXISTING, recorded_in

# How messages name a setting: a flag, a variable, a field, a feature gate, or a value in quotes.
_SETTING = re.compile(
    r"""(?<=--)[a-z]+(?:-[a-z0-9]+)+
    |\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b
    |\b[a-z]+(?:[A-Z][A-Za-z0-9]+)\b
    |(?<=gate\ )[A-Z]\w+
    |(?<=['"])(?!true|false|default|kube-system)[\w-]{4,}(?=\\?['"])""",
    re.VERBOSE,
)
# A program that refuses a feature gate has its own words before the name.
_GATE = re.compile(r"\b[A-Z]\w*[A-Z]\w*")


def mark_foretold(findings: Sequence[FindingRecord], baseline: Baseline, machine_of: Mapping[str, str]) -> None:
    """Fill in `foretold_by`. `findings` have their causes first, so a warning is tied to a cause before a symptom.

    A warning came true if it is a failure now, if it explains one, or if one in the same place names its setting.
    """
    now = {finding["id"]: finding for finding in findings}
    failures = [finding for finding in findings if finding["status"] == FAIL and finding["change"] != EXISTING]
    first_symptom = {failure["caused_by"]: failure for failure in reversed(failures)}
    naming: dict[str, list[FindingRecord]] = defaultdict(list)
    for failure in failures:
        for word in {*_SETTING.findall(failure["message"]), *_GATE.findall(failure["message"])}:
            naming[word].append(failure)

    def machines(names: Sequence[str | None]) -> set[str]:
        return {machine_of.get(name.lower(), name.lower()) for name in names if name}

    def is_in_its_place(earlier: RecordedFinding, host: str | None, failure: FindingRecord) -> bool:
        if earlier["subject"] == failure["subject"]:
            return True
        # One budget's warning does not come true in another budget.
        if not host and earlier["subject"].partition("/")[0] == failure["subject"].partition("/")[0]:
            return False
        places = machines([host, *earlier["nodes"]])
        return not places or not places.isdisjoint(machines(failure["covers"]))

    def outcome(earlier: RecordedFinding, host: str | None) -> FindingRecord | None:
        same = now.get(earlier["id"])
        if same and same["status"] == FAIL:
            return same if earlier["status"] == WARN and same["change"] != EXISTING else None
        if earlier["id"] in first_symptom:
            return first_symptom[earlier["id"]]
        named = (failure for word in _SETTING.findall(earlier["message"]) for failure in naming.get(word, ()))
        return next((failure for failure in named if is_in_its_place(earlier, host, failure)), None)

    for _check, host, earlier in recorded_in(baseline):
        if earlier["status"] in (FAIL, WARN) and (found := outcome(earlier, host)):
            subject, message = earlier["subject"], earlier["message"]
            told = message if subject.rpartition(":")[2] in message else f"{subject}: {message}"
            found["foretold_by"] = [*found.get("foretold_by", ()), {"id": earlier["id"], "message": told}]
