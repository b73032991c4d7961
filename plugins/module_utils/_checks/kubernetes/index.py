"""Readiness checks that every platform shares."""

from __future__ import annotations

from ..._engine.check import Check
from .certificates import certificates
from .disruption_budgets import disruption_budgets
from .drain_capacity import drain_capacity
from .pending_csrs import pending_csrs
from .removed_apis import removed_apis
from .storage import storage
from .version_skew import version_skew
from .webhooks import webhooks

CHECKS: tuple[Check, ...] = (
    disruption_budgets,
    drain_capacity,
    version_skew,
    removed_apis,
    webhooks,
    pending_csrs,
    certificates,
    storage,
)
