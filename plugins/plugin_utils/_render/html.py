"""One self-contained page for a change ticket."""

from __future__ import annotations

from ...module_utils._model.statuses import STATUSES
from .._report.shape import Report
from .answer import explanation, headline
from .index import Index
from .nodes import node_groups
from .outline import outline_of
from .page import relative_link, render_page
from .reading import SHOWN_STATUSES, for_reading
from .remarks import advice, extent, gaps, left_out
from .tables import comparison, earlier_findings, host_grid, host_notes, unfinished
from .ticket import ticket
from .todo import todo_list


def render_html(given: Report) -> str:
    report = for_reading(given)
    outline = outline_of(report)
    index, tasks, omitted = Index(report, outline), todo_list(report, outline), left_out(report)
    present = {entry.first["status"] for entry in index.anchors}
    cluster_rows = [row for row in report["checks"] if not row["host"]]
    return render_page(
        "report.html.j2",
        report=report,
        outline=outline,
        index=index,
        statuses=[status for status in STATUSES if status in present],
        cluster_rows=sorted(cluster_rows, key=lambda row: SHOWN_STATUSES.index(row["status"])),
        headline=headline(report, outline),
        explanation=explanation(report, outline),
        nodes=node_groups(report),
        left_out=omitted,
        unchecked=extent([*gaps(outline), *omitted]),
        advice=advice(report),
        tasks=tasks,
        ticket=ticket(report, outline, tasks),
        way_back=relative_link(report["fleet"]["overview"]) if "fleet" in report else None,
        grid=host_grid(report),
        host_notes=host_notes(report),
        comparison=comparison(report),
        earlier=earlier_findings(report),
        rolling=[rollout for rollout in report["rollouts"] if unfinished(rollout)],
        rolled=[rollout for rollout in report["rollouts"] if not unfinished(rollout)],
    )
