"""Put the upgrader's failure in its place: below what is broken on its host, and above the unfinished upgrade."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._checks.kubeadm.health_job import health_job
from ...module_utils._checks.registry import code_of
from ...module_utils._model.codes import Area, Effect
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL
from .._report.about_run import UPGRADER_FAILED, has_code
from .._report.causes import area_of, causes_first, is_unfinished

_DRAINING = re.compile(r"(?i)drain|evict")


def link_upgrader(findings: list[FindingRecord]) -> list[FindingRecord]:
    """For findings that are linked and ordered already."""
    stops = [finding for finding in findings if has_code(finding, UPGRADER_FAILED) and not finding["waiver"]]
    if not stops:
        return findings
    by_id = {finding["id"]: finding for finding in findings}

    def is_news(finding: FindingRecord) -> bool:
        """Whether it is, or follows from, the upgrade's being unfinished. Such a cause would close a circle."""
        return is_news(by_id[finding["caused_by"]]) if finding["caused_by"] else is_unfinished(finding)

    broken = [finding for finding in findings if not finding["waiver"] and not is_news(finding)]
    for stop in stops:
        stop["caused_by"] = next((finding["id"] for finding in broken if _explains(finding, stop)), None)
    for finding in findings:
        if not finding["caused_by"] and is_unfinished(finding):
            finding["caused_by"] = _nearest(stops, finding)["id"]
    return causes_first(findings)


def _explains(finding: FindingRecord, stop: FindingRecord) -> bool:
    code = code_of(finding)
    if not code or not code.effects:
        return False
    if finding["check"] == health_job.id:
        # With its preflight errors ignored, kubeadm goes on and may fail elsewhere.
        return stop["evidence"].get("signature") == "health_job"
    on_its_host = not set(finding["nodes"]).isdisjoint(stop["nodes"])
    if Effect.DRAIN_BLOCKED in code.effects:
        return on_its_host and bool(_DRAINING.search(stop["subject"] + stop["message"]))
    if finding["status"] != FAIL:
        return False
    if not stop["nodes"]:
        # kubeadm seldom names its machine.
        return "phase" in stop["evidence"] and area_of(finding) == Area.CONTROL_PLANE
    return on_its_host and area_of(finding) in (Area.CONTROL_PLANE, Area.NODES)


def _nearest(stops: Sequence[FindingRecord], finding: FindingRecord) -> FindingRecord:
    return next((stop for stop in stops if set(stop["nodes"]) & set(finding["nodes"])), stops[0])
