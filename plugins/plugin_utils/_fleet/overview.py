"""The overview of a fleet: an entry for each cluster."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from ...module_utils._formats.objects import dig, format_time
from ...module_utils._model.fixes import by_hand
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import ERROR, verdict_of, worst
from ...module_utils._model.text import listed
from .._render.fleet import render_fleet_html
from .._render.outline import Entry, outline_of
from .._render.wording import check_counts
from .._report.files import write_whole
from .._report.shape import Report
from .shape import ClusterEntry, FirstFinding, Overview

FORMAT_VERSION = 1
PAGE = "fleet.html"


def entry_of(host: str, report: Report, page: str | None) -> ClusterEntry:
    """It shows the first finding that stops the play, or else the first that gave the verdict."""
    findings = [f for f in report["findings"] if f["blocking"]] or [
        f for f in report["findings"] if f["status"] == report["verdict"] and not f["waiver"]
    ]
    return {
        "host": host,
        "verdict": report["verdict"],
        "blocked": report["blocked"],
        "name": report["name"],
        "phase": report["phase"],
        "cluster": report["cluster"],
        "target": report["target"],
        "counts": check_counts(report),
        "waived": sum(bool(finding["waiver"]) for finding in report["findings"]),
        "first_finding": _first_of(findings, report) if findings else None,
        "report": page,
    }


def _first_of(findings: Sequence[FindingRecord], report: Report) -> FirstFinding:
    first, outline = findings[0], outline_of(report)
    alike = [one for one in findings if (one["check"], one["code"]) == (first["check"], first["code"])]
    return {
        "status": first["status"],
        "subject": first["subject"],
        "message": first["message"],
        "remedy": first["remedy"],
        "fix": first["fix"],
        "covers": Entry(alike).covered,
        "differences": Entry([first]).differences,
        "others": sum(
            all(first not in entry.findings for entry in root.tree()) for root in (*outline.causes, *outline.warnings)
        ),
    }


def entry_without_report(
    host: str, message: str, remedy: str, status: str = ERROR, blocked: bool = True
) -> ClusterEntry:
    return {
        "host": host,
        "verdict": status,
        "blocked": blocked,
        "name": None,
        "phase": None,
        "cluster": None,
        "target": {"version": None, "origin": None},
        "counts": {},
        "waived": 0,
        "first_finding": _own_finding(status, host, message, remedy),
        "report": None,
    }


def overview_of(entries: Sequence[ClusterEntry], folder: Path, now: datetime) -> Overview:
    clusters: list[ClusterEntry] = [
        {**entry, "report": entry["report"] and os.path.relpath(entry["report"], folder)}
        for entry in _with_twins_marked(entries)
    ]
    return {
        "format_version": FORMAT_VERSION,
        "generated_at": format_time(now),
        "verdict": verdict_of(entry["verdict"] for entry in clusters),
        "blocked": any(entry["blocked"] for entry in clusters),
        "clusters": clusters,
    }


def write_overview(overview: Overview, folder: Path) -> list[str]:
    contents = {
        folder / PAGE: render_fleet_html(overview),
        folder / "fleet.json": json.dumps(overview, indent=1) + "\n",
    }
    write_whole(contents)
    return [str(path) for path in contents]


def _with_twins_marked(entries: Sequence[ClusterEntry]) -> list[ClusterEntry]:
    """Where two hosts reach one cluster, another cluster has gone unchecked. No fail_on lets that pass."""
    hosts_by_mark: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        for mark in _marks(entry):
            hosts_by_mark.setdefault(mark, []).append(entry["host"])
    marked = []
    for entry in entries:
        twins = sorted({host for mark in _marks(entry) for host in hosts_by_mark[mark]} - {entry["host"]})
        marked.append(_as_twin(entry, twins) if twins else entry)
    return marked


def _marks(entry: ClusterEntry) -> list[tuple[str, str]]:
    """The cluster's ids. Without any, as when it is down, the address or the path that was read."""
    source = dig(entry, "cluster.source")
    return list(dig(entry, "cluster.ids", {}).items()) or ([("source", source)] if source else [])


def _as_twin(entry: ClusterEntry, twins: Sequence[str]) -> ClusterEntry:
    finding = _own_finding(
        ERROR,
        entry["host"],
        f"It reaches the same cluster as {listed(twins)} ({dig(entry, 'cluster.name')}), "
        "so a cluster that was meant may not have been checked.",
        "Give each host its own upgrade_guard_kubeconfig, upgrade_guard_context or upgrade_guard_source, "
        "and unset K8S_AUTH_HOST.",
    )
    return {**entry, "verdict": worst([entry["verdict"], ERROR]), "blocked": True, "first_finding": finding}


def _own_finding(status: str, host: str, message: str, advice: str) -> FirstFinding:
    return {"status": status, "subject": host, "message": message, "remedy": advice, "fix": by_hand(advice).record()}
