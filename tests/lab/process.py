"""Servers that cannot outlive the test run, ports for them, and waiting."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

_reservations: list[socket.socket] = []


def free_port() -> int:
    """A loopback TCP port that stays ours, even while its server is down."""
    while True:
        # Below the ephemeral range, so no outgoing connection takes it.
        port = random.SystemRandom().randrange(20000, 32000)
        # Holding the UDP port of the same number keeps other test processes off it.
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind(("127.0.0.1", port))
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            reservation.close()
        else:
            _reservations.append(reservation)
            return port


def wait_for(predicate: Callable, timeout: float = 90, what: str = ""):
    """Return the first true value of `predicate()`."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what or predicate}")
        time.sleep(0.1)
    return value


class Server:
    """A background program with its output in `log`."""

    def __init__(self, command: Sequence, log: Path):
        self.log = log
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={"PATH": os.environ["PATH"]},
                start_new_session=True,
            )
        self.pid = self._process.pid
        # The pipe closes however pytest ends, SIGKILL included.
        self._watchdog = subprocess.Popen(
            ["sh", "-c", f"read _; kill -9 -{self.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def wait_until(self, ready: Callable, timeout: float = 180) -> None:
        """Wait for `ready()`, and show the log if the program dies or never gets there."""
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: not self.running or ready(), timeout)
            if self.running:
                return
        raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text(errors='replace')[-3000:]}")

    def kill(self) -> None:
        self._watchdog.kill()
        self._watchdog.communicate()
        if self.running:
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()
