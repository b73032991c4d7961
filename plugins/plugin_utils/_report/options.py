"""The report module's options, as the report's parts take them."""

from __future__ import annotations

from pathlib import Path

from ...module_utils._model.results import GivenPolicy


class _Required(GivenPolicy):
    report_dir: str
    baseline_mode: str


class ReportOptions(_Required, total=False):
    name: str | None
    phase: str | None
    baseline: str | None
    target_programs: str | None
    upgrader_log: str | None
    quote_logs: bool


def baseline_path(options: ReportOptions) -> Path:
    return Path(options.get("baseline") or Path(options["report_dir"], "baseline.json")).absolute()
