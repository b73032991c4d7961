"""How far an installation's bootstrap got, from the log bundle of `openshift-install gather bootstrap`."""

from __future__ import annotations

from collections.abc import Sequence

from ..api import BOOTSTRAP_BUNDLE, FAIL, WARN, Advice, Area, Cluster, Events, Examined, Gap, Note, Run, cluster_check
from ..api import excerpt, listed
from .bootkube import BOOTKUBE
from .bootstrap_host import BootstrapHost, read_bootstrap_host
from .codes import CODES
from .consoles import console_fault, consoles_in, failed_machine
from .control_plane_hosts import ControlPlaneHost, etcd_clue, kubelet_clue, read_control_plane_hosts
from .host_faults import fault_of
from .journal import Line, last_error, last_lines
from .stages import API, BOOTSTRAP_ETCD, CONTAINERS, ETCD, IGNITION, KUBELET, Progress, Stage, order_of, progress_of
from .stop import CONTROL_PLANE, Stop, finding_of, host_checks, known_line, on_host
from .takeover import not_complete

_GATHER = "Run openshift-install gather bootstrap --bootstrap BOOTSTRAP_ADDRESS --master ADDRESS --key SSH_KEY."


@cluster_check(codes=CODES, area=Area.CONTROL_PLANE, layout=BOOTSTRAP_BUNDLE)
def bootstrap_progress(cluster: Cluster, run: Run) -> Events:
    """How far each control-plane host got in an installer's log bundle, and what stopped it."""
    bootstrap = read_bootstrap_host(cluster)
    hosts = read_control_plane_hosts(cluster, bootstrap.nodes)
    # With no host in the bundle, the stages that all share can still be judged.
    progress = [progress_of(host, bootstrap) for host in hosts or [ControlPlaneHost("")]]
    yield Examined((len(hosts) + bootstrap.has_log) or len(consoles_in(cluster)))
    yield Advice(_furthest(progress, bootstrap))
    if bootstrap.damaged:
        yield Note(f"{listed(bootstrap.damaged)} could not be parsed, so only the journals were read.")
    silent = [each.host.address or "the control plane" for each in progress if not each.host.has_logs]
    if cause := fault_of(cluster, bootstrap, hosts) or _unbooted(cluster, bootstrap, progress):
        yield finding_of(cause, progress)
        return
    stage = _first_failed(progress, bootstrap)
    if stop := _stopped(cluster, stage, progress, bootstrap) if stage else not_complete(cluster, bootstrap, progress):
        yield finding_of(stop, progress)
    if not bootstrap.has_log:
        unreached = "" if cluster.paths("bootstrap/") else " Open port 22 to the bootstrap host, and give its key."
        yield Gap(f"The bundle has no {BOOTKUBE}, which tells how the bootstrap ended.{unreached}", _GATHER)
    elif bootstrap.in_place:
        yield Note("Whether the single node's installation ended shows in: openshift-install wait-for install-complete")
    elif silent and stage is not IGNITION:
        reason = f"The bundle has no logs from {listed(silent)}: the installer could not log in there."
        yield Note(reason) if bootstrap.complete else Gap(reason, _GATHER)


def _unbooted(cluster: Cluster, bootstrap: BootstrapHost, progress: Sequence[Progress]) -> Stop | None:
    # A saved console can lag behind its host, so it counts only where nothing else shows that the hosts booted.
    if bootstrap.complete or len(bootstrap.nodes) >= len(progress) or all(each.host.has_logs for each in progress):
        return None
    # The server's own error says more than the status that the hosts see.
    if bootstrap.ignition.line and "config for req" in bootstrap.ignition.line.text:
        return None
    own = None if bootstrap.has_log else console_fault(cluster, of_bootstrap_host=True)
    return own or failed_machine(cluster) or console_fault(cluster, of_bootstrap_host=False)


def _first_failed(progress: Sequence[Progress], bootstrap: BootstrapHost) -> Stage | None:
    failed = {each.stopped_at for each in progress}
    # Until etcd forms, its containers are a host's only ones. If one host has them, the fault is in forming it.
    if ETCD in failed and any(each.host.containers.passed for each in progress):
        failed.discard(CONTAINERS)
    return next((stage for stage in order_of(bootstrap) if stage in failed), None)


def _stopped(cluster: Cluster, stage: Stage, progress: Sequence[Progress], bootstrap: BootstrapHost) -> Stop:
    here = [each for each in progress if each.stopped_at is stage]
    empty = [each for each in progress if stage is ETCD and each.stopped_at is CONTAINERS]
    stopped = [each.host for each in progress if each in here or each in empty]
    message = [stage.message.format(_labels(stopped))]
    if empty:
        message.append(f"No container started on {_labels([each.host for each in empty])}.")
    if units := sorted({unit for host in stopped for unit in host.failed_units}):
        message.append(f"Failed units: {listed(units)}.")
    left_behind = bootstrap.complete and not bootstrap.in_place
    if left_behind:
        message.append("The bootstrap completed all the same.")
    clues = list(filter(None, (etcd_clue(cluster, host) for host in stopped if stage is ETCD)))
    machine = "the single node" if bootstrap.in_place else stopped[0].address
    look = on_host(stage.inspect) if stage.on_bootstrap_host or not machine else on_host(stage.inspect, machine=machine)
    return Stop(
        stage.code,
        stage.name,
        " ".join(message),
        _deeper_line(cluster, stage, here[0]) or here[0].line,
        stage.advice,
        look + host_checks(progress),
        stage.program,
        CONTROL_PLANE,
        stopped,
        WARN if left_behind else FAIL,
        {"etcd_logs": [f"{clue.location}: {excerpt(clue.text, 250)}" for clue in clues]} if clues else {},
    )


def _deeper_line(cluster: Cluster, stage: Stage, progress: Progress) -> Line | None:
    """Why, where the stage's own line says only that something is missing."""
    line = progress.line
    if known_line(line, stage.program):
        return None
    if stage is KUBELET and not (line and line.text and "ependency failed" not in line.text):
        return kubelet_clue(cluster, progress.host)
    if stage not in (API, BOOTSTRAP_ETCD):
        return None
    container = "kube-apiserver" if stage is API else "etcd"
    if error := last_error(cluster, f"bootstrap/containers/{container}-[0-9a-f][0-9a-f]*.log"):
        return error
    return last_lines(cluster, "bootstrap/journals/kubelet.log", {"pull": ("ErrImagePull", "docker://")}).get("pull")


def _furthest(progress: Sequence[Progress], bootstrap: BootstrapHost) -> str:
    stages = [f"{_labels([each.host])}: {each.reached.name if each.reached else 'none'}" for each in progress]
    furthest = f"Furthest stage of {'; '.join(stages)}."
    return f"The bootstrap completed. {furthest}" if bootstrap.complete else furthest


def _labels(hosts: Sequence[ControlPlaneHost]) -> str:
    return listed((host.label for host in hosts if host.address), 5) or "the control plane"
