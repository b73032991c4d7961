"""Walk from symptoms to their cause."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._engine.findings import Json


def link_causes(findings: list[Json], node_of: Mapping[str, str]) -> list[Json]:
    return findings
