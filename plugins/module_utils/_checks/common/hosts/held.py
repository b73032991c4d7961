"""A host's finding that waits for the report, where the cluster's evidence may overrule it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from ...api import Code, Finding, Fix, Ref, Status

Held = dict[str, Any]
_PLAIN = ("message", "details", "shared_fault")


def hold(finding: Finding) -> Held:
    """As data for `Observe`."""
    refs = {"subject": astuple(finding.subject), "affects": sorted(map(astuple, finding.affects))}
    return {
        "code": finding.code.name,
        "status": str(finding.status),
        "fix": finding.fix.record(),
        **refs,
        **{name: getattr(finding, name) for name in _PLAIN},
    }


def release(held: Held, codes: Sequence[Code], host: str) -> Finding:
    return Finding(
        next(code for code in codes if code.name == held["code"]),
        status=Status(held["status"]),
        fix=Fix.from_record(held["fix"]),
        subject=Ref(*held["subject"]),
        affects={Ref(*ref) for ref in held["affects"]},
        host=host,
        **{name: held[name] for name in _PLAIN},
    )
