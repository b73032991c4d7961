"""The check of an installer's log bundle."""

from __future__ import annotations

from ..._engine.check import Check

CHECKS: tuple[Check, ...] = ()
