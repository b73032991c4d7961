"""What the checks recorded before the upgrade, beside what they observe now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils._checks.common.settings.diff import diff
from ...module_utils._checks.common.settings.manifests import PARTS, additions, patched
from ...module_utils._checks.common.settings.values import Record, Settings
from ...module_utils._checks.nodes.host_cgroups import host_cgroups
from ...module_utils._checks.workloads.regressions.check import regressions
from ...module_utils._checks.workloads.regressions.systems import CGROUP, changes_between, earlier_systems, systems_of
from ...module_utils._formats.objects import dig
from ...module_utils._model.refs import Part, Ref
from ...module_utils._model.results import Json
from ...module_utils._model.text import listed
from ...module_utils._model.versions import parse_version
from ...module_utils._releases.flags import KUBE_PROXY, KUBELET
from .baseline import Baseline, entries_of
from .joining import Joined, RowKey

_PARTS = {**PARTS, KUBELET: Part.KUBELET, KUBE_PROXY: Part.SERVICE_PROXY}


@dataclass(frozen=True)
class Reconfigured:
    """One program's Configuration at one place, before and after."""

    old: Record
    new: Record

    @property
    def versions(self) -> tuple[str, str] | None:
        """The old and the new, if they differ. A baseline of release 1.1.0 knows only the minor."""
        old, new = parse_version(self.old["version"]), parse_version(self.new["version"])
        return (str(old), str(new)) if old and new and not old.takes(new) else None

    @property
    def settings(self) -> str:
        """A sentence on how they changed, if they did."""
        found = diff(_chosen(self.old), _chosen(self.new))
        words = [f"{name} is gone" for name in found.lost]
        for name, (old, new) in found.changed.items():
            words.append(f"{name} went from {old} to {new}" if old and new else f"{name} has another value")
        # A record of release 1.1.0 has no origin, and not every setting.
        if self.old["origin"]:
            words += [f"{name} is new" for name in found.gained]
        return f"The settings of {self.new['program']} changed with it: {listed(words, 5)}." if words else ""


class BeforeAndAfter:
    """Without a baseline nothing has changed, and all that is left is what differs from place to place."""

    def __init__(self, joined: Joined, baseline: Baseline | None) -> None:
        entries = entries_of(baseline) if baseline else {}
        recorded = {
            (name, host): one["observation"] for host, at in entries.items() for name, one in at["checks"].items()
        }
        self._machine_of = joined.machine_of()
        # The inventories of the check regressions.
        self.before: Json = recorded.get((regressions.id, None)) or {}
        self.now: Json = joined.observations.get((regressions.id, None)) or {}
        self.systems = self._systems(self.now, joined.observations)
        earlier = earlier_systems(self.before, self.now, self._systems(self.before, recorded))
        self.changes = {node: changes_between(earlier.get(node, {}), runs) for node, runs in self.systems.items()}
        # By the part that the program is, on its machine. What is stored for all nodes has no machine.
        self.programs: dict[Ref, list[Reconfigured]] = defaultdict(list)
        for (check, host), seen in joined.observations.items():
            for pair in _pairs(recorded.get((check, host)), seen):
                part = Ref.part(_PARTS[pair.new["program"]], self.machine(host or pair.new["node"]))
                self.programs[part].append(pair)

    def machine(self, name: str) -> str:
        return self._machine_of.get(name.lower(), name.lower())

    def records(self, subject: str) -> tuple[Json, Json]:
        """Of a workload or a static pod, before and now."""
        section = "static_pods" if subject.startswith("Pod/") else "workloads"
        return dig(self.before, section, {}).get(subject) or {}, dig(self.now, section, {}).get(subject) or {}

    def trouble(self, subject: str) -> Json:
        return dig(self.now, "troubles", {}).get(subject) or {}

    def _systems(self, inventory: Json, observations: Mapping[RowKey, Any]) -> dict[str, dict[str, str]]:
        systems = systems_of(inventory)
        for (check, host), seen in observations.items():
            if check == host_cgroups.id and host and (version := dig(seen, "version", "")):
                systems.setdefault(self.machine(host), {})[CGROUP] = version
        return systems


def _pairs(before: object, now: object) -> Iterator[Reconfigured]:
    """Any check that remembers `records` takes part."""
    earlier: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for old in dig(before, "configurations", []):
        earlier[old["program"], old["node"] if old["origin"] else ""].append(old)
    for new in dig(now, "configurations", []):
        places = [old for old in earlier[new["program"], new["node"]] if old["origin"] == new["origin"]]
        places += [old for old in earlier[new["program"], ""] if not old["origin"] and old["node"] in ("", new["node"])]
        if places and new["program"] in _PARTS:
            yield Reconfigured(places[0], new)


def _chosen(record: Record) -> Settings:
    """kubeadm's own flags change with each release, and suit it."""
    program, settings = record["program"], record["settings"]
    return {**additions(program, settings), **patched(program, settings)} if program in PARTS else settings
