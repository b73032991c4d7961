"""Files that changed after their program started. The upgrade's restart is the first to try them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timezone

from ...._formats.arguments import flags_of_container
from ...._releases.flags import KUBELET
from ...api import KUBERNETES, MASTER, NODE, PRE, WARN, Code, Events, Examined, Finding, Host, Moment, NotApplicable
from ...api import Run, by_hand, format_time, host_check, listed
from ..kubelet.files import kubelet_of
from ..kubelet.unit import unit_settings
from .files import StartFile, changed_after_start, restart, start_files_of, start_probes

NEVER_READ = Code(
    "never_read",
    "A file changed after its program started, so the upgrade's restart will be the first to try the change.",
    severity=[WARN],
    fix="See that the change is meant, and restart the program on one node before the upgrade.",
)

# The programs watch these, or open them for each connection.
_RELOADED = re.compile(
    r"--(tls-(cert|private-key)-file|(requestheader-)?client-ca-file|proxy-client-.*|kubelet-client-.*"
    r"|etcd-(cert|key)file|cluster-signing-.*|(peer-)?(cert|key)-file|auth(entic|oriz)ation-config|resolv-conf)"
)
_RUNTIME_FOLDERS = {"containerd": "/etc/containerd/", "crio": "/etc/crio/"}
# kubeadm makes a folder for its backups within so many seconds of writing the files.
_SAME_RUN = 60


@host_check(
    codes=[NEVER_READ],
    phases=(PRE,),
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    probes=lambda run: start_probes(),
    moments=[Moment.BEFORE_DRAIN, Moment.BEFORE_MASTER],
)
def unread_files(host: Host, run: Run) -> Events:
    """The kubelet, the runtime and the control plane have read their files as they are now. Warns only."""
    started = host.said("started")
    if not started:
        raise NotApplicable("It needs a running host, on which the kubelet, the runtime or the control plane is seen.")
    yield Examined(len(started))
    files = start_files_of(host)
    for program in started:
        paths = [file.path for file in files if file.program == program and not _is_reloaded(file)]
        changes = {
            path: changed
            for path in (*paths, *_own_files(host, program))
            if (changed := changed_after_start(host, program, path)) and not _is_installers(host, path, changed)
        }
        if changes:
            yield _finding(host, program, int(started[program]), changes)
    host.require_access("start_files")


def _is_reloaded(file: StartFile) -> bool:
    if file.flag == "--encryption-provider-config":
        return file.configuration.setting("", f"{file.flag}-automatic-reload", "false") == "true"
    return _RELOADED.fullmatch(file.flag) is not None


def _own_files(host: Host, program: str) -> Iterator[str]:
    if folder := _RUNTIME_FOLDERS.get(program):
        yield from (path for path in host.said("changed") if path.startswith(folder))
    if program != KUBELET or not (kubelet := kubelet_of(host)):
        return
    yield from (file.path for file in kubelet.files)
    running = flags_of_container(host.sent("running command").get("", "").splitlines())
    # The unit's files were merely touched if they give the command line that runs.
    if {(flag.name, flag.value) for flag in running} != {(flag.name, flag.value) for flag in kubelet.flags}:
        for key, value, source in unit_settings(host):
            yield value.lstrip("-") if key == "EnvironmentFile" else source


def _is_installers(host: Host, path: str, changed: int) -> bool:
    """Whether an upgrade that is under way wrote it, and so is about to restart the program."""
    installer = host.installer
    own = (installer.kubelet_config, installer.kubelet_flags, f"{installer.kubelet_folder}/instance-config.yaml")
    is_own = path in own or path.startswith(f"{installer.pki}/") or re.fullmatch(r"/etc/kubernetes/[\w-]+\.conf", path)
    runs = (int(time) for time in host.said("installer_ran").values() if time.isdecimal())
    return bool(is_own) and any(abs(changed - time) <= _SAME_RUN for time in runs)


def _finding(host: Host, program: str, started: int, changes: dict[str, int]) -> Finding:
    def at(seconds: int) -> str:
        return format_time(datetime.fromtimestamp(seconds, timezone.utc))

    look = by_hand("See that the change is meant. To try it, restart the program on one node before the upgrade.")
    return Finding(
        NEVER_READ,
        status=WARN,
        subject=host.subject(program),
        message=f"{listed(changes)} changed at {at(max(changes.values()))}, after {program} started at {at(started)}. "
        "It has never read that change, so the upgrade's restart will be the first to try it.",
        fix=look + restart(host, program),
        details={"nodes": [host.hostname], "paths": list(changes), "count": len(changes)},
        shared_fault=" ".join(changes),
    )
