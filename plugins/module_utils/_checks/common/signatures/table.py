"""The known lines. The first row that matches counts, so the particular come before the general."""

from __future__ import annotations

import functools
import re

from . import addons, control_plane, general, network, nodes, openshift, pods, runtimes, settings, volumes
from .signature import Program, Signature

SIGNATURES = (
    *nodes.ROWS,
    *runtimes.ROWS,
    *settings.ROWS,
    *openshift.ROWS,
    *control_plane.ROWS,
    *addons.ROWS,
    *network.ROWS,
    *volumes.ROWS,
    *pods.ROWS,
    *general.ROWS,
)


def recognise(line: str, program: Program) -> tuple[Signature, re.Match[str]] | None:
    rows = ((row, pattern) for row, pattern in _compiled() if row.printed_by & program)
    return next(((row, match) for row, pattern in rows if (match := pattern.search(line))), None)


@functools.cache
def _compiled() -> list[tuple[Signature, re.Pattern[str]]]:
    """Only when something is broken: a healthy run does not pay for it."""
    return [(row, re.compile(row.pattern)) for row in SIGNATURES]
