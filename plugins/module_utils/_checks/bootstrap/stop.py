"""Where and why a bootstrap stopped, and the finding that says so."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..._evidence.installers.openshift import OpenShift4
from ..api import FAIL, QUOTED, WHOLE_CLUSTER, Code, Finding, Fix, Json, Part, Place, Ref, Status, by_hand, command
from ..api import excerpt_ends, shell, verify
from ..common.logs.quote import Quote, quote_line
from ..common.signatures.signature import Program, Speaker
from .codes import ETCD_NOT_FORMED
from .control_plane_hosts import ControlPlaneHost
from .journal import Line
from .stages import Progress

CONTROL_PLANE, BOOTSTRAP_HOST = Ref("Bootstrap", name="control-plane"), Ref("Bootstrap", name="bootstrap-host")
PULL_ADVICE = "See that it can pull: DNS, its clock, the proxy or mirror, and the pull secret."
# The journal's time, host and unit; a console's colours; the query of an address, which may be its signature.
_CLUTTER = re.compile(r"^\S{2,4} +\d+ [\d:.]+ \S+ \S+: +|\x1b\[[\d;]*[A-Za-z]|(?<=\w)\?[\w-]+=[^\s\"]*")
_ENDS = verify(
    shell(
        "timeout 1h openshift-install wait-for bootstrap-complete",
        on=Place.INSTALLER,
        purpose="In the installation's folder:",
    )
)


@dataclass(frozen=True)
class Stop:
    code: Code
    stage: str
    message: str
    line: Line | None
    # A known line replaces the advice with its own.
    advice: str
    # The commands that show more.
    look: Fix = field(default_factory=Fix)
    # Who printed the line.
    program: Program | None = None
    subject: Ref = BOOTSTRAP_HOST
    # The control-plane hosts that stopped here.
    hosts: Sequence[ControlPlaneHost] = ()
    status: Status = FAIL
    details: Json = field(default_factory=dict)


def finding_of(stop: Stop, progress: Sequence[Progress]) -> Finding:
    line = stop.line
    text = excerpt_ends(_CLUTTER.sub("", line.text), 480) if line else ""
    known = known_line(line, stop.program)
    quote = "" if line is None else f"{line.location} says: {text}" if text else f"See {line.location}."
    nodes = list(dict.fromkeys(name for host in stop.hosts for name in (host.address, host.name) if name))
    details = {
        "stage": stop.stage,
        "file": line and line.file,
        "line": (line and line.number) or None,
        QUOTED: text or None,
        "nodes": nodes,
        "count": len(stop.hosts),
        "hosts": [_describe(each) for each in progress if each.host.address],
        **stop.details,
    }
    return Finding(
        stop.code,
        status=stop.status,
        subject=stop.subject,
        message=" ".join(filter(None, (stop.message, known.cause, quote))),
        fix=(known.fix(Speaker(OpenShift4(), "oc", installing=True)) or by_hand(stop.advice)) + stop.look + _ENDS,
        details=details,
        affects={WHOLE_CLUSTER},
        depends_on={*Ref.nodes(nodes), *([Ref.part(Part.ETCD)] if stop.code is ETCD_NOT_FORMED else [])},
    )


def known_line(line: Line | None, program: Program | None) -> Quote:
    """False for an unknown line."""
    quote = quote_line(line.text, program) if line and program else Quote()
    return quote if quote.signature else Quote()


def on_host(*commands: str, machine: str = "the bootstrap host") -> Fix:
    return shell(*commands, on=Place.NODE, machine=machine, purpose="Log in with ssh, as the user core.")


def read_journal(unit: str) -> Fix:
    return on_host(f"sudo journalctl -b -n 100 -u {unit} --no-pager")


def host_checks(progress: Sequence[Progress]) -> Fix:
    """Nothing if the installer could log in to none of the hosts, since the playbook could not either."""
    inventory = "".join(f"{each.host.address}," for each in progress if each.host.has_logs)
    if inventory in ("", "master,"):
        return Fix()
    return shell(
        command("ansible-playbook", "upgrade_guard.cluster.bootstrap", "-i", inventory, "-u", "core", "--become"),
        on=Place.CONTROLLER,
        purpose="Check clocks, DNS and etcd from each control-plane host (host_clock, host_dns, host_etcd).",
    )


def _describe(progress: Progress) -> Json:
    return {
        "address": progress.host.address,
        "name": progress.host.name or None,
        "reached": progress.reached and progress.reached.name,
        "stopped_at": progress.stopped_at and progress.stopped_at.name,
        "place": progress.line and progress.line.location,
    }
