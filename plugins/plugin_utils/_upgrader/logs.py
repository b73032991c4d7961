"""Find the upgrader's log, and read what stopped its last run."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Set
from datetime import datetime
from pathlib import Path

from ansible import constants

from ...module_utils._evidence.installers.profile import Installer
from ...module_utils._model.errors import Unreadable
from .runs import AnsibleRun, CommandRun, last_run


def read_log(path: Path, counts: Callable[[AnsibleRun], bool] = lambda run: True) -> AnsibleRun | CommandRun:
    fix = "Set upgrade_guard_upgrader_log to a file on the controller that this user may read."
    try:
        # Opening a pipe would wait for ever.
        if path.exists() and not path.is_file():
            raise Unreadable(f"The upgrader's log {path} is not a file.", fix)
        with path.open("rb") as stream:
            return last_run(stream, counts)
    except OSError as error:
        raise Unreadable(f"The upgrader's log {path} cannot be read: {error.strerror}.", fix) from error


def usual_places(installer: Installer) -> list[Path]:
    places = (installer.upgrade_log, getattr(constants, "DEFAULT_LOG_PATH", None))
    return list(dict.fromkeys(Path(place).expanduser() for place in places if place))


def find_run(places: Iterable[Path], machines: Set[str], since: datetime) -> tuple[Path, AnsibleRun] | None:
    """The latest run that is of this upgrade: it speaks of one, on these machines, and is recent enough."""
    oldest = f"{since.astimezone():%Y-%m-%d %H:%M:%S}"

    def is_of_upgrade(run: AnsibleRun) -> bool:
        hosts = {host.lower() for host in run.hosts} - {"localhost"}
        return run.names_upgrade and run.last_time >= oldest and 2 * len(hosts & machines) > len(hosts)

    found = []
    for path in places:
        # Nobody asked for these files.
        with contextlib.suppress(Unreadable, OSError):
            is_recent = path.stat().st_mtime >= since.timestamp()
            if is_recent and isinstance(run := read_log(path, is_of_upgrade), AnsibleRun):
                found.append((path, run))
    return max(found, key=lambda pair: pair[1].last_time, default=None)
