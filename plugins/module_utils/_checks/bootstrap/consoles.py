"""What the machines' consoles and Cluster API objects say. They are all there is of a host that never booted."""

from __future__ import annotations

import re
from dataclasses import replace

from ..api import Cluster, dig, excerpt, listed
from ..common.signatures.signature import Program
from .codes import BOOTSTRAP_HOST_NOT_READY, IGNITION_FAILED
from .journal import Line, documents, last_lines, last_state, latest
from .stop import BOOTSTRAP_HOST, CONTROL_PLANE, PULL_ADVICE, Stop

_SIGNS = {
    "fetched": ("GET result: OK", "Ignition finished successfully"),
    "booted": ("user-provided config was applied", "SSH host key:"),
    "login": (" login:",),
    "failed": ("GET error", "GET result: ", "Ignition failed", "failed to fetch config"),
    "asked": ("GET http",),
    "no_image": ("Unable to pull OpenShift release image", "does not match host arch", "source docker://"),
    "has_image": ("Finished Download the OpenShift Release Image",),
    "halted": ("Kernel panic", "emergency mode"),
}
_FILE_ENDING = re.compile(r"(?:-serial|(?:\.[0-9a-f-]{36})?\.serialconsole)?\.log$")
_ADDRESS = re.compile(r"GET (https?://[^\s?]+?):?(?:\?|\s|$)")


def consoles_in(cluster: Cluster) -> dict[str, str]:
    """Each machine's log. Workers are refused their ignition until the bootstrap ends, so they are left out."""
    logs = {_FILE_ENDING.sub("", path.rpartition("/")[2]): path for path in cluster.paths("serial/*.log")}
    return {name: path for name, path in logs.items() if not re.search(r"worker(?!.*(?:master|bootstrap))", name)}


def console_fault(cluster: Cluster, of_bootstrap_host: bool) -> Stop | None:
    """Of the bootstrap host, or else of the control-plane hosts."""
    seen = {
        name: last_lines(cluster, path, _SIGNS)
        for name, path in consoles_in(cluster).items()
        if bool(re.search(r"bootstrap(?!.*master)", name)) == of_bootstrap_host
    }
    failing = {name: lines for name, lines in seen.items() if _has_no_ignition(lines)}
    if failing:
        stop = _no_ignition(list(failing), next(iter(failing.values())))
        return replace(stop, subject=BOOTSTRAP_HOST if of_bootstrap_host else CONTROL_PLANE)
    for name, lines in seen.items():
        if (state := last_state(latest(lines, "booted", "login"), lines.get("halted"))).passed is False:
            advice = "Read its console above that line, and see that it boots the image of this installer."
            return Stop(BOOTSTRAP_HOST_NOT_READY, "hosts booted", f"{excerpt(name)} does not boot.", state.line, advice)
        # The warning is part of the login banner, which is printed anew without it once the pull succeeds.
        if (state := last_state(latest(lines, "booted", "has_image"), lines.get("no_image"))).passed is False:
            message = "The bootstrap host booted, but cannot use the release image."
            return Stop(
                BOOTSTRAP_HOST_NOT_READY,
                "bootstrap host ready",
                message,
                state.line,
                PULL_ADVICE,
                program=Program.BOOTSTRAP,
            )
    return None


def failed_machine(cluster: Cluster) -> Stop | None:
    for path in cluster.paths("clusterapi/*Machine-*.yaml"):
        for machine in documents(cluster, path) or ():
            if failure := dig(machine, "status.failureMessage", ""):
                message = f"The machine {excerpt(dig(machine, 'metadata.name', ''), 100)} could not be created."
                advice = "Put right what the platform says, destroy the cluster, and create it again."
                return Stop(BOOTSTRAP_HOST_NOT_READY, "machines created", message, Line(path, text=failure), advice)
    return None


def _has_no_ignition(lines: dict[str, Line]) -> bool:
    return last_state(latest(lines, "fetched", "booted", "login"), lines.get("failed")).passed is False


def _no_ignition(names: list[str], lines: dict[str, Line]) -> Stop:
    line = lines["failed"]
    address = _ADDRESS.search(lines["asked"].text) if "asked" in lines and "Ignition failed" not in line.text else None
    source = f" from {excerpt(address[1], 200)}" if address else ""
    message = f"{excerpt(listed(names))} cannot fetch or apply its ignition{source}, and so never finishes booting."
    advice = "See that the address leads to the right file, from the host's network."
    return Stop(
        IGNITION_FAILED, "ignition served", message, line, advice, program=Program.IGNITION, details={"machines": names}
    )
