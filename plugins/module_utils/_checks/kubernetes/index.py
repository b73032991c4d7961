"""Readiness checks that every platform shares."""

from __future__ import annotations

from ..._engine.check import Check

CHECKS: tuple[Check, ...] = ()
