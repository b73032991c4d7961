"""Checks of the files that OpenShift 3 keeps on its hosts."""

from __future__ import annotations

from ..._engine.check import Check

CHECKS: tuple[Check, ...] = ()
