"""What the checks recorded before the upgrade, beside what they observe now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...module_utils._checks.common.settings.changes import Reconfigured, pairs
from ...module_utils._checks.common.settings.manifests import PARTS
from ...module_utils._checks.nodes.host_cgroups import host_cgroups
from ...module_utils._checks.workloads.regressions.check import regressions
from ...module_utils._checks.workloads.regressions.systems import CGROUP, changes_between, earlier_systems, systems_of
from ...module_utils._formats.objects import dig
from ...module_utils._model.refs import Part, Ref
from ...module_utils._model.results import Json
from ...module_utils._releases.flags import KUBE_PROXY, KUBELET
from .baseline import Baseline, entries_of
from .joining import Joined, RowKey

_PARTS = {**PARTS, KUBELET: Part.KUBELET, KUBE_PROXY: Part.SERVICE_PROXY}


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
            for pair in pairs(recorded.get((check, host)), seen):
                if part := _PARTS.get(pair.new["program"]):
                    self.programs[Ref.part(part, self.machine(host or pair.new["node"]))].append(pair)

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
