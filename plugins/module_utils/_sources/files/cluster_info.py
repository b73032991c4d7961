"""`kubectl cluster-info dump`: a folder for each namespace, or one stream of Lists and logs."""

from __future__ import annotations

import io
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from ..._evidence.needs import Kind
from ..._evidence.source import Coverage
from .layout import Holding, Layout, newest_time, only_namespaces, plurals_of
from .store import Batch, batches_in
from .tree import MAX_FILE_BYTES, Tree, base_name

_KINDS = {
    "nodes": "Node",
    "daemonsets": "DaemonSet",
    "deployments": "Deployment",
    "events": "Event",
    "pods": "Pod",
    "replicasets": "ReplicaSet",
    "replicationcontrollers": "ReplicationController",
    "services": "Service",
}
_GROUPS = {"", "apps", "extensions"}
_LOG_START = re.compile(r"==== START logs for container (\S+) of pod (\S+)/(\S+) ====")
_LOG_END = "==== END logs for container "
_LOG_LINES, _LOG_LINE_LENGTH = 50, 1000
Logs = dict[tuple[str, ...], str]


class _Dump(Layout):
    name = "cluster-info-dump"
    title = "This cluster-info dump"

    def plural_of(self, kind: Kind[Any]) -> str:
        for plural in plurals_of(kind).intersection(_KINDS):
            if not kind.groups or _GROUPS.intersection(kind.groups):
                return plural
        raise self.lacks(kind)


class DumpFolder(_Dump):
    def holding(self, kind: Kind[Any]) -> Holding:
        plural, root = self.plural_of(kind), self.roots[0]
        name = plural.replace("replicationc", "replication-c")
        paths = self._lists(name if plural == "nodes" else f"*/{name}")
        by_namespace = {base_name(path.rpartition("/")[0]): path for path in paths}
        if not paths:
            raise self.lacks(kind)
        # Only --all-namespaces dumps this one, in which nothing runs.
        everywhere = "kube-public" in by_namespace and len(by_namespace) == len(self.tree.glob("*/", root))
        coverage = Coverage() if plural == "nodes" or everywhere else only_namespaces(self.title, kind, by_namespace)
        if kind.namespace and plural != "nodes":
            paths = [path for namespace, path in by_namespace.items() if namespace == kind.namespace]
        return self.holding_in(paths, kind, coverage)

    def captured_at(self) -> datetime | None:
        return self.newest_time_in([*self._lists("nodes"), *self._lists("*/pods"), *self._lists("*/events")])

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        folder = f"{self.roots[0]}{namespace}/{pod}/"
        # It has only the newest log, which for a container in a crash loop is that of the last crash.
        if "logs.txt" not in self.tree.children(folder):
            return None
        return _separate(self.tree, folder + "logs.txt")[1].get((namespace, pod, container))

    def _lists(self, stem: str) -> list[str]:
        return [path for suffix in (".json", ".yaml") for path in self.tree.files(stem + suffix, self.roots[0])]


class DumpStream(_Dump):
    def __init__(self, tree: Tree, roots: Sequence[str], path: str) -> None:
        super().__init__(tree, roots)
        text, self._logs = _separate(tree, path)
        self._batches = batches_in(text, tree.label(path))
        self._path, self._time = path, newest_time(text)

    def lasting_batches(self) -> list[tuple[str, Batch]]:
        return [(self._path, batch) for batch in self._batches]

    def holding(self, kind: Kind[Any]) -> Holding:
        name = _KINDS[self.plural_of(kind)]
        lists = [batch for batch in self._batches if batch.list_of == name]
        if not lists:
            raise self.lacks(kind)
        # Each namespace's Lists start with its events. One that was cut off, or is empty, has no say.
        namespaces: set[str] = set()
        seen: set[str] = set()
        has_kind = False
        for batch in self._batches:
            if batch.list_of == "Event":
                seen, has_kind = set(), False
            seen.update(item.namespace for item in batch.objects if item.namespace)
            has_kind = has_kind or batch.list_of == name
            namespaces |= seen if has_kind else set()
        coverage = Coverage() if name == "Node" else only_namespaces(self.title, kind, namespaces)
        return Holding([item for batch in lists for item in batch.objects], coverage)

    def captured_at(self) -> datetime | None:
        return self._time

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        return self._logs.get((namespace, pod, container))


def is_dump_folder(tree: Tree, root: str) -> bool:
    """People save files under the same names, but `oc get` gives no typed List."""
    if tree.files("*/replication-controllers.*", root):
        return True
    return any(b'"kind": "PodList"' in tree.head(path, 64) for path in tree.files("*/pods.json", root)[:1])


def is_dump_stream(tree: Tree, path: str) -> bool:
    """Typed Lists, nodes first and events next. `oc get` writes plain Lists."""
    text = tree.head_text(path, 512)
    if not re.search(r'^ {4}"kind": "NodeList"|^apiVersion: v1\r?\nitems:(?: \[\]|\r?\n- metadata:)', text, re.M):
        return False
    return any(line in ('    "kind": "EventList",\n', "kind: EventList\n") for line in _lines(tree, path))


def _lines(tree: Tree, path: str) -> Iterator[str]:
    with tree.open(path) as stream:
        lines = io.TextIOWrapper(stream, json.detect_encoding(tree.head(path, 64)), "replace")
        while line := lines.readline(1 << 20):
            yield line


def _separate(tree: Tree, path: str) -> tuple[str, Logs]:
    """The text outside the logs, with a line for each of theirs, and the end of each log."""
    text, logs = io.StringIO(), Logs()
    key: tuple[str, ...] = ()
    tail: deque[str] = deque(maxlen=_LOG_LINES)
    for line in _lines(tree, path):
        if key:
            last, end, _rest = line.partition(_LOG_END)
            if last and not last.startswith("Request log error: "):
                tail.append(last[:_LOG_LINE_LENGTH].rstrip("\n") + "\n")
            if end:
                logs[key], key = "".join(tail), ()
        elif start := _LOG_START.match(line):
            key = (start[2], start[3], start[1])
            tail.clear()
        else:
            text.write(line)
            if text.tell() > MAX_FILE_BYTES:
                raise tree.unreadable(path, "its objects are too large for one file; use --output-directory")
            continue
        text.write("\n")
    return text.getvalue(), logs
