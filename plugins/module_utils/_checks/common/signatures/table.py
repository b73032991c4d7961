"""The known lines. The first row that matches counts, so the particular come before the general."""

from __future__ import annotations

import functools
import re

from . import (
    addons,
    admission,
    bootstrap,
    control_plane,
    general,
    network,
    nodes,
    openshift,
    pods,
    runtimes,
    settings,
    upgraders,
    volumes,
)
from .signature import Program, Signature

SIGNATURES = (
    *bootstrap.ROWS,
    *upgraders.ROWS,
    *nodes.ROWS,
    *runtimes.ROWS,
    *settings.ROWS,
    *openshift.ROWS,
    *admission.ROWS,
    *control_plane.ROWS,
    *addons.ROWS,
    *network.ROWS,
    *volumes.ROWS,
    *pods.ROWS,
    *general.ROWS,
)


def recognise(line: str, program: Program) -> tuple[Signature, list[re.Match[str]]] | None:
    """The row, and the match of each of its patterns."""
    for row, patterns in _compiled(program):
        matches: list[re.Match[str]] = []
        for pattern in patterns:
            if not (match := pattern.search(line, matches[-1].end() if matches else 0)):
                break
            matches.append(match)
        else:
            return row, matches
    return None


@functools.cache
def _compiled(program: Program) -> list[tuple[Signature, list[re.Pattern[str]]]]:
    """Only when something is broken: a healthy run does not pay for it."""
    return [(row, [re.compile(pattern) for pattern in row.patterns]) for row in SIGNATURES if row.printed_by & program]
