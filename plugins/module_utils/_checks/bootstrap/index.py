"""The check of an installer's log bundle."""

from __future__ import annotations

from ..api import Check
from .bootstrap_progress import bootstrap_progress

CHECKS: tuple[Check, ...] = (bootstrap_progress,)
