"""What the check modules are told of the baseline. They only read it."""

from __future__ import annotations

from ...module_utils._formats.paths import as_path
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.plan import PRE
from ...module_utils._model.results import Result, in_order
from ...module_utils._model.statuses import ERROR, worst
from ...module_utils._run.target import Recorded
from .about_run import baseline_finding
from .baseline import Baseline, entries_of, load_baseline


def recall(given: object, phase: str, host: str | None = None) -> tuple[Recorded, Unreadable | None]:
    """The record for one host, or for the cluster, and the reason if the file is there but of no use."""
    if not given:
        return {}, None
    path = as_path(given)
    nothing: Recorded = {"ref": {"path": str(path), "created_at": None}}
    try:
        baseline = load_baseline(path, host)
    except Unreadable as problem:
        return nothing, problem
    if baseline is None or (baseline["closed_at"] and phase == PRE):
        return nothing, None
    return {**record_of(baseline, host), "ref": {"path": str(path), "created_at": baseline["created_at"]}}, None


def record_of(baseline: Baseline, host: str | None = None) -> Recorded:
    recorded: Recorded = {
        "target": baseline["target"],
        "target_assumed": baseline["target_assumed"],
        "closed": bool(baseline["closed_at"]),
        "reached": baseline["reached"],
        "ids": baseline["identity"]["ids"],
        "machine_id": baseline["identity"]["hosts"].get(host or ""),
    }
    if entry := entries_of(baseline).get(host):
        recorded["version"] = entry["state"]["version"]
        recorded["observations"] = {name: check["observation"] for name, check in entry["checks"].items()}
    return recorded


def with_problem(result: Result, problem: Unreadable | None) -> Result:
    if problem is None:
        return result
    findings = in_order([baseline_finding(problem), *result["findings"]])
    return {**result, "verdict": worst([ERROR, result["verdict"]]), "findings": findings}
