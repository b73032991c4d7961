"""When an object was last changed, and by what, as its managedFields tell."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from ...api import Json, dig, entries, excerpt, parse_time

# The API server's caches, and the masters' clocks, may lag by this much.
_LAG = timedelta(seconds=5)


@dataclass(frozen=True, order=True)
class Edit:
    time: datetime
    manager: str

    @property
    def by_installer(self) -> bool:
        return self.manager in ("kubeadm", "eks")

    def is_before(self, timestamp: str) -> bool:
        """Whether an object that was created then has surely met the change."""
        created = parse_time(timestamp)
        return created is not None and self.time + _LAG < created


def last_edit(item: Json, field: str) -> Edit | None:
    """Of a top-level field, so that a new label or status is no edit of the data. `trimmed` objects have none."""
    edits = (
        Edit(time, excerpt(dig(entry, "manager", "A client"), 60))
        for entry in entries(item, "metadata.managedFields")
        if f"f:{field}" in dig(entry, "fieldsV1", {}) and (time := parse_time(entry.get("time")))
    )
    return max(edits, default=None)


def data_edit(config_map: Json) -> Edit | None:
    return last_edit(config_map, "data")
