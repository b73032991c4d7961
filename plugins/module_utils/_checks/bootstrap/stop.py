"""Where and why a bootstrap stopped, and the finding that says so."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..api import FAIL, QUOTED, WHOLE_CLUSTER, Code, Finding, Json, Part, Ref, Status, command, excerpt_ends
from .codes import ETCD_NOT_FORMED
from .control_plane_hosts import ControlPlaneHost
from .journal import Line
from .reasons import Reason, reason_for
from .stages import Progress

CONTROL_PLANE, BOOTSTRAP_HOST = Ref("Bootstrap", name="control-plane"), Ref("Bootstrap", name="bootstrap-host")
# The journal's time, host and unit; a console's colours; the query of an address, which may be its signature.
_CLUTTER = re.compile(r"^\S{2,4} +\d+ [\d:.]+ \S+ \S+: +|\x1b\[[\d;]*[A-Za-z]|(?<=\w)\?[\w-]+=[^\s\"]*")


@dataclass(frozen=True)
class Stop:
    code: Code
    stage: str
    message: str
    line: Line | None
    # A known line replaces the advice with its own.
    advice: str
    commands: Sequence[str] = ()
    reasons: Sequence[Reason] = ()
    subject: Ref = BOOTSTRAP_HOST
    # The control-plane hosts that stopped here.
    hosts: Sequence[ControlPlaneHost] = ()
    status: Status = FAIL
    details: Json = field(default_factory=dict)


def finding_of(stop: Stop, progress: Sequence[Progress]) -> Finding:
    line = stop.line
    said = excerpt_ends(_CLUTTER.sub("", line.text), 480) if line else ""
    reason = reason_for(line.text, stop.reasons) if line else None
    quote = "" if line is None else f"{line.place} says: {said}" if said else f"See {line.place}."
    nodes = list(dict.fromkeys(name for host in stop.hosts for name in (host.address, host.name) if name))
    details = {
        "stage": stop.stage,
        "file": line and line.file,
        "line": (line and line.number) or None,
        QUOTED: said or None,
        "nodes": nodes,
        "count": len(stop.hosts),
        "hosts": [_describe(each) for each in progress if each.host.address],
        **stop.details,
    }
    return Finding(
        stop.code,
        status=stop.status,
        subject=stop.subject,
        message=" ".join(filter(None, (stop.message, reason.cause if reason else "", quote))),
        fix="\n".join([f"# {reason.advice if reason else stop.advice}", *stop.commands]),
        details=details,
        affects={WHOLE_CLUSTER},
        depends_on={*Ref.nodes(nodes), *([Ref.part(Part.ETCD)] if stop.code is ETCD_NOT_FORMED else [])},
    )


def ssh(remote: str, address: str = "") -> str:
    return command("ssh", f"core@{address or 'BOOTSTRAP_ADDRESS'}", *remote.split())


def host_checks(progress: Sequence[Progress]) -> list[str]:
    """Nothing if the installer could log in to none of the hosts, since the playbook could not either."""
    inventory = "".join(f"{each.host.address}," for each in progress if each.host.has_logs)
    if inventory in ("", "master,"):
        return []
    return [
        "# Check clocks, DNS and etcd from each control-plane host (host_clock, host_dns, host_etcd).",
        command("ansible-playbook", "upgrade_guard.cluster.bootstrap", "-i", inventory, "-u", "core", "--become"),
    ]


def _describe(progress: Progress) -> Json:
    return {
        "address": progress.host.address,
        "name": progress.host.name or None,
        "reached": progress.reached and progress.reached.name,
        "stopped_at": progress.stopped_at and progress.stopped_at.name,
        "place": progress.line and progress.line.place,
    }
