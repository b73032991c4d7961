"""A real sshd and sudo in a container, reached through a loopback port."""

import contextlib
import shutil
import socket
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from tests.lab import require
from tests.lab.containers import Container

USER = "deploy"


class Sshd(Container):
    """Use as a context manager. The account `deploy` may sudo, with `sudo_password` if one is given.

    `banner` is printed before login by sshd, and after it by the shell, as hardened hosts do.
    """

    def __init__(
        self,
        hostname: str = "host",
        volumes: Sequence[str] = (),
        *,
        banner: str = "",
        requiretty: bool = False,
        sudo_password: str = "",
    ):
        super().__init__(hostname, volumes)
        require(shutil.which("ssh"), "an SSH client", "install openssh-client")
        self._banner, self._requiretty, self._sudo_password = banner, requiretty, sudo_password

    @property
    def vars(self) -> dict:
        """Inventory variables. Give them to many inventory hosts to stand in for a large cluster."""
        options = f"-F /dev/null -o IdentitiesOnly=yes -o UserKnownHostsFile={self.known_hosts}"
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": USER,
            "ansible_ssh_private_key_file": str(self.client_key),
            "ansible_ssh_common_args": options,
            # A socket's path must be short, and pytest's folders are not.
            "ansible_control_path_dir": str(self._folder),
            "ansible_ssh_timeout": 60,
        } | ({"ansible_become_password": self._sudo_password} if self._sudo_password else {})

    def __enter__(self):
        self._sessions: list[subprocess.Popen] = []
        with contextlib.ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sshd-")))
            cleanup.callback(self._reap_sessions)
            super().__enter__()
            cleanup.callback(super().__exit__)
            self._listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            self.port = self._listener.getsockname()[1]
            self._configure()
            server = threading.Thread(target=self._serve, daemon=True)
            server.start()
            cleanup.callback(server.join)
            cleanup.callback(self._listener.shutdown, socket.SHUT_RDWR)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_) -> None:
        self._cleanup.close()

    def _configure(self) -> None:
        self.client_key, self.known_hosts = self._folder / "client", self._folder / "known_hosts"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.client_key], check=True)
        host_key = self.run(
            f"""
            useradd --create-home --shell /bin/bash --password '*' {USER}
            mkdir -p /run/sshd ~{USER}/.ssh
            cat >~{USER}/.ssh/authorized_keys
            ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/host_key
            printf '%s\\n' 'HostKey /etc/ssh/host_key' 'Banner /etc/banner' >/etc/ssh/sshd_config.d/lab.conf
            cat /etc/ssh/host_key.pub
            """,
            self.client_key.with_suffix(".pub").read_bytes(),
        )
        self.known_hosts.write_text(f"[127.0.0.1]:{self.port} {host_key}")
        rules = ["Defaults !fqdn", f"{USER} ALL=(ALL) {'' if self._sudo_password else 'NOPASSWD:'} ALL"]
        if self._requiretty:
            rules.append("Defaults requiretty")
        self.write("/etc/sudoers.d/lab", "\n".join(rules) + "\n", 0o440)
        if self._sudo_password:
            self.run("chpasswd", f"{USER}:{self._sudo_password}\n".encode())
        if self._banner:
            self.run(f"cat >/etc/banner; echo 'cat /etc/banner' >~{USER}/.bashrc", f"{self._banner}\n".encode())

    def _serve(self) -> None:
        """Hand each connection to `sshd -i`, as inetd would, so that the container needs no network."""
        command = self._exec("/usr/sbin/sshd", "-i")
        with contextlib.suppress(OSError):
            while True:
                with self._listener.accept()[0] as client:
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sessions.append(
                        subprocess.Popen(command, env=self._env, stdin=client, stdout=client, stderr=subprocess.DEVNULL)
                    )

    def _reap_sessions(self) -> None:
        for session in self._sessions:
            session.kill()
            session.wait()
