"""Fit the modules' results to a report on one host at one moment."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._formats.objects import dig
from ...module_utils._model.fixes import by_hand
from ...module_utils._model.results import Json
from ...module_utils._model.statuses import ERROR, UNKNOWN

_LATER = by_hand("The hook that follows the restart checks it.")
_TOO_EARLY = {
    "status": UNKNOWN.value,
    "message": "The upgrader has not written this yet.",
    "remedy": str(_LATER),
    "fix": _LATER.record(),
}


def results_for_report(plan: Json, host: Json, cluster: Json) -> list[Json]:
    """`host` and `cluster` may be the results of skipped tasks."""
    if "problem" in plan:
        return [{"msg": plan["problem"]}]
    observations = {**host.get("observations", {}), "one_host": True}
    if (node := dig(cluster, "observations.node")) and (names := dig(observations, "host.names")):
        # The Node may have been found by a name that only the upgrader or the operator knew.
        observations["host"] = {**observations["host"], "names": [node, *names]}
    host = _excusing({**host, "observations": observations}, plan["premature"])
    return [result for result in (host, _needing_a_login(cluster)) if not result.get("skipped")]


def _excusing(result: Json, codes: Sequence[str]) -> Json:
    return {**result, "findings": [f | _TOO_EARLY if f["code"] in codes else f for f in result.get("findings", ())]}


def _needing_a_login(result: Json) -> Json:
    """The playbooks may run on hosts alone. A hook that saw no pod must not let the upgrade go on."""
    if result.get("cluster") or not result.get("findings"):
        return result
    findings = [{**f, "status": ERROR.value} if f["status"] == UNKNOWN else f for f in result["findings"]]
    return {**result, "findings": findings}
