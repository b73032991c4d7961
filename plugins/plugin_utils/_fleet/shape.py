"""The overview of a fleet, as docs/fleet.md describes it."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils._model.fixes import FixRecord
from ...module_utils._model.plan import TargetRecord
from ...module_utils._model.results import ClusterDescription


class _FirstFinding(TypedDict):
    status: str
    subject: str
    message: str
    remedy: str


class FirstFinding(_FirstFinding, total=False):
    fix: FixRecord
    # Every host and node that has this kind of fault.
    covers: list[str]
    differences: list[str]
    # How many faults and warnings the report has beside it, without their symptoms.
    others: int


class _ClusterEntry(TypedDict):
    host: str
    verdict: str
    blocked: bool
    name: str | None
    phase: str | None
    cluster: ClusterDescription | None
    target: TargetRecord
    counts: dict[str, int]
    first_finding: FirstFinding | None
    report: str | None


class ClusterEntry(_ClusterEntry, total=False):
    # The number of its findings that are waived.
    waived: int


class Overview(TypedDict):
    format_version: int
    generated_at: str
    verdict: str
    blocked: bool
    clusters: list[ClusterEntry]
