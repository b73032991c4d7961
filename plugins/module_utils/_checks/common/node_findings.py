"""The finding that is about one Node."""

from __future__ import annotations

from ..api import Code, Finding, Fix, Ref, Status


def node_finding(code: Code, status: Status, node: str, message: str, fix: Fix, **details: object) -> Finding:
    details = {"nodes": [node], **details}
    return Finding(code, status=status, subject=Ref.node(node), message=message, fix=fix, details=details)
