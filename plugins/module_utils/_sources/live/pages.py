"""One page of a list. Its objects are decoded one at a time, which takes a third as long as all at once."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from ..._formats.objects import Json, dig
from ..._model.errors import Unreadable
from .transport import Response


class Page:
    def __init__(self, response: Response) -> None:
        """Raises ValueError for a body that is no list."""
        import msgspec

        try:
            page = msgspec.json.decode(response.body, type=_outline())
        except msgspec.DecodeError:
            raise ValueError("no list") from None
        self._items = page.items or ()
        # What asks for the next page. The last page has none.
        self.token: str = dig(page.metadata, "continue", "")

    def objects(self, title: str) -> Iterator[Json]:
        import msgspec

        for raw in self._items:
            try:
                item = msgspec.json.decode(raw)
            except (msgspec.DecodeError, ValueError, RecursionError):
                raise Unreadable(
                    f"The list of {title} holds an object that is not valid JSON.",
                    "Check any proxy or load balancer on the way to the API server.",
                ) from None
            if isinstance(item, dict):
                yield item


@functools.cache
def _outline() -> Any:
    import msgspec

    return msgspec.defstruct("Outline", [("items", list[msgspec.Raw] | None), ("metadata", Any, None)])
