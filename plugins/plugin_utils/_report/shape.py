"""The report, as docs/report.schema.json describes it. A report of release 1.0.0 lacks the optional keys."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils._model.fixes import FixRecord
from ...module_utils._model.plan import TargetRecord
from ...module_utils._model.results import ClusterDescription, FindingRecord, Row


class ReportedHost(TypedDict):
    name: str
    platform: str | None
    roles: list[str]
    version: str | None
    node: str | None


class EarlierRow(TypedDict):
    id: str
    host: str | None
    status: str


class EarlierFinding(EarlierRow):
    """One of the pre-check's."""

    check: str
    subject: str
    message: str


class _BaselineSummary(TypedDict):
    path: str
    note: str
    recorded_at: str | None
    version: str | None
    checks: list[EarlierRow]


class BaselineSummary(_BaselineSummary, total=False):
    findings: list[EarlierFinding]


class RolloutProgress(TypedDict):
    subject: str
    desired: int
    updated: int
    ready: int


class ReportedSelection(TypedDict):
    only: list[str]
    skip: list[str]


class FleetLink(TypedDict):
    # The cluster's name in the inventory, and the path of fleet.html from its report.
    name: str
    overview: str


class NodesSummary(TypedDict):
    """How far a rolling upgrade has come, by inventory names."""

    done: list[str]
    failed: list[str]
    under_way: list[str]
    untouched: list[str]


class RehearsedProgram(TypedDict):
    name: str
    version: str
    # How many distinct configurations got each answer.
    accepted: int
    refused: int
    unknown: int


class RehearsalSummary(TypedDict):
    programs: list[RehearsedProgram]
    # What a rehearsal would add, where none was asked for.
    note: str | None


class _Report(TypedDict):
    format_version: int
    name: str
    phase: str
    state: str | None
    generated_at: str
    verdict: str
    blocked: bool
    fail_on: list[str]
    only_new: bool
    scope: str
    cluster: ClusterDescription | None
    target: TargetRecord
    hosts: list[ReportedHost]
    baseline: BaselineSummary | None
    checks: list[Row]
    findings: list[FindingRecord]
    resolved: list[EarlierFinding]
    rollouts: list[RolloutProgress]


class Report(_Report, total=False):
    selection: ReportedSelection
    # Whether any host was given.
    inventory: bool
    check_again: FixRecord
    fleet: FleetLink
    nodes: NodesSummary
    rehearsal: RehearsalSummary | None
