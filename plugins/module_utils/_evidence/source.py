"""What every source of cluster evidence offers. Checks never see one; they see a Cluster."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, TypeVar, runtime_checkable

from .._formats.objects import Json
from .needs import Document, Kind

T = TypeVar("T")
LIVE, SAVED, BOOTSTRAP_BUNDLE = "live", "saved", "bootstrap-bundle"


@dataclass(frozen=True)
class Coverage:
    """How much of a kind a source holds."""

    # Why some objects may be missing, as a sentence. None where all are there.
    gap: str | None = None
    # Where there is a gap: the namespaces that are whole all the same.
    namespaces: frozenset[str] = frozenset()
    # Where there is a gap: whether every unhealthy object of the platform is there, as in Insights.
    has_unhealthy: bool = False


@runtime_checkable
class DryRuns(Protocol):
    """What only the live API offers besides."""

    def dry_run(self, pod: Json) -> str:
        """Why the server would refuse to create the pod, or nothing."""


class Source(Protocol):
    """Methods raise NotCarried for what the source does not hold, and Unreadable for what it should."""

    # The server's URL, or the path.
    name: str
    # live, saved, must-gather, inspect, cluster-info-dump, insights, support-bundle or bootstrap-bundle.
    layout: str

    def now(self) -> datetime:
        """The server's time, or the time of the capture."""

    def platform_hint(self) -> str | None:
        """The platform, where the layout or the objects give it away."""

    def objects(self, kind: Kind[T]) -> list[T]:
        """Every object that the kind's narrowing takes. An empty list means that none exist."""

    def coverage(self, kind: Kind[T]) -> Coverage: ...

    def document(self, document: Document) -> str: ...

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str: ...

    def route_document(self, host: str, path: str, extra_ca: str) -> str:
        """Text from one of the cluster's own routes, asked for with the login's token."""

    def paths(self, pattern: str) -> list[str]:
        """The files and folders of an archive that match a glob. Folders end in a slash."""

    def lines(self, path: str) -> Iterator[str]:
        """Stream a file of an archive."""

    def text(self, path: str) -> str:
        """A whole file of an archive."""

    def close(self) -> None: ...
