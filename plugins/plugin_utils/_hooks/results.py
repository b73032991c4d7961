"""Keep of the modules' results what concerns this host at this moment."""

from __future__ import annotations

from collections.abc import Callable

from ...module_utils._engine.findings import ERROR, PASS, UNKNOWN, Json, worst
from ...module_utils._formats.objects import dig
from .moments import MOMENTS


def results_for_report(hook: str, host: Json, cluster: Json, budgets: Json) -> list[Json]:
    """`cluster` and `budgets` are empty where the hook did not read them."""
    node = dig(cluster, "observations.node")
    host = _keeping(host, lambda finding: finding["code"] not in MOMENTS[hook].premature)
    if node and (names := dig(host, "observations.host.names")):
        # The Node may have been found by a name that only the upgrader or the operator knew.
        observations = host["observations"]
        host = {**host, "observations": {**observations, "host": {**observations["host"], "names": [node, *names]}}}
    budgets = _keeping(budgets, lambda finding: node in (finding["evidence"].get("nodes") or [node]))
    return [result for result in (host, _needing_a_login(budgets), _needing_a_login(cluster)) if result]


def _keeping(result: Json, wanted: Callable[[Json], bool]) -> Json:
    changed = {finding["check"] for finding in result.get("findings", ()) if not wanted(finding)}
    if not changed:
        return result
    findings = list(filter(wanted, result["findings"]))
    statuses = {check: worst([PASS, *(f["status"] for f in findings if f["check"] == check)]) for check in changed}
    rows = [{**row, "status": statuses.get(row["id"], row["status"])} for row in result["checks"]]
    return {**result, "checks": rows, "findings": findings}


def _needing_a_login(result: Json) -> Json:
    """The playbooks may run on hosts alone. A hook that saw no pod must not let the upgrade go on."""
    if result.get("cluster") or not result.get("findings"):
        return result
    findings = [{**f, "status": ERROR} if f["status"] == UNKNOWN else f for f in result["findings"]]
    return {**result, "findings": findings}
