"""Checks of OpenShift 4's own machinery."""

from __future__ import annotations

from ..._engine.check import Check

CHECKS: tuple[Check, ...] = ()
