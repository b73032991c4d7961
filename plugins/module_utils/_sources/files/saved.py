"""Files saved with `oc get -o yaml` or `-o json`, under any name and in any arrangement."""

from __future__ import annotations

import contextlib
import functools
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ..._evidence.needs import Kind
from ..._evidence.source import SAVED, Coverage
from ..._formats.objects import dig
from ..._model.errors import NotCarried, Unreadable
from ..._model.fixes import shell
from ..._model.plan import OPENSHIFT3, OPENSHIFT4
from ..._model.text import command
from .contradictions import LASTING
from .layout import SINGLETONS, Holding, Layout, one_group, only_namespaces, plurals_of
from .must_gather import gathered_log
from .saved_files import SavedFile, survey
from .store import Batch, Stored
from .tree import Tree

_KIND = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_LEGACY_GROUP = re.compile(
    r"(?:apps|authorization|build|image|network|oauth|project|quota|route|security|template|user)\.openshift\.io"
)
_SAVE_AGAIN = "Save it again, with -o yaml or -o json."


class Saved(Layout):
    name = SAVED
    title = "What was saved"

    def __init__(self, tree: Tree, root: str) -> None:
        super().__init__(tree, [root])
        self._files = [file for path in tree.files("**/*", root) if (file := survey(tree, path))]

    def require_objects(self) -> bool:
        """Whether any file holds an API object. If only damaged ones might, say what is wrong with the first."""
        problems = []
        for file in sorted(self._files, key=lambda file: (not file.mentions, len(file.mentions))):
            try:
                if any(batch.list_of or any(item.kind for item in batch.objects) for batch in self._batches(file)):
                    return True
                if any(batch.is_list and not batch.objects for batch in self._batches(file)):
                    problems.append(Unreadable(f"{self.tree.label(file.path)} is an empty List.", _SAVE_AGAIN))
            except Unreadable as problem:
                problems.append(problem)
        if problems:
            raise problems[0]
        return False

    def holding(self, kind: Kind[Any]) -> Holding:
        per_file = dict(self._files_with(kind))
        batches = [(path, batch) for path in per_file for batch in per_file[path]]
        found = [item for _path, batch in batches for item in batch.objects if _is_a(kind, item)]
        for path, batch in () if found else batches:
            if errors := batch.errors_for(plurals_of(kind)):
                message = f"{self.tree.label(path)} holds an error from the client in place of {kind.whole.title}."
                raise Unreadable(message, "Fix its cause, and save the file again.", denied=errors[0].denied)
        if found and not kind.groups:
            group = one_group(kind, (item.group for item in found))
            found = [item for item in found if item.group in (group, "extensions" if group == "apps" else group)]
        if not per_file:
            self._blame_unknown_files(kind)
            raise self.lacks(kind)
        # An object that was saved twice counts as it was last.
        newest = {(item.namespace, item.name or id(item)): item for item in sorted(found, key=lambda i: i.revision)}
        objects = sorted(newest.values(), key=lambda item: (item.namespace, item.name))
        gaps = {path: gap for path, batch in batches if (gap := self.unfinished(path, batch, kind))}
        finished = {path: per_file[path] for path in per_file if path not in gaps}
        coverage = self._coverage(kind, objects, finished)
        # What is cluster-scoped and in no finished file has nothing to vouch for it.
        if gaps and (coverage.gap or not finished):
            coverage = Coverage(next(iter(gaps.values())), coverage.namespaces)
        return Holding(objects, coverage)

    def lasting_batches(self) -> Iterator[tuple[str, Batch]]:
        """What could show two captures, with each batch's file."""
        for file in self._files:
            if not file.mentions.isdisjoint(map(str.lower, LASTING)):
                with contextlib.suppress(Unreadable):
                    yield from [(file.path, batch) for batch in self._batches(file)]

    def captured_at(self) -> datetime | None:
        return self.newest_time_in(file.path for file in self._files if file.mentions)

    def platform(self) -> str | None:
        platforms = {file.platform for file in self._files}
        return next((platform for platform in (OPENSHIFT4, OPENSHIFT3) if platform in platforms), None)

    def served(self, path: str) -> str | None:
        major = {"/version": "v1.", "/version/openshift": "v3."}.get(path)
        for file in self._files:
            for batch in self._batches(file) if major and file.has_version and not file.mentions else ():
                for version in (batch.other, dig(batch.other, "serverVersion")):
                    if dig(version, "gitVersion", "").startswith(major or ""):
                        return json.dumps(version)
        return None

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        return gathered_log(self.tree, self.roots, namespace, pod, container, previous)

    def lacks(self, kind: Kind[Any]) -> NotCarried:
        what = kind.plural or kind.kind
        resource = what + (f".{kind.groups[0]}" if kind.groups and kind.groups[0].endswith(".io") else "")
        where = ["-n", kind.namespace] if kind.namespace else ["--all-namespaces"] if kind.namespaced else []
        cli = "oc" if self.platform() else "kubectl"
        return NotCarried(
            f"The saved files hold no {kind.title}" + (f" named {kind.name}." if kind.name else "."),
            shell(f"{command(cli, 'get', resource, *where, '-o', 'yaml')} > {command(resource + '.yaml')}"),
        )

    def _batches(self, file: SavedFile) -> list[Batch]:
        batches = self.store.batches(file.path)
        if file.named_as_data and all(isinstance(batch.other, str) for batch in batches):
            raise Unreadable(f"{self.tree.label(file.path)} is empty or holds no API object.", _SAVE_AGAIN)
        if any(dig(batch.other, "apiVersion") and "metadata" in batch.other for batch in batches):
            raise Unreadable(
                f"{self.tree.label(file.path)} is cut short or damaged: an object has no name.", _SAVE_AGAIN
            )
        # Such an item would otherwise drop out of its List unseen.
        for batch in batches:
            kinds = {item.kind for item in batch.objects}
            if batch.is_list and any(kinds) and not all(map(_KIND.fullmatch, kinds)):
                raise Unreadable(f"{self.tree.label(file.path)} is damaged: an item has no valid kind.", _SAVE_AGAIN)
        return batches

    def _files_with(self, kind: Kind[Any]) -> Iterator[tuple[str, list[Batch]]]:
        """For each file that answers for the kind, the documents that do."""
        word = kind.kind.lower()
        for file in self._files:
            if word not in file.mentions and not file.is_named_for(kind):
                continue
            try:
                batches = self._batches(file)
            except Unreadable:
                if file.is_named_for(kind) or not (file.is_log or file.may_have_held(self.tree, kind) is False):
                    raise
                continue
            # `oc get` writes an empty List with no word of its kind, so the file's name has to tell.
            named_empty = file.is_named_for(kind) and len(batches) == 1 and not batches[0].objects
            if mine := [
                batch
                for batch in batches
                if (batch.list_of.lower() == word and not batch.objects)
                or (named_empty and batch.is_list and not batch.list_of)
                or any(_is_a(kind, item) for item in batch.objects)
            ]:
                yield file.path, mine

    def _blame_unknown_files(self, kind: Kind[Any]) -> None:
        """A kind that is nowhere else may have been in a file of which nothing can be made out."""
        for file in self._files:
            try:
                if not file.mentions and not file.is_log:
                    self._batches(file)
            except Unreadable:
                if file.may_have_held(self.tree, kind) is None:
                    raise

    def _coverage(self, kind: Kind[Any], objects: list[Stored], per_file: dict[str, list[Batch]]) -> Coverage:
        """A List answers for the namespaces that it touches, and only --all-namespaces makes one touch several."""
        whole: set[str] = set()
        for batches in per_file.values():
            for batch in batches:
                touched = {item.namespace for item in batch.objects} - {""}
                if batch.is_list and len(touched) > 1:
                    return Coverage()
                # Several documents of a kind in one file are a List that was taken apart.
                if batch.is_list or len(batches) > 1:
                    whole |= touched or {""}
        namespaced = any(item.namespace for item in objects) or (not objects and kind.namespaced)
        if not namespaced and (whole or all(item.name in SINGLETONS for item in objects)):
            return Coverage()
        empty = {path for path, batches in per_file.items() if not any(batch.objects for batch in batches)}
        for file in (file for file in self._files if file.path in empty):
            asked_in = file.asked_in(self.tree, self.roots[0], set().union(*self._touched))
            # Where an empty List does not say where it looked, take it to have looked where the others did.
            if asked_in is None and not objects and any(len(touched) > 1 for touched in self._touched):
                return Coverage()
            whole |= asked_in or set()
        return only_namespaces(self.title, kind, whole - {""})

    @functools.cached_property
    def _touched(self) -> list[set[str]]:
        """The namespaces of each document."""
        touched = []
        for file in self._files:
            with contextlib.suppress(Unreadable):
                touched += [{item.namespace for item in batch.objects} - {""} for batch in self._batches(file)]
        return touched


def _is_a(kind: Kind[Any], item: Stored) -> bool:
    if item.kind.lower() != kind.kind.lower():
        return False
    groups = kind.groups
    if not groups or not item.api_version or item.group in groups:
        return True
    # OpenShift 3 served its own kinds as plain v1 too, and workloads under extensions.
    if item.api_version == "v1":
        return bool(_LEGACY_GROUP.fullmatch(groups[0]))
    return item.group == "extensions" and "apps" in groups
