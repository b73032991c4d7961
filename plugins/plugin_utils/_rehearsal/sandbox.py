"""Run a program where it has no network, no privilege, and no files but those that it is given."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...module_utils._evidence.script import shell_file
from ...module_utils._model.errors import NotCarried
from ...module_utils._model.text import excerpt

SECONDS = 60
_NOBODY = 65534
_MAX_OUTPUT = 4 << 20
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_NAMESPACES = ("--user", "--map-root-user", "--net", "--mount", "--pid", "--ipc", "--uts", "--cgroup")


@dataclass(frozen=True)
class Ending:
    # Standard output and standard error together.
    output: str
    # None if the program was stopped.
    status: int | None


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A process of its own removes it, and so does that even when this one is killed."""
    folder = tempfile.mkdtemp(prefix="upgrade-guard-rehearsal-")
    remove = ["sh", "-c", 'read -r line; chmod -R u+rwx "$1"; rm -rf "$1"', "sh", folder]
    with subprocess.Popen(remove, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True):
        yield Path(folder)


class Sandbox:
    """A folder that is all of a program's file system."""

    def __init__(self, scratch: Path, files: Mapping[str, str]) -> None:
        self.root = Path(tempfile.mkdtemp(dir=scratch))
        for path, text in files.items():
            # A path that no file can have is left for the program to miss.
            with contextlib.suppress(OSError, ValueError):
                self.path(path).parent.mkdir(parents=True, exist_ok=True)
                self.path(path).write_text(text, encoding="utf-8", errors="replace")

    def path(self, inside: str) -> Path:
        """Where a file is on the controller. No number of `..` leads out."""
        return self.root / posixpath.normpath(f"/{inside}").lstrip("/")

    def run(
        self,
        program: Path,
        arguments: Sequence[str],
        until: re.Pattern[str] | None = None,
        environment: Mapping[str, str] | None = None,
        seconds: int = SECONDS,
    ) -> Ending:
        """To its end, or to a line that matches `until`. The program must be a file in the scratch folder."""
        with contextlib.suppress(FileExistsError):
            os.link(program, self.root / program.name)
        words = [f"/{program.name}", *(word.replace("\0", "") for word in arguments)]
        return self._execute(shell_file(__file__, "sandbox.sh"), words, until, environment or {}, seconds)

    def require_isolation(self) -> None:
        """Set it all up for a program that does not exist, which is then the one thing to fail."""
        try:
            ending = self._execute(shell_file(__file__, "sandbox.sh"), ["/nothing"], None, {}, SECONDS)
        except OSError as error:
            ending = Ending(str(error), None)
        if "failed to execute /nothing" not in ending.output:
            raise NotCarried(
                "Nothing was rehearsed, because the controller cannot isolate the programs: "
                f"{excerpt(ending.output, 300)}",
                "Run the playbook on Linux with util-linux 2.33 or later, where the user may create user namespaces. "
                "A container usually may not, and Ubuntu forbids it by kernel.apparmor_restrict_unprivileged_userns.",
            )

    def _execute(
        self,
        script: str,
        words: Sequence[str],
        until: re.Pattern[str] | None,
        environment: Mapping[str, str],
        seconds: int,
    ) -> Ending:
        user = _NOBODY if _can_become_nobody() else None
        if user:
            for path in (self.root, *self.root.rglob("*")):
                os.chown(path, user, user, follow_symlinks=False)
        isolate = ["timeout", "-s", "KILL", str(seconds), "unshare", *_NAMESPACES, "--fork", "--kill-child"]
        with subprocess.Popen(
            [*isolate, "sh", "-c", script, "sh", *words],
            cwd=self.root,
            env={"PATH": _PATH, "LC_ALL": "C", **environment},
            user=user,
            group=user,
            extra_groups=[] if user else None,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                return _follow(process, until)
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)


def _follow(process: subprocess.Popen[str], until: re.Pattern[str] | None) -> Ending:
    output = ""
    while process.stdout and (line := process.stdout.readline(_MAX_OUTPUT)):
        output += line
        if len(output) > _MAX_OUTPUT or (until and until.search(line)):
            return Ending(output, None)
    status = process.wait()
    return Ending(output, None if status in (-signal.SIGKILL, 128 + signal.SIGKILL) else status)


def _can_become_nobody() -> bool:
    """Root can, unless it is root only in a user namespace that has no other user."""
    if os.geteuid() != 0:
        return False
    ranges = (line.split() for line in Path("/proc/self/uid_map").read_text(encoding="ascii").splitlines())
    return any(int(first) <= _NOBODY < int(first) + int(count) for first, _outside, count in ranges)
