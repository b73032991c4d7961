"""Faults of the bootstrap host itself. Each explains why the control plane gets no further."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..api import Cluster, Fix, command, excerpt
from ..common.signatures.bootstrap import START_AGAIN
from ..common.signatures.signature import Program
from .bootkube import API_ANSWERED, BOOTKUBE
from .bootstrap_host import BootstrapHost
from .codes import API_INT_UNRESOLVED, BOOTSTRAP_HOST_NOT_READY
from .control_plane_hosts import ControlPlaneHost
from .journal import Line, last_line, last_lines, last_state
from .manifests import invalid_machine_config, is_for_good, manifest_behind, refused_manifest
from .stop import PULL_ADVICE, Stop, known_line, on_host, read_journal

_READY = "bootstrap host ready"
# In the order in which they run.
_PULLS = {"node-image-pull": "its node image", "release-image": "the release image"}
_PULL_SIGNS = {
    "done": ("systemd[1]: Finished ", "systemd[1]: Started ", "Checking out node image"),
    "retry": ("Pull failed", "; retrying"),
    "error": ("Error", "error", "ERROR"),
}
# These fail when something else is late, or fail without stopping bootkube.
_ONLY_WAITS = re.compile(r"cb-bootstrap|wait-for-.*|(?:resolve|check)-api-.*")
_UNRESOLVED = re.compile("Unable to resolve API_INT_URL|lookup api-int")
_API_INT = re.compile(r"\bapi-int\.[\w.-]*\w")


def fault_of(cluster: Cluster, bootstrap: BootstrapHost, hosts: Sequence[ControlPlaneHost]) -> Stop | None:
    if bootstrap.complete:
        return _not_on_disk(bootstrap)
    booted = any(host.has_logs for host in hosts)
    return (
        _no_image(cluster, bootstrap)
        or _crash(cluster, bootstrap)
        or (None if booted else invalid_machine_config(cluster, bootstrap) or _not_started(cluster, bootstrap))
        or refused_manifest(bootstrap)
        or _api_int(bootstrap, booted)
    )


def api_int_doubt(bootstrap: BootstrapHost) -> Line | None:
    """bootkube asks only once, and where the host runs its own DNS that is too early. So alone it proves nothing."""
    journal = bootstrap.bootkube
    state = last_state(journal.last.get("api_int_resolved"), journal.last.get("api_int_unresolved"))
    if state.passed is None:
        failures = bootstrap.service("bootkube").failures
        unresolved = (line for line in failures.values() if _UNRESOLVED.search(line.text))
        return failures.get("resolve-api-int-url") or next(unresolved, None)
    return None if state.passed else state.line


def _crash(cluster: Cluster, bootstrap: BootstrapHost) -> Stop | None:
    record = bootstrap.service("bootkube")
    failures = record.failures
    # That wait follows the rendering, and is silent in the journal.
    crash = None if "wait-for-etcd" in record.steps else bootstrap.bootkube.crash
    failed = [
        step
        for step, line in failures.items()
        if not _ONLY_WAITS.fullmatch(step) or known_line(line, Program.BOOTSTRAP) or is_for_good(line)
    ]
    step = failed[-1] if failed else ""
    errors = [line for line in (crash, failures[step] if failed else None) if line]
    # Outside any step, the record also holds the end of a wait.
    if not errors or not (step or crash or not bootstrap.is_under_way):
        return None
    where = f" in its step {excerpt(step, 60)}" if step else ""
    message = f"bootkube fails{where} and starts over, so nothing follows."
    line = next((line for line in errors if line.text and "ain process exited" not in line.text), errors[0])
    if _UNRESOLVED.search(line.text):
        return _unresolved(line, "and bootkube starts over")
    advice = (
        "Mend what bootkube says before it exits, and it tries again by itself. If the cause is in "
        f"install-config.yaml, correct that. {START_AGAIN}"
    )
    return manifest_behind(cluster, excerpt(step, 60), errors) or Stop(
        BOOTSTRAP_HOST_NOT_READY,
        _READY,
        message,
        line,
        advice,
        read_journal("bootkube"),
        Program.BOOTSTRAP | Program.BOOTSTRAP_API,
    )


def _not_started(cluster: Cluster, bootstrap: BootstrapHost) -> Stop | None:
    if bootstrap.is_under_way or not bootstrap.has_log or api_int_doubt(bootstrap):
        return None
    log = bootstrap.root + BOOTKUBE
    errors = [line for service in bootstrap.services.values() for line in service.failures.values()]
    line = next(iter(errors), None) or bootstrap.bootkube.latest("fatal", "error") or last_line(cluster, log)
    message = "The bootstrap host never began to serve ignition, so no control-plane host could boot."
    advice = "See which of its units does not finish."
    look = on_host(
        "systemctl list-jobs --no-pager", "sudo journalctl -b -n 100 -u bootkube -u release-image --no-pager"
    )
    return Stop(BOOTSTRAP_HOST_NOT_READY, _READY, message, line or Line(log), advice, look, Program.BOOTSTRAP)


def _no_image(cluster: Cluster, bootstrap: BootstrapHost) -> Stop | None:
    for unit, image in _PULLS.items():
        if line := _failed_pull(cluster, bootstrap, unit):
            message = f"The bootstrap host cannot pull {image}, so it serves no ignition and no other host can boot."
            return Stop(
                BOOTSTRAP_HOST_NOT_READY, _READY, message, line, PULL_ADVICE, read_journal(unit), Program.BOOTSTRAP
            )
    return None


def _failed_pull(cluster: Cluster, bootstrap: BootstrapHost, unit: str) -> Line | None:
    """The journal comes first: it has the whole error, and not every retry is recorded."""
    service = bootstrap.service(unit)
    recorded = next(reversed(service.failures.values()), None)
    if not recorded and (service.succeeded or bootstrap.bootkube.last or bootstrap.is_under_way):
        return None
    for path in cluster.paths(f"{bootstrap.root}bootstrap/journals/{unit}*.log"):
        seen = last_lines(cluster, path, _PULL_SIGNS)
        error = seen.get("error") or seen.get("retry")
        if last_state(seen.get("done"), error).passed is False:
            return error
    return recorded


def _api_int(bootstrap: BootstrapHost, booted: bool) -> Stop | None:
    journal = bootstrap.bootkube
    lost = last_state(journal.latest(*API_ANSWERED), journal.last.get("api_int_lost"))
    resolved = booted or bootstrap.nodes or bootstrap.ignition.passed or bootstrap.in_place
    if lost.line and not lost.passed:
        return _unresolved(lost.line, "so it cannot hand over to the control plane")
    if not resolved and (line := api_int_doubt(bootstrap)):
        return _unresolved(line, "which is where the control-plane hosts fetch their ignition")
    return None


def _unresolved(line: Line, effect: str) -> Stop:
    name = found[0] if (found := _API_INT.search(line.text)) else "api-int.CLUSTER.DOMAIN"
    message = f"The bootstrap host cannot resolve {excerpt(name, 253)}, {effect}."
    advice = "Add that name, with the load balancer's address, to the DNS server that the hosts use. They keep trying."
    look = on_host(command("getent", "hosts", name)) if found else Fix()
    return Stop(API_INT_UNRESOLVED, "api-int resolved", message, line, advice, look)


def _not_on_disk(bootstrap: BootstrapHost) -> Stop | None:
    if not (line := next(reversed(bootstrap.service("install-to-disk").failures.values()), None)):
        return None
    message = "The single node finished its bootstrap, but cannot write itself to disk."
    advice = (
        "See that bootstrapInPlace.installationDisk in install-config.yaml names a disk that exists and is not in use."
    )
    return Stop(BOOTSTRAP_HOST_NOT_READY, "installed to disk", message, line, advice, read_journal("install-to-disk"))
