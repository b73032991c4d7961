"""The two steps from a cluster to its report, which the roles take as two tasks and the fleet as one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime, timezone
from pathlib import Path

from ...module_utils._model.results import Json, Result
from ...module_utils._run.entry import finish
from .._report.assembly import assemble
from .._report.joining import Joined
from .._report.node_progress import recall_gate
from .._report.options import ReportOptions
from .._report.output import write_report
from .._report.recall import recall, with_problem
from .._report.shape import FleetLink, Report


def check_with_baseline(params: Json, check: Callable[[Json], Result], host: str = "") -> Result:
    """`check` gets the baseline's record in place of its path, since it may run on another machine."""
    recorded, problem = recall(params.get("baseline"), params["phase"])
    recorded |= recall_gate(params, host, "cluster")
    with_record = {**params, "baseline": recorded} if "baseline" in params else params
    return finish(params, lambda: with_problem(check(with_record), problem))


def publish(
    joined: Joined,
    options: ReportOptions,
    inventory: Sequence[str] = (),
    fleet: FleetLink | None = None,
    conclude: Callable[[Report], Report] = lambda report: report,
) -> tuple[Report, list[str]]:
    """Returns the report and its files."""
    report = conclude(assemble(joined, options, datetime.now(timezone.utc), inventory))
    if fleet:
        report["fleet"] = fleet
    return write_report(report, Path(options["report_dir"]).absolute())
