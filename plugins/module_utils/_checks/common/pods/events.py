"""What the Events of a stuck object say. They are read only when asked for, and only add detail."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ...api import Cluster, Container, Json, Kind, Part, Pod, Ref, dig
from ..logs.quote import Quote, best_of, quote_line
from ..signatures.signature import Program
from .workloads import Workload

MAX_NAMESPACES = 20
# The kubelet and the controllers repeat an Event every few minutes while its cause lasts.
STALE_SECONDS = 3600
# The kubelet tries a sandbox again within a quarter of a minute.
_CURRENT_SECONDS = 60
# After a burst, the kubelet sends one Event for each pod in five minutes.
_THROTTLED_SECONDS = 600
_REPEATED = 3
# Twice the usual failureThreshold.
_TWO_KILLS = 6
_NO_SANDBOX = "FailedCreatePodSandBox"
# The steps of a pod's start. What went wrong at one is over once the pod has reached a later one.
_PLACING, _MOUNTING, _SANDBOX, _RUNNING = range(4)
_STEP_OF = {
    "FailedScheduling": _PLACING,
    "NetworkNotReady": _MOUNTING,
    "FailedAttachVolume": _MOUNTING,
    "FailedMount": _MOUNTING,
    _NO_SANDBOX: _SANDBOX,
}
# They say only that an earlier Event still holds.
_ECHO = re.compile(r"Back-off (?:restarting|pulling)|Error: (?:ImagePullBackOff|ErrImagePull)$")
# In the core API, and in events.k8s.io.
_TIMES = ("series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime")
_COUNTS = ("series.count", "count", "deprecatedCount")


@dataclass(frozen=True, slots=True)
class Event:
    about: Ref
    uid: str
    reason: str
    message: str
    # When it was last seen.
    time: str
    warning: bool
    count: int


def _parse_event(item: Json) -> Event:
    about = dig(item, "involvedObject", {}) or dig(item, "regarding", {})
    return Event(
        about=Ref(*(dig(about, field, "") for field in ("kind", "namespace", "name"))),
        uid=dig(about, "uid", ""),
        reason=dig(item, "reason", ""),
        message=(dig(item, "message", "") or dig(item, "note", ""))[:4000],
        time=next(filter(None, (dig(item, field, "") for field in _TIMES)), ""),
        warning=item.get("type") == "Warning",
        count=next(filter(None, (dig(item, field, 0) for field in _COUNTS)), 1),
    )


EVENTS = Kind("Event", "events", ("v1", "events.k8s.io/v1"), True, _parse_event)


class EventReader:
    """Lists the Events of at most MAX_NAMESPACES namespaces, each once. The check has EVENTS in `part_is_enough`."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._read: dict[tuple[str, str], dict[Ref, list[Event]]] = {}

    def of_pod(self, pod: Pod, reasons: Collection[str] = ()) -> Quote:
        """Among its warnings that still hold, or those of these reasons."""
        events = self._warnings(pod)
        if reasons:
            return _best(event for event in events if event.reason in reasons)
        reached = _RUNNING if pod.runs else _MOUNTING if pod.node else _PLACING
        reached = max([reached, *(_STEP_OF.get(event.reason, reached) for event in events[:1])])
        began = self._cluster.age(pod.ready_changed) if pod.runs else None
        return _best(
            event
            for event in events
            if _STEP_OF.get(event.reason, reached) >= reached
            and (began is None or self._age(event) < began + _CURRENT_SECONDS)
        )

    def failed_probe(self, pod: Pod) -> Quote:
        """A readiness probe stops no container, so the other kinds come first."""
        failures = [event for event in self._warnings(pod) if event.reason == "Unhealthy"]
        return _best(sorted(failures, key=lambda event: event.message.startswith("Readiness")))

    def liveness_kills(self, pod: Pod, container: Container) -> Quote:
        """The failures of a liveness probe, if there were enough for two restarts and they went on until the last."""
        failures = [event for event in self._warnings(pod) if event.message.startswith("Liveness probe failed")]
        died = self._cluster.age(container.death.get("finishedAt")) or 0
        often = sum(event.count for event in failures) >= _TWO_KILLS
        return _best(failures) if often and self._age(failures[0]) < died + _THROTTLED_SECONDS else Quote()

    def has_no_sandbox(self, pod: Pod) -> bool:
        """A network plugin that is still starting fails the first few tries."""
        failures = [event for event in self._warnings(pod) if event.reason == _NO_SANDBOX]
        if not failures or self._age(failures[0]) > _CURRENT_SECONDS:
            return False
        of_network = Part.NETWORK_PLUGIN in _best(failures[:1]).follows
        return not of_network or sum(event.count for event in failures) > _REPEATED

    def lost_sandboxes(self, pod: Pod) -> Quote:
        """It is a Normal Event, and each reboot causes one."""
        events = [e for e in self._about(pod.ref, pod.uids, "reason=SandboxChanged") if e.reason == "SandboxChanged"]
        return _best(events) if sum(event.count for event in events) >= _REPEATED else Quote()

    def refused(self, workload: Workload, since: str) -> Quote:
        """Why its controller could not make a pod, at that time or later."""
        events = self._about(workload.subject, [dig(workload.item, "metadata.uid", "")], "type=Warning")
        longest = self._cluster.age(since)
        return _best(e for e in events if e.reason == "FailedCreate" and (longest is None or self._age(e) <= longest))

    def of_claim(self, claim: Ref) -> Quote:
        """A claim's wait for its provisioner is a Normal Event."""
        events = self._about(claim, (), f"involvedObject.kind={claim.kind}")
        return _best(e for e in events if e.reason in ("ProvisioningFailed", "ExternalProvisioning", "FailedBinding"))

    def _warnings(self, pod: Pod) -> list[Event]:
        return [event for event in self._about(pod.ref, pod.uids, "type=Warning") if event.warning]

    def _about(self, subject: Ref, uids: Collection[str], selector: str) -> list[Event]:
        """Newest first. An earlier object of the same name has another uid."""
        # The selector only saves traffic, and saved Events of events.k8s.io have other fields.
        key = subject.namespace, selector if self._cluster.live else ""
        if key not in self._read and len(self._read) < MAX_NAMESPACES:
            self._read[key] = defaultdict(list)
            for event in self._cluster.detail(EVENTS.where(namespace=key[0], field_selector=key[1])):
                if not _ECHO.match(event.message) and self._age(event) < STALE_SECONDS:
                    self._read[key][event.about].append(event)
        events = self._read.get(key, {}).get(subject, [])
        return sorted((event for event in events if not any(uids) or event.uid in ("", *uids)), key=self._age)

    def _age(self, event: Event) -> float:
        return self._cluster.age(event.time) or 0


def _best(events: Iterable[Event]) -> Quote:
    """The first that names a known cause, else the first."""
    quotes = (replace(quote_line(event.message, Program.STATUS, "An Event"), time=event.time) for event in events)
    return best_of(itertools.islice(quotes, 20))
