"""What the Events of a stuck object say. They are read only when asked for, and only add detail."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from ...api import Cluster, Json, Kind, Ref, dig
from ..logs.quote import Quote, best_of, quote_line
from ..signatures.signature import Program

MAX_NAMESPACES = 20
# The kubelet and the controllers repeat an Event every few minutes while its cause lasts.
STALE_SECONDS = 3600
_REPEATED = 3
# They say only that an earlier Event still holds.
_ECHO = re.compile(r"Back-off (?:restarting|pulling)|Error: (?:ImagePullBackOff|ErrImagePull)$")


@dataclass(frozen=True, slots=True)
class Event:
    about: Ref
    reason: str
    message: str
    time: str
    warning: bool
    count: int


def _parse_event(item: Json) -> Event:
    about = Ref(*(dig(item, f"involvedObject.{field}", "") for field in ("kind", "namespace", "name")))
    times = (dig(item, field, "") for field in ("series.lastObservedTime", "lastTimestamp", "eventTime"))
    message = dig(item, "message", "")[:4000]
    time, count = next(filter(None, times), ""), dig(item, "series.count", 0) or dig(item, "count", 1)
    return Event(about, dig(item, "reason", ""), message, time, item.get("type") == "Warning", count)


EVENTS = Kind("Event", "events", ("v1",), True, _parse_event)


class EventReader:
    """Lists the Events of at most MAX_NAMESPACES namespaces, each once. The check has EVENTS in `part_is_enough`."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._read: dict[tuple[str, str], dict[Ref, list[Event]]] = {}

    def about(self, subject: Ref, reasons: Collection[str] = ()) -> Quote:
        """The newest Event that names a known cause, else the newest. Of those reasons, or else among the warnings."""
        # A claim's wait for its provisioner is a Normal Event.
        selector = f"involvedObject.kind={subject.kind}" if subject.kind == "PersistentVolumeClaim" else "type=Warning"
        events = self._of(subject.namespace or "default", selector).get(subject, [])
        fitting = [event for event in events if (event.reason in reasons if reasons else event.warning)]
        newest_first = sorted(fitting, key=lambda event: event.time, reverse=True)
        return best_of(quote_line(event.message, Program.STATUS, "An Event") for event in newest_first[:20])

    def lost_sandboxes(self, pod: Ref) -> Quote:
        """It is a Normal Event, and each reboot causes one."""
        events = self._of(pod.namespace, "reason=SandboxChanged").get(pod, [])
        return (
            quote_line(events[0].message, Program.STATUS, "An Event")
            if sum(event.count for event in events) >= _REPEATED
            else Quote()
        )

    def _of(self, namespace: str, selector: str) -> dict[Ref, list[Event]]:
        key = namespace, selector
        if key not in self._read and len(self._read) < MAX_NAMESPACES:
            self._read[key] = defaultdict(list)
            for event in self._cluster.detail(EVENTS.where(namespace=namespace, field_selector=selector)):
                if not _ECHO.match(event.message) and (self._cluster.age(event.time) or 0) < STALE_SECONDS:
                    self._read[key][event.about].append(event)
        return self._read.get(key, {})
