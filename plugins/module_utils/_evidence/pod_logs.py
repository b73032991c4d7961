"""The ends of pods' logs in one pass. They come from nodes, which may be down, so all reads share one deadline."""

from __future__ import annotations

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, runtime_checkable

from .._model.errors import NotCarried, Unreadable
from .source import LIVE, Source

# The namespace, the pod, the container, and whether it is the log of the previous run.
LogName = tuple[str, str, str, bool]
# The namespace, the pod and the container.
ContainerName = tuple[str, str, str]
# No read begins after a pass has spent this long on logs.
LOG_SECONDS_IN_ALL = 20.0
PARALLEL_LOGS = 8


@runtime_checkable
class CallsKubelets(Protocol):
    """A source that gets each log from the pod's kubelet when it is asked for."""

    def log_byte(self, namespace: str, pod: str, container: str) -> str: ...


class PodLogs:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tails: dict[LogName, str] = {}
        self._tried: dict[ContainerName, Unreadable | None] = {}
        self._seconds_left = LOG_SECONDS_IN_ALL

    def tail(self, name: LogName) -> str:
        """Nothing, for a log that cannot be had in time."""
        if name not in self._tails and self._source.layout != LIVE:
            self._tails[name] = self._read(name)
        self.prefetch([name])
        return self._tails[name]

    def prefetch(self, names: Iterable[LogName]) -> None:
        wanted = [name for name in dict.fromkeys(names) if name not in self._tails]
        if wanted and self._source.layout == LIVE:
            deadline = time.monotonic() + self._seconds_left
            with ThreadPoolExecutor(PARALLEL_LOGS) as pool:
                tails = pool.map(lambda name: self._read(name) if time.monotonic() < deadline else "", wanted)
                self._tails.update(zip(wanted, tails, strict=True))
            self._seconds_left = deadline - time.monotonic()

    def try_each(self, names: Iterable[ContainerName]) -> dict[ContainerName, Unreadable | None]:
        """Why each log cannot be had, or None if it can. Those for which there was no time are left out."""
        source, wanted, deadline = self._source, list(names), time.monotonic() + LOG_SECONDS_IN_ALL
        if not isinstance(source, CallsKubelets):
            return {}

        def attempt(name: ContainerName) -> None:
            # A busy machine may miss one call.
            if name not in self._tried and time.monotonic() < deadline:
                self._tried[name] = _failure(source, name) and _failure(source, name)

        with ThreadPoolExecutor(PARALLEL_LOGS) as pool:
            list(pool.map(attempt, wanted))
        return {name: self._tried[name] for name in wanted if name in self._tried}

    def _read(self, name: LogName) -> str:
        try:
            return self._source.log_tail(*name)
        except (NotCarried, Unreadable):
            return ""


def _failure(source: CallsKubelets, name: ContainerName) -> Unreadable | None:
    try:
        source.log_byte(*name)
    except Unreadable as error:
        return error
    return None
