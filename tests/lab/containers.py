"""Hosts in podman containers, with no Python and no network but their own loopback."""

import os
import secrets
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tests.lab import installed, require
from tests.lab.ansible import with_peer_collections

IMAGE = "localhost/upgrade-guard-lab"
HOW = "install podman, runc and mmdebstrap, then run `make lab` as root or with rootless podman set up"


def podman_env() -> dict[str, str]:
    """What podman needs in an environment that has another HOME."""
    require(shutil.which("podman"), "podman", HOW)
    installed("image", HOW)
    inherited = ("XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
    return {
        "CONTAINERS_CONF": str(Path(__file__).with_name("containers.conf")),
        "XDG_DATA_HOME": str(Path.home() / ".local" / "share"),
        **{name: os.environ[name] for name in inherited if name in os.environ},
    }


def podman_connection_env() -> dict[str, str]:
    """The `env` for an Ansible run that reaches a Container through its `vars`."""
    return podman_env() | with_peer_collections()


class Container:
    """Use as a context manager. `volumes` are podman's, like `/outside:/inside:ro`."""

    def __init__(self, hostname: str = "host", volumes: Sequence[str] = ()):
        self.hostname = hostname
        self.name = f"upgrade-guard-{secrets.token_hex(4)}-{hostname}"
        self._volumes = volumes
        self._env = os.environ | podman_env()

    @property
    def vars(self) -> dict:
        """Inventory variables."""
        return {"ansible_connection": "containers.podman.podman", "ansible_host": self.name}

    def __enter__(self):
        command = [
            *("podman", "run", "--rm", "--interactive", "--pull=never", "--network=none"),
            "--cap-add=AUDIT_WRITE,SYS_CHROOT",  # for sshd
            f"--name={self.name}",
            f"--hostname={self.hostname}",
            *(f"--volume={volume}" for volume in self._volumes),
            # It ends when our pipe closes, so it cannot outlive even a killed pytest.
            *(IMAGE, "bash", "-c", "echo up; read -r _"),
        ]
        pipe = subprocess.PIPE
        self._podman = subprocess.Popen(
            command, env=self._env, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True
        )
        if not self._podman.stdout.readline():
            raise RuntimeError(f"The container did not start: {self._podman.communicate()[1]}")
        return self

    def __exit__(self, *_) -> None:
        self._podman.communicate(timeout=120)

    def run(self, script: str, stdin: bytes = b"") -> str:
        """Run a shell script as root. Returns its output, or raises."""
        done = subprocess.run(
            self._exec("bash", "-ec", script), input=stdin, env=self._env, capture_output=True, timeout=120
        )
        if done.returncode:
            raise RuntimeError(f"{script} exited with {done.returncode}:\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")

    def write(self, path: str, content: str | bytes, mode: int = 0o644) -> None:
        """Write a file that root owns, with any folders above it."""
        data = content.encode() if isinstance(content, str) else content
        quoted = shlex.quote(path)
        self.run(f'mkdir -p "$(dirname {quoted})"; cat >{quoted}; chmod {mode:o} {quoted}', data)

    def _exec(self, *command: str) -> list[str]:
        return ["podman", "exec", "--interactive", self.name, *command]
