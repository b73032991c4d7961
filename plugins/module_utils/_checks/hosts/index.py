"""Readiness checks of a host."""

from __future__ import annotations

from ..._engine.check import Check

CHECKS: tuple[Check, ...] = ()
