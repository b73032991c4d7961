"""What a node's own files say about the pod network."""

from __future__ import annotations

from ..api import Host, NotApplicable, shell_file


def prologue() -> str:
    """The start of a probe's block."""
    return shell_file(__file__, "node_facts.sh")


def require_pods(host: Host) -> None:
    if not host.said("runs").get("pods"):
        raise NotApplicable("The host shows no sign of running pods.")
