"""The cluster as a check sees it: declared evidence, read once, from whichever source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from .._formats.objects import Json, name_of, parse_time
from .._model.errors import NotCarried, NotEnabled, NotPermitted, Unreadable
from .._model.plan import KUBERNETES
from .._model.versions import Version
from .identity import Identity
from .installers.detection import installer_of_cluster
from .installers.profile import Installer
from .kinds import CONFIG_MAPS, NODES, POD_LOGS, PODS
from .kubelet_pages import Pages, ProxiesKubelets, read_pages
from .needs import Access, Document, Kind, Need
from .nodes import is_windows
from .pod_logs import ContainerName, LogName
from .snapshot import INSTALLER, Snapshot
from .source import LIVE, SAVED, Coverage, DryRuns

T = TypeVar("T")
Index = TypeVar("Index")


class Cluster:
    """What one check may read. A method raises NotCarried or Unreadable unless it says otherwise."""

    def __init__(
        self, snapshot: Snapshot, identity: Identity, declared: Iterable[Need], enabled: Collection[str] = ()
    ) -> None:
        self._snapshot = snapshot
        self._source = snapshot.source
        self._identity = identity
        self._declared = {_whole(need) for need in declared}
        self._enabled = enabled
        # What the check went without. The runner reports it after the check's findings.
        self.problems: list[Unreadable] = []
        self.refusals: list[NotEnabled | NotPermitted] = []
        self.partial_reads: dict[Kind[Any], Coverage] = {}

    @property
    def live(self) -> bool:
        return self._source.layout == LIVE

    @property
    def now(self) -> datetime:
        return self._snapshot.now

    @property
    def dated(self) -> bool:
        """Whether `now` is near the truth. Saved objects show only their newest time, unless Nodes report in them."""
        if self._source.layout != SAVED:
            return True
        try:
            return bool(self._snapshot.objects(NODES))
        except (NotCarried, Unreadable):
            return False

    def age(self, timestamp: Any) -> float | None:
        """Seconds from a time in an object until now, or until the capture. None if there is no such time."""
        moment = parse_time(timestamp)
        return (self.now - moment).total_seconds() if moment else None

    @property
    def platform(self) -> str:
        return self._identity.require("platform")

    @property
    def version(self) -> Version:
        """The platform's own version: on OpenShift 4, the newest that completed."""
        return self._identity.require("version")

    @property
    def kubernetes_version(self) -> Version:
        return self._identity.require("kubernetes_version")

    @property
    def cli(self) -> str:
        """The client to name in remedies. Never raises."""
        return "kubectl" if self._identity.platform in (KUBERNETES, None) else "oc"

    @property
    def installer(self) -> Installer:
        """For remedies. Never raises, and needs no declaration."""
        return self._snapshot.once(INSTALLER, self._find_installer)

    @property
    def windows_nodes(self) -> frozenset[str]:
        """As `installer`."""
        return self.index(self._seen(NODES), _windows_names)

    def objects(self, kind: Kind[T]) -> list[T]:
        """The list is shared with other checks: do not change it."""
        self._allow(kind)
        try:
            if self.live and kind.enabled_by and kind.enabled_by not in self._enabled:
                raise NotEnabled(f"{kind.plural.capitalize()} were not read: set upgrade_guard_{kind.enabled_by}.")
            found = self._snapshot.objects(kind)
        except (NotEnabled, NotPermitted) as refusal:
            self.refusals.append(refusal)
            raise
        except NotCarried as absent:
            self.partial_reads[kind] = Coverage(absent.message)
            raise
        if not self.covers(kind, kind.namespace):
            self.partial_reads[kind] = self.coverage(kind)
        return found

    def optional(self, kind: Kind[T]) -> list[T] | None:
        """None where the objects are not to be had. If they should have been, the check gets an error too."""
        try:
            return self.objects(kind)
        except NotCarried:
            return None
        except Unreadable as error:
            self.problems.append(error)
            return None

    def detail(self, kind: Kind[T]) -> list[T]:
        """Objects that only add to a finding, or none. Going without them is not reported."""
        self._allow(kind)
        return self._seen(kind)

    def index(self, objects: Sequence[T], build: Callable[[Sequence[T]], Index]) -> Index:
        """What `build` makes of a list that was read here. It is built once a pass, so `build` may be no lambda."""
        return self._once_for(objects, build, lambda: build(objects))

    def having(self, objects: Sequence[T] | None, key: Callable[[T], Hashable], value: Hashable) -> list[T]:
        """Those of a list that was read here whose `key` is `value`. As in `index`, `key` may be no lambda."""

        def groups() -> dict[Hashable, list[T]]:
            found = defaultdict(list)
            for item in objects or ():
                found[key(item)].append(item)
            return found

        return self._once_for(objects, key, groups).get(value, [])

    def coverage(self, kind: Kind[T]) -> Coverage:
        return self._snapshot.once(("coverage", kind), lambda: self._source.coverage(kind))

    def covers(self, kind: Kind[T], namespace: str) -> bool:
        """Whether an object that is not among `objects(kind)` really does not exist. Never raises NotCarried."""
        try:
            coverage = self.coverage(kind)
        except NotCarried:
            return False
        return coverage.gap is None or namespace in coverage.namespaces

    def document(self, document: Document) -> str:
        self._allow(document)
        try:
            return self._snapshot.document(document)
        except NotPermitted as refusal:
            self.refusals.append(refusal)
            raise

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool = False) -> str:
        """The end of a log, or nothing: a log only adds to a finding. Quote it through `excerpt`."""
        self._allow(POD_LOGS)
        return self._snapshot.logs.tail((namespace, pod, container, previous))

    def prefetch_logs(self, names: Iterable[LogName]) -> None:
        """Read side by side the logs that `log_tail` will be asked for, so that a dead node holds up no other."""
        self._allow(POD_LOGS)
        self._snapshot.logs.prefetch(names)

    def try_logs(self, names: Iterable[ContainerName]) -> dict[ContainerName, Unreadable | None]:
        """Have a live API server call each pod's kubelet, and give what went wrong. Nothing of a log is kept."""
        self._allow(POD_LOGS)
        return self._snapshot.logs.try_each(names)

    def kubelet_pages(self, access: Access, nodes: Sequence[str], pages: Sequence[str]) -> dict[str, Pages]:
        self._allow(access)
        if access.enabled_by not in self._enabled or not isinstance(self._source, ProxiesKubelets):
            raise NotEnabled(f"No kubelet was asked: that takes a live cluster and upgrade_guard_{access.enabled_by}.")
        return read_pages(self._source, nodes, pages)

    def route_document(self, access: Access, host: str, path: str, extra_ca: str = "") -> str:
        self._allow(access)
        return self._snapshot.once((host, path), lambda: self._source.route_document(host, path, extra_ca))

    def dry_run(self, access: Access, pod: Json) -> str:
        """Why a live API server would refuse to create the pod, or nothing. It is not created."""
        self._allow(access)
        if not isinstance(self._source, DryRuns):
            raise NotCarried("A dry run needs a live cluster.")
        return self._source.dry_run(pod)

    def paths(self, pattern: str) -> list[str]:
        return self._source.paths(pattern)

    def lines(self, path: str) -> Iterator[str]:
        return self._source.lines(path)

    def text(self, path: str) -> str:
        return self._source.text(path)

    def _once_for(self, objects: Sequence[T] | None, purpose: Hashable, build: Callable[[], Index]) -> Index:
        if not objects:
            return build()
        # The list is kept too, so that no other can get its id.
        return self._snapshot.once((id(objects), purpose), lambda: (build(), objects))[0]

    def _find_installer(self) -> Installer:
        system_pods = PODS.where(namespace="kube-system")
        stored = CONFIG_MAPS.where(namespace="kube-system", name="kubeadm-config")
        return installer_of_cluster(
            self._identity.platform, self._seen(NODES), lambda: self._seen(system_pods), lambda: self._seen(stored)
        )

    def _seen(self, kind: Kind[T]) -> list[T]:
        try:
            return self._snapshot.objects(kind)
        except (NotCarried, Unreadable):
            return []

    def _allow(self, need: Need) -> None:
        if _whole(need) not in self._declared:
            raise LookupError(f"{need.title} is not declared by the check")


def _windows_names(nodes: Sequence[Json]) -> frozenset[str]:
    return frozenset(name_of(node) for node in nodes if is_windows(node))


def _whole(need: Need) -> Need:
    return need.whole if isinstance(need, Kind) else need
