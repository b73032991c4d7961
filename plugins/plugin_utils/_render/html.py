"""One self-contained page for a change ticket."""

from __future__ import annotations

from ...module_utils._model.statuses import STATUSES
from .._report.shape import Report
from .answer import explanation, headline
from .outline import outline_of
from .page import relative_link, render_page
from .reading import SHOWN_STATUSES, for_reading
from .remarks import advice, left_out
from .tables import comparison, earlier_findings, host_grid, host_notes, unfinished
from .todo import as_text, todo_list


def render_html(given: Report) -> str:
    report = for_reading(given)
    outline = outline_of(report)
    roots = [*outline.causes, *outline.unchecked, *outline.warnings, *outline.waived]
    anchors = {entry: f"f{number}" for number, entry in enumerate((e for root in roots for e in root.tree()), 1)}
    # Where a check's result leads: to its first finding on that host.
    links: dict[tuple[str, str | None], str] = {}
    for entry, anchor in anchors.items():
        for finding in entry.findings:
            links.setdefault((finding["check"], finding["host"]), anchor)
    present = {entry.first["status"] for entry in anchors}
    cluster_rows = [row for row in report["checks"] if not row["host"]]
    return render_page(
        "report.html.j2",
        report=report,
        outline=outline,
        anchors=anchors,
        links=links,
        statuses=[status for status in STATUSES if status in present],
        cluster_rows=sorted(cluster_rows, key=lambda row: SHOWN_STATUSES.index(row["status"])),
        headline=headline(report, outline),
        explanation=explanation(report, outline),
        left_out=left_out(report),
        advice=advice(report),
        todo=as_text(todo_list(report, outline)),
        way_back=relative_link(report["fleet"]["overview"]) if "fleet" in report else None,
        grid=host_grid(report),
        host_notes=host_notes(report),
        comparison=comparison(report),
        earlier=earlier_findings(report),
        rolling=[rollout for rollout in report["rollouts"] if unfinished(rollout)],
        rolled=[rollout for rollout in report["rollouts"] if not unfinished(rollout)],
    )
