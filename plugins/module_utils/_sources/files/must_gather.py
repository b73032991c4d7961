"""The layout of `oc adm must-gather` and `oc adm inspect`, in which a file's path tells what it holds."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ..._evidence.needs import Kind
from ..._evidence.source import Coverage
from ..._formats.objects import parse_time
from ..._model.errors import Unreadable
from ..._model.plan import OPENSHIFT4
from .layout import SINGLETONS, Holding, Layout, one_group, only_namespaces, plurals_of
from .tree import Tree, base_name

CLUSTER_SCOPED = "cluster-scoped-resources/"
_SUFFIXES = (".yaml", ".json", ".yml")
_OPERATORS = "config.openshift.io/clusteroperators"
# What the default image asks for by kind, so that no file means no object.
_ALWAYS_COLLECTED = (
    *("certificatesigningrequests", "persistentvolumes", "storageclasses", "volumeattachments"),
    *("imagecontentsourcepolicies", "machinehealthchecks", "machines"),
)
# Kinds that it collects whole or not at all.
_WHOLE_IF_PRESENT = (
    *_ALWAYS_COLLECTED,
    *("apirequestcounts", "clusteroperators", "csidrivers", "csinodes", "customresourcedefinitions", "nodes"),
    *("machineconfigpools", "machineconfigs", "mutatingwebhookconfigurations", "validatingwebhookconfigurations"),
    *("clustercatalogs", "clusterextensions", "machineosbuilds", "securitycontextconstraints"),
)
_OLM = ("catalogsources", "clusterserviceversions", "installplans", "operatorgroups", "subscriptions")
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)[.\d]* ([-+]\d\d)(\d\d)")
_LOG_TIME = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+][\d:]+) ", re.MULTILINE)


@dataclass(frozen=True)
class _File:
    path: str
    group: str
    plural: str
    namespace: str
    # The object's name, or nothing for a List.
    name: str


class MustGather(Layout):
    def __init__(self, tree: Tree, roots: Sequence[str]) -> None:
        # Of several images' folders, the default image's comes first.
        super().__init__(tree, sorted(roots, key=lambda root: not tree.glob(f"{CLUSTER_SCOPED}{_OPERATORS}*", root)))
        gathered = len(roots) > 1 or any(self._has(sign) for sign in ("version", "etcd_info", "host_service_logs"))
        self.name = "must-gather" if gathered else "inspect"
        self.title = "This must-gather" if gathered else "This output of oc adm inspect"
        self._default_image = gathered and self._has(f"{CLUSTER_SCOPED}{_OPERATORS}*")

    def holding(self, kind: Kind[Any]) -> Holding:
        files = list(self._files(kind))
        if files:
            group = one_group(kind, (file.group for file in files))
            files = [file for file in files if file.group == group]
        coverage = self._coverage(kind, files)
        if not files and coverage.gap:
            raise self.lacks(kind)
        return self.holding_in(_to_read(kind, files), kind, coverage)

    def captured_at(self) -> datetime | None:
        """When the collection began: objects are read first, and logs may take another half hour."""
        root = self.roots[0]
        for path in (root + "timestamp", root.removesuffix(base_name(root) + "/") + "timestamp"):
            with contextlib.suppress(Unreadable):
                stamps = [parse_time("{}T{}{}:{}".format(*parts)) for parts in _STAMP.findall(self.tree.text(path))]
                if any(stamps):
                    return min(filter(None, stamps))
        patterns = (f"{CLUSTER_SCOPED}core/nodes/*", f"{CLUSTER_SCOPED}{_OPERATORS}/*", "namespaces/*/core/pods.*")
        return self.newest_time_in(path for pattern in patterns for path in self.tree.files(pattern, root)) or (
            self.newest_time_in(self.tree.files("**/*.yaml", root))
        )

    def platform(self) -> str | None:
        signs = (f"{CLUSTER_SCOPED}*.openshift.io", "namespaces/*/*.openshift.io", "namespaces/openshift-*")
        return OPENSHIFT4 if any(map(self._has, signs)) else None

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        return gathered_log(self.tree, self.roots, namespace, pod, container, previous)

    def _has(self, pattern: str) -> bool:
        return any(self.tree.glob(pattern, root) for root in self.roots)

    def _files(self, kind: Kind[Any]) -> Iterator[_File]:
        plurals = plurals_of(kind)
        for root in self.roots:
            if not kind.plural or not kind.namespaced:
                yield from self._files_in(root + CLUSTER_SCOPED, "", kind, plurals)
            for folder in self.tree.glob("namespaces/*/", root):
                namespace = base_name(folder)
                if not kind.plural or kind.namespaced:
                    yield from self._files_in(folder, namespace, kind, plurals)
                if "namespaces" in plurals and f"{namespace}.yaml" in self.tree.children(folder):
                    yield _File(f"{folder}{namespace}.yaml", "", "namespaces", "", namespace)
                elif "pods" in plurals and "pods.yaml" not in self.tree.children(folder + "core/"):
                    for path in self.tree.files("pods/*/*.yaml", folder):
                        yield _File(path, "", "pods", namespace, base_name(path).removesuffix(".yaml"))

    def _files_in(self, folder: str, namespace: str, kind: Kind[Any], plurals: set[str]) -> Iterator[_File]:
        for child in self.tree.children(folder):
            group = "" if child == "core/" else child[:-1]
            if not child.endswith("/") or child == "pods/" or (kind.groups and group not in kind.groups):
                continue
            for name in self.tree.children(folder + child):
                path = folder + child + name
                if name.endswith(_SUFFIXES) and name.rpartition(".")[0] in plurals:
                    yield _File(path, group, name.rpartition(".")[0], namespace, "")
                elif name.endswith("/") and name[:-1] in plurals:
                    for single in self.tree.children(path):
                        if single.endswith(_SUFFIXES):
                            yield _File(path + single, group, name[:-1], namespace, single.rpartition(".")[0])

    def _coverage(self, kind: Kind[Any], files: list[_File]) -> Coverage:
        plurals = {file.plural for file in files} or plurals_of(kind)
        names = {file.name for file in files if not file.namespace}
        if "" in names or (len(names) == 1 and names <= set(SINGLETONS)):
            return Coverage()
        if self._default_image and (
            plurals.intersection(_WHOLE_IF_PRESENT if files else _ALWAYS_COLLECTED)
            # Older releases collect only the APIServices that an operator names, and never this built-in one.
            or ("apiservices" in plurals and "v1.apps" in names)
            # This OperatorGroup is there only if OLM's kinds were collected from every namespace.
            or (
                plurals.intersection(_OLM) and self._has("namespaces/openshift-operators/operators.coreos.com/*groups*")
            )
        ):
            return Coverage()
        return only_namespaces(self.title, kind, (file.namespace for file in files if not file.name))


def _to_read(kind: Kind[Any], files: list[_File]) -> list[str]:
    """An object may be in a List, in a file of its own, and again in another image's folder. Read it once."""
    in_lists = {file.namespace for file in files if not file.name}
    paths: dict[tuple[str, str], str] = {}
    for file in files:
        elsewhere = kind.namespace and file.namespace and file.namespace != kind.namespace
        if not elsewhere and not (file.name and (file.namespace in in_lists or kind.name not in ("", file.name))):
            paths.setdefault((file.namespace, file.name), file.path)
    return list(paths.values())


def gathered_log(
    tree: Tree, roots: Sequence[str], namespace: str, pod: str, container: str, previous: bool
) -> str | None:
    for root in roots:
        folder = f"{root}namespaces/{namespace}/pods/{pod}/{container}/{container}/logs/"
        for name in ("previous.log", "previous.insecure.log") if previous else ("current.log", "current.insecure.log"):
            if text := tree.tail(folder, name):
                return _LOG_TIME.sub("", text)
    return None
