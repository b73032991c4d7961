"""Parse files of API objects, each at most once."""

from __future__ import annotations

import marshal
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._formats.objects import Json, dig, name_of, namespace_of
from ..._formats.saved_output import Complaint, load_saved_output
from ..._model.errors import Unreadable
from .tree import Tree

_AGAIN = "Save or collect it again."


@dataclass(frozen=True, slots=True)
class Stored:
    """An object, packed: that takes a fraction of the memory, and each reader gets a copy that it may change."""

    kind: str
    api_version: str
    namespace: str
    name: str
    revision: int
    packed: bytes

    @classmethod
    def of(cls, item: Json) -> Stored:
        revision = str(dig(item, "metadata.resourceVersion"))
        return cls(
            dig(item, "kind", ""),
            dig(item, "apiVersion", ""),
            namespace_of(item),
            name_of(item),
            int(revision) if re.fullmatch(r"[0-9]{1,20}", revision) else 0,
            marshal.dumps(item),
        )

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def unpack(self) -> Json:
        return marshal.loads(self.packed)


@dataclass(frozen=True)
class Batch:
    """One document of a file: a List, a single object, or data of another sort."""

    objects: Sequence[Stored]
    is_list: bool = False
    # What a typed List, such as a PodList, is a list of.
    list_of: str = ""
    other: Any = None
    # Whether it is one page of a List that goes on.
    continued: bool = False
    # The client's errors in the same file.
    complaints: Sequence[Complaint] = ()

    def errors_for(self, plurals: Collection[str]) -> list[Complaint]:
        """Those that may have cost it objects of a kind."""
        return [complaint for complaint in self.complaints if not complaint.resource or complaint.resource in plurals]


class Store:
    def __init__(self, tree: Tree, hand_saved: bool) -> None:
        self._tree = tree
        self._hand_saved = hand_saved
        self._files: dict[str, list[Batch] | Unreadable] = {}

    def batches(self, path: str) -> list[Batch]:
        """What a file holds."""
        if path not in self._files:
            try:
                self._files[path] = self._read(path)
            except Unreadable as error:
                self._files[path] = error
        answer = self._files[path]
        if isinstance(answer, Unreadable):
            raise answer
        return answer

    def objects(self, path: str) -> list[Stored]:
        """The objects of a file that a layout says holds some."""
        batches = [batch for batch in self.batches(path) if batch.other is None]
        if not batches:
            raise Unreadable(f"{self._tree.label(path)} is empty or holds no API object.", _AGAIN)
        return [stored for batch in batches for stored in batch.objects]

    def _read(self, path: str) -> list[Batch]:
        text, label = self._tree.text(path), self._tree.label(path)
        # Half an object is often valid YAML, but a collector never ends a file in the middle of a line.
        if not self._hand_saved and text.startswith("---\napiVersion: ") and not text.endswith("\n"):
            raise Unreadable(f"{label} is cut short.", _AGAIN)
        return batches_in(text, label)


def batches_in(text: str, label: str) -> list[Batch]:
    documents, complaints = load_saved_output(text, label, pack=Stored.of)
    batches = (batch for document in documents for batch in _batches(document, label))
    return [replace(batch, complaints=complaints) for batch in batches]


def _batches(document: Any, label: str) -> Iterator[Batch]:
    kind = dig(document, "kind", "")
    if isinstance(document, list) and document and all(dig(item, "kind") and name_of(item) for item in document):
        yield Batch([Stored.of(item) for item in document], is_list=True)
    elif isinstance(document, dict) and not name_of(document) and ("items" in document or kind.endswith("List")):
        items = document.get("items") or []
        # In YAML the List's kind comes after its items, so a file that was cut short has none.
        if not isinstance(items, list) or (not kind and "apiVersion" in document):
            raise Unreadable(f"{label} is cut short or damaged: its List is not complete.", _AGAIN)
        list_of = kind.removesuffix("List")
        version = dig(document, "apiVersion", "") if list_of else ""
        objects = [_stored(item, label, list_of, version) for item in items if item is not None]
        yield Batch(objects, True, list_of, continued=bool(dig(document, "metadata.continue")))
    elif kind == "Status" and dig(document, "status") == "Failure":
        denied = dig(document, "code") == 403
        raise Unreadable(f"{label} holds the API server's refusal in place of objects.", _AGAIN, denied=denied)
    elif isinstance(document, dict) and name_of(document):
        yield Batch([Stored.of(_unpacked(document))])
    else:
        yield Batch([], other=document)


def _stored(item: Any, label: str, kind: str, api_version: str) -> Stored:
    """With the kind and the version of its List, where it has none of its own."""
    stored = Stored.of(item) if isinstance(item, dict) else item
    if not isinstance(stored, Stored) or not (kind or stored.kind or stored.name):
        raise Unreadable(f"{label} is damaged: an item of its List is not an API object.", _AGAIN)
    return replace(stored, kind=stored.kind or kind, api_version=stored.api_version or api_version)


def _unpacked(document: Any) -> Any:
    """An object that is no List may have a field `items` too."""
    if items := dig(document, "items", []):
        return {**document, "items": [item.unpack() if isinstance(item, Stored) else item for item in items]}
    return document
