"""What each node runs, and how that differs from before and from other nodes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...api import Json, dig, entries, excerpt, listed, text_map

KUBELET, KERNEL, RUNTIME, CGROUP = "kubelet", "kernel", "runtime", "cgroup version"
# By the word that messages use, the field of a Node's nodeInfo.
_FIELDS = {
    KERNEL: "kernelVersion",
    "OS image": "osImage",
    RUNTIME: "containerRuntimeVersion",
    "architecture": "architecture",
    KUBELET: "kubeletVersion",
}
_ORDER = (CGROUP, *_FIELDS)

# What one node runs, by those words.
System = dict[str, str]


@dataclass(frozen=True)
class Change:
    what: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.what} from {self.old} to {self.new}"


def system_of(node: Json) -> System:
    info = dig(node, "status.nodeInfo", {})
    return {what: excerpt(value, 100) for what, field in _FIELDS.items() if (value := dig(info, field, ""))}


def systems_of(inventory: Json) -> dict[str, System]:
    """By node. The inventory holds each distinct one once, and one of release 1.1.0 holds none."""
    known = {number: text_map(one) for number, one in enumerate(entries(inventory, "systems"))}
    return {name: dict(known.get(dig(node, "system", -1), {})) for name, node in dig(inventory, "nodes", {}).items()}


def earlier_systems(before: Json, now: Json, old: Mapping[str, System]) -> dict[str, System]:
    """What each of today's nodes ran. For a new node, it is what most nodes of its pool, or else of its role, ran."""
    were, are = dig(before, "nodes", {}), dig(now, "nodes", {})
    peers: dict[tuple[object, ...], Counter[tuple[tuple[str, str], ...]]] = defaultdict(Counter)
    for name, node in were.items():
        for group in _groups(node, old.get(name, {})):
            peers[group][tuple(old.get(name, {}).items())] += 1
    earlier, new = dict(old), systems_of(now)
    for name in are.keys() - were.keys():
        counts = next((peers[group] for group in _groups(are[name], new[name]) if group in peers), None)
        if counts:
            # One that runs what some of them ran has not changed.
            same = (dict(system) for system in counts if new[name].items() <= dict(system).items())
            earlier[name] = next(same, dict(counts.most_common(1)[0][0]))
    return earlier


def _groups(node: Json, system: System) -> list[tuple[object, ...]]:
    role = dig(node, "control_plane", False), system.get("architecture"), dig(node, "windows", False)
    return [(*role, dig(node, "pool", "")), role]


def changes_between(old: System, new: System) -> list[Change]:
    return [
        Change(what, old[what], new[what]) for what in _ORDER if what in old and old[what] != new.get(what, old[what])
    ]


def shared_changes(nodes: Iterable[str], changes: Mapping[str, list[Change]]) -> list[Change]:
    """What changed on every one of these nodes."""
    each = [{change.what: change for change in changes.get(node, ())} for node in sorted(nodes)]
    return [
        Change(what, listed((one[what].old for one in each), 2), listed((one[what].new for one in each), 2))
        for what in _ORDER
        if each and all(what in one for one in each)
    ]


def contrast(failing: Iterable[System], working: Iterable[System]) -> str:
    """A sentence on what all of the failing have, and none of the working. Empty where nothing tells them apart."""
    bad, good = list(failing), list(working)
    here, there = [], []
    for what in bad[0] if bad and good else ():
        values, others = {one.get(what) for one in bad}, {one[what] for one in good if what in one}
        if len(values) == 1 and others and not values & others:
            here.append(f"{what} {bad[0][what]}")
            there.append(f"{what} {' or '.join(sorted(others)[:3])}")
    return f"It fails only with {listed(here, 6)}, and works with {listed(there, 6)}." if here else ""
