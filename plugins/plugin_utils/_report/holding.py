"""Keep a fix that says to go on with the upgrade from spreading what the upgrade has broken so far."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._checks.registry import code_of
from ...module_utils._model.codes import Area
from ...module_utils._model.fixes import Fix, risk
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL
from .causes import area_of, is_outage, is_unfinished
from .changes import EXISTING

_NOT_YET = risk(
    "Something else in this report is broken. Unless its fix is to go on with the upgrade, mend it first: each further "
    "node may break in the same way."
)


def hold_further_upgrades(findings: Sequence[FindingRecord]) -> None:
    def is_broken(finding: FindingRecord) -> bool:
        is_new = finding["status"] == FAIL and finding["change"] != EXISTING and not finding["waiver"]
        return is_new and is_outage(code_of(finding)) and not is_unfinished(finding)

    if not any(map(is_broken, findings)):
        return
    for finding in findings:
        # A symptom's fix is shown only for the case that it outlasts its cause.
        if area_of(finding) == Area.PROGRESS and not finding["caused_by"] and _goes_on(finding):
            fix = _NOT_YET + Fix.from_record(finding["fix"])
            finding["fix"], finding["remedy"] = fix.record(), str(fix)


def _goes_on(finding: FindingRecord) -> bool:
    code = code_of(finding)
    return code is not None and code.unfinished and "fix" in finding
