"""A support bundle of troubleshoot.sh: under cluster-resources, a file for each kind, or for each of its namespaces."""

from __future__ import annotations

import json
from datetime import datetime
from typing import Any

from ..._evidence.needs import Kind
from ..._evidence.source import Coverage
from ..._formats.objects import dig, name_of
from ..._model.errors import Unreadable
from ..._model.plan import OPENSHIFT4
from .layout import Holding, Layout, one_group, only_namespaces, plurals_of
from .store import Stored
from .tree import Tree, base_name

RESOURCES = "cluster-resources/"
_CUSTOM = f"{RESOURCES}custom-resources/"
_VERSION = "cluster-info/cluster_version.json"
_SHORT_NAMES = {"pvs": "persistentvolumes", "pvcs": "persistentvolumeclaims"}
# These hold the server's list of APIs, and no objects.
_DISCOVERY = ("groups", "resources")


class SupportBundle(Layout):
    name = "support-bundle"
    title = "This support bundle"

    def holding(self, kind: Kind[Any]) -> Holding:
        place = self._built_in(kind) or self._custom(kind)
        if place is None:
            return self._without_a_file(kind)
        if not place.endswith("/"):
            # The collector leaves an empty file for what it was refused, and the reason in another.
            if not self.tree.head(place, 1):
                raise self.lacks(kind)
            return self.holding_in([place], kind, Coverage())
        # Where there are both, the YAML file is a link to the other.
        files = {_stem(path): path for suffix in ("*.yaml", "*.json") for path in self.tree.files(suffix, place)}
        paths = [path for namespace, path in files.items() if kind.namespace in ("", namespace)]
        # A custom kind has no file for a namespace without any.
        is_whole = _CUSTOM in place and not self._failed(base_name(place))
        return self.holding_in(paths, kind, self._coverage(kind, set(self._collected() if is_whole else files)))

    def objects_in(self, path: str) -> list[Stored]:
        """Early releases write a bare array, whose objects have no kind."""
        arrays = [batch.other for batch in self.store.batches(path) if isinstance(batch.other, list)]
        if arrays or self.tree.head(path, 8).strip() == b"null":
            return [Stored.of(item) for array in arrays for item in array if name_of(item)]
        return super().objects_in(path)

    def captured_at(self) -> datetime | None:
        patterns = ("nodes.json", "leases/*.json", "events/*.json", "pods/*.json")
        return self.newest_time_in(path for pattern in patterns for path in self._files(RESOURCES + pattern))

    def platform(self) -> str | None:
        return OPENSHIFT4 if self._files(f"{_CUSTOM}clusterversions.config.openshift.io.*") else None

    def served(self, path: str) -> str | None:
        info = dig(self._data(_VERSION), "info") if path == "/version" else None
        return json.dumps(info) if info else None

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        folder = f"{self.roots[0]}{RESOURCES}pods/logs/{namespace}/{pod}/"
        return self.tree.tail(folder, f"{container}-previous.log" if previous else f"{container}.log")

    def _built_in(self, kind: Kind[Any]) -> str | None:
        """The kind's file or folder, whose name is its plural or its singular, with or without dashes."""
        if kind.groups and all("." in group and not group.endswith(".k8s.io") for group in kind.groups):
            return None
        for path in self.tree.glob(f"{RESOURCES}*", self.roots[0]):
            word = base_name(path).removesuffix(".json").replace("-", "").lower()
            if word not in _DISCOVERY and _SHORT_NAMES.get(word, word) in {*plurals_of(kind), kind.kind.lower()}:
                return path
        return None

    def _custom(self, kind: Kind[Any]) -> str | None:
        places: dict[str, str] = {}
        for path in self.tree.glob(f"{_CUSTOM}*", self.roots[0]):
            plural, _, group = _stem(path).partition(".")
            if plural in plurals_of(kind) and (not kind.groups or group in kind.groups):
                places.setdefault(group, path)
        return places[one_group(kind, places)] if places else None

    def _without_a_file(self, kind: Kind[Any]) -> Holding:
        """None exist if the server lacks the kind's group, or if it is a custom kind that the collector could list."""
        served = {dig(group, "name") for group in self._data(f"{RESOURCES}groups.json") or ()}
        if served and kind.groups and "" not in kind.groups and served.isdisjoint(kind.groups):
            return Holding([], Coverage())
        names = {f"{kind.plural}.{group}" for group in kind.groups}
        for name in names & self._names("custom-resource-definitions.json") if self._files(f"{_CUSTOM}**/*") else ():
            if not self._failed(name):
                return Holding([], self._coverage(kind, self._collected()) if kind.namespaced else Coverage())
        raise self.lacks(kind)

    def _coverage(self, kind: Kind[Any], namespaces: set[str]) -> Coverage:
        known = self._names("namespaces.json")
        # Only a collector that takes every namespace takes this one, in which nothing runs.
        if "kube-public" in known and known <= namespaces:
            return Coverage()
        return only_namespaces(self.title, kind, namespaces)

    def _collected(self) -> set[str]:
        return {_stem(path) for path in self._files(f"{RESOURCES}pods/*.json")}

    def _failed(self, custom_kind: str) -> bool:
        errors = self._data(f"{_CUSTOM}custom-resources-errors.json") or ()
        return any(str(name).partition("/")[0] in (custom_kind, "crdList") for name in errors)

    def _names(self, file: str) -> set[str]:
        try:
            return {item.name for path in self._files(RESOURCES + file) for item in self.objects_in(path)}
        except Unreadable:
            return set()

    def _data(self, file: str) -> Any:
        """What a file holds that is not API objects."""
        return next((batch.other for path in self._files(file) for batch in self.store.batches(path)), None)

    def _files(self, pattern: str) -> list[str]:
        return self.tree.files(pattern, self.roots[0])


def is_support_bundle(tree: Tree, root: str) -> bool:
    signs = ("version.yaml", _VERSION, f"{RESOURCES}auth-cani-list/", f"{RESOURCES}pods/logs/")
    return any(tree.glob(sign, root) for sign in signs)


def _stem(path: str) -> str:
    return base_name(path).removesuffix(".json").removesuffix(".yaml")
