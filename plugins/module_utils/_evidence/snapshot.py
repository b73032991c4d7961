"""One pass over a source, in which nothing is fetched twice."""

from __future__ import annotations

import contextlib
import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from .._formats.objects import Json, name_of, namespace_of
from .._model.errors import GuardError, NotCarried, NotPermitted, Unreadable
from .focus import Focus
from .narrowing import narrowing_takes
from .needs import Document, Kind, Need
from .pod_logs import PodLogs
from .source import LIVE, Source

T = TypeVar("T")
Parser = Callable[[Json], Any]
PARALLEL_READS = 4
INSTALLER = "installer"


class Snapshot:
    """Answers and failures alike are kept. `declared` is all that checks may ask for, so one list feeds each view."""

    def __init__(self, source: Source, focus: Focus | None = None, declared: Iterable[Need] = ()) -> None:
        self.source = source
        self.logs = PodLogs(source)
        self._focus = focus
        self._views = [need for need in declared if isinstance(need, Kind)]
        self._answers: dict[Hashable, Any] = {}

    def anew(self, focus: Focus, declared: Iterable[Need]) -> Snapshot:
        """A later pass. It keeps only the installer, which does not change and takes every Node to tell."""
        later = Snapshot(self.source, focus, declared)
        if INSTALLER in self._answers:
            later._answers[INSTALLER] = self._answers[INSTALLER]
        return later

    @property
    def now(self) -> datetime:
        return self.once("now", self.source.now)

    def objects(self, kind: Kind[T]) -> list[T]:
        kind = self._focus.narrow(kind) if self._focus else kind
        return self.once(kind, lambda: self._permitted(kind, lambda: self._objects(kind)))

    def document(self, document: Document) -> str:
        return self.once(document, lambda: self._permitted(document, lambda: self.source.document(document)))

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._answers:
            try:
                self._answers[key] = read()
            except (NotCarried, Unreadable) as error:
                self._answers[key] = error
        answer = self._answers[key]
        if isinstance(answer, GuardError):
            raise answer
        return answer

    def prefetch(self, needs: Iterable[Need]) -> None:
        """Overlap the round trips to a live server."""
        if self.source.layout == LIVE:
            by_request = {need.request if isinstance(need, Kind) else need: need for need in needs}
            wanted = [need for need in by_request.values() if not self._is_within(need, by_request)]
            with ThreadPoolExecutor(PARALLEL_READS) as pool:
                pool.map(self._fetch, wanted)

    def _objects(self, kind: Kind[T]) -> list[T]:
        if self.source.layout != LIVE:
            return self.source.objects(kind)
        if self._focus and (on_node := self._focus.pods_holding(kind)):
            # A server may go through every pod to find one node's, so it is asked once.
            items = self.once(("node's pods", on_node), lambda: self.source.objects(on_node))
            return [kind.parse(copy.deepcopy(item)) for item in items if narrowing_takes(kind, item)]
        whole = self._answers.get(("listing", kind.whole.request))
        if isinstance(whole, _Listing) and kind in whole.labelled:
            return whole.labelled[kind]
        wider = self._answers.get(("listing", kind.where(namespace="", name="").request))
        if isinstance(wider, _Listing) and kind.plural and kind.parse in wider.parsers:
            return wider.select(kind)
        listing = self.once(("listing", kind.request), lambda: self._list(kind))
        return listing.every(kind) if kind.parse in listing.parsers else self.source.objects(kind)

    def _list(self, kind: Kind[Any]) -> _Listing:
        same_list = [view for view in self._views if view.whole.request == kind.whole.request]
        sharing = (view for view in same_list if view == view.whole or _selectors(view) == _selectors(kind))
        parsers = list(dict.fromkeys([kind.parse, *(view.parse for view in sharing)]))
        labelled = filter(_is_labelled, same_list) if kind == kind.whole else ()
        return _Listing(self.source, kind, parsers, labelled)

    def _is_within(self, need: Need, requests: Collection[Need]) -> bool:
        """Whether a wider list that is fetched anyway will hold it."""
        if not isinstance(need, Kind):
            return False
        if _is_labelled(need) and not self._focus and need.whole.request in requests:
            return True
        return bool(need.namespace or need.name) and need.where(namespace="", name="").request in requests

    def _permitted(self, need: Kind[Any] | Document, read: Callable[[], T]) -> T:
        try:
            return read()
        except Unreadable as error:
            if need.required or not error.denied:
                raise
            fix = "Apply this release's roles from the collection's examples/rbac, which grant it."
            raise NotPermitted(f"The login may not {need.permission}.", fix) from None

    def _fetch(self, need: Need) -> None:
        # The check that asks for it meets the failure again.
        with contextlib.suppress(GuardError):
            if isinstance(need, Kind):
                self.objects(need)
            elif isinstance(need, Document):
                self.document(need)


class _Listing:
    """One list from a live server, with each object as each of several parsers sees it."""

    def __init__(
        self, source: Source, kind: Kind[Any], parsers: Sequence[Parser], labelled: Iterable[Kind[Any]]
    ) -> None:
        views = list(dict.fromkeys(labelled))

        def parse(item: Json) -> tuple[Any, ...]:
            taken = tuple((view, view.parse(item)) for view in views if narrowing_takes(view, item))
            return namespace_of(item), name_of(item), taken, *(parser(item) for parser in parsers)

        self.parsers = {parser: column for column, parser in enumerate(parsers, 3)}
        self._rows = source.objects(kind.view(parse))
        # The objects of each view that takes only those with certain labels.
        self.labelled: dict[Kind[Any], list[Any]] = {view: [] for view in views}
        for row in self._rows:
            for view, parsed in row[2]:
                self.labelled[view].append(parsed)

    def every(self, kind: Kind[T]) -> list[T]:
        column = self.parsers[kind.parse]
        return [row[column] for row in self._rows]

    def select(self, kind: Kind[T]) -> list[T]:
        """Those of the kind's namespace and name."""
        rows = self._by_namespace.get(kind.namespace, []) if kind.namespace and kind.namespaced else self._rows
        column = self.parsers[kind.parse]
        return [row[column] for row in rows if kind.name in ("", row[1])]

    @cached_property
    def _by_namespace(self) -> dict[str, list[tuple[Any, ...]]]:
        rows = defaultdict(list)
        for row in self._rows:
            rows[row[0]].append(row)
        return rows


def _selectors(kind: Kind[Any]) -> tuple[str, str]:
    return kind.label_selector, kind.field_selector


def _is_labelled(kind: Kind[Any]) -> bool:
    """Whether the whole list shows which objects it takes. What a field selector means is for the server to say."""
    return bool(kind.plural and kind.label_selector and not kind.field_selector)
