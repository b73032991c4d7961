"""Fit the modules' results to a report on one host at one moment."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._engine.findings import ERROR, SKIP, UNKNOWN, Json, worst
from ...module_utils._formats.objects import dig
from .moments import MOMENTS


def results_for_report(hook: str, host: Json, cluster: Json) -> list[Json]:
    """`cluster` is a skipped task's result where the hook does not read the API."""
    host = _without(host, MOMENTS[hook].premature)
    observations = {**host.get("observations", {}), "one_host": True}
    if (node := dig(cluster, "observations.node")) and (names := dig(observations, "host.names")):
        # The Node may have been found by a name that only the upgrader or the operator knew.
        observations["host"] = {**observations["host"], "names": [node, *names]}
    return [{**host, "observations": observations}, _needing_a_login(cluster)]


def _without(result: Json, codes: Sequence[str]) -> Json:
    changed = {finding["check"] for finding in result.get("findings", ()) if finding["code"] in codes}
    if not changed:
        return result
    findings = [finding for finding in result["findings"] if finding["code"] not in codes]

    def too_early(row: Json) -> Json:
        status = worst([SKIP, *(finding["status"] for finding in findings if finding["check"] == row["id"])])
        return {**row, "status": status, "reason": "The upgrader has not yet written all that this check reads."}

    rows = [too_early(row) if row["id"] in changed else row for row in result["checks"]]
    return {**result, "checks": rows, "findings": findings}


def _needing_a_login(result: Json) -> Json:
    """The playbooks may run on hosts alone. A hook that saw no pod must not let the upgrade go on."""
    if result.get("cluster") or not result.get("findings"):
        return result
    findings = [{**f, "status": ERROR} if f["status"] == UNKNOWN else f for f in result["findings"]]
    return {**result, "findings": findings}
