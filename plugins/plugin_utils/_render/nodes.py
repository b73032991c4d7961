"""Where the nodes stand: at a gate by the rolling upgrade's progress, and in a stuck update by the findings."""

from __future__ import annotations

from ...module_utils._checks.registry import code_of
from ...module_utils._formats.objects import dig
from ...module_utils._model.codes import Effect
from .._report.shape import Report

NodeGroups = dict[str, list[str]]


def node_groups(report: Report) -> NodeGroups:
    return by_findings(report) | by_gates(report)


def by_gates(report: Report) -> NodeGroups:
    if "nodes" not in report:
        return {}
    nodes = report["nodes"]
    groups = {"Failed": nodes["failed"], "Under way": nodes["under_way"], "Done": nodes["done"]}
    return {label: names for label, names in (groups | {"Untouched": nodes["untouched"]}).items() if names}


def by_findings(report: Report) -> NodeGroups:
    """Each node is in the first group that fits it. Nodes that are only down are no update to tell of."""
    findings = report["findings"]

    def having(effect: Effect) -> list[str]:
        subjects = (one["subject"] for one in findings if (code := code_of(one)) and effect in code.effects)
        return [subject.removeprefix("Node/") for subject in subjects if subject.startswith("Node/")]

    def of_pools(key: str) -> list[str]:
        return [str(name) for one in findings if "pool" in one["evidence"] for name in dig(one["evidence"], key, [])]

    stuck, outdated = having(Effect.NODE_STUCK), of_pools("outdated")
    if not (stuck or outdated):
        return {}
    groups: NodeGroups = {}
    placed: set[str] = set()
    for label, names in (
        ("Stuck", stuck),
        ("Updating", of_pools("updating")),
        ("Down", having(Effect.NODE_DOWN)),
        ("Waiting for their turn", outdated),
    ):
        if own := sorted(set(names) - placed):
            groups[label] = own
            placed.update(own)
    return groups
