"""One kubelet of each pool and version, and what it says of itself."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...._releases.flags import KUBELET
from ...api import Access, Installer, Json, Unreadable, condition_is, dig, is_control_plane, is_leaving, is_virtual
from ...api import kubelet_version, labels_of, name_of
from ...common.settings.configuration import ConfigFile, Configuration

PROXY = Access("the kubelets' settings", "", "nodes/proxy", enabled_by="read_kubelets")
PAGES = ("configz", "metrics")


@dataclass(frozen=True)
class Group:
    """Nodes that should be alike. The first is asked for all."""

    pool: str
    nodes: Sequence[Json]

    @property
    def asked(self) -> str:
        return name_of(self.nodes[0])

    @property
    def names(self) -> list[str]:
        return [name_of(node) for node in self.nodes]

    @property
    def title(self) -> str:
        return f"the pool {self.pool}" if self.pool else self.asked

    @property
    def machine_type(self) -> str:
        return labels_of(self.nodes[0]).get("node.kubernetes.io/instance-type", "")

    @property
    def is_linux(self) -> bool:
        return dig(self.nodes[0], "status.nodeInfo.operatingSystem", "linux") == "linux"


@dataclass(frozen=True)
class Sample:
    group: Group
    # It holds every default too, so a value does not show that anybody set it.
    kubelet: Configuration
    # 0 where the kubelet does not say: before 1.31, and on Windows.
    cgroup: int


def groups_of(nodes: Sequence[Json], installer: Installer) -> list[Group]:
    alike = defaultdict(list)
    for node in sorted(nodes, key=name_of):
        is_fargate = labels_of(node).get("eks.amazonaws.com/compute-type") == "fargate"
        if condition_is(node, "Ready") and not (is_virtual(node) or is_leaving(node) or is_fargate):
            system = dig(node, "status.nodeInfo.osImage", "")
            alike[installer.pool_of(node), str(kubelet_version(node)), system, is_control_plane(node)].append(node)
    return [Group(key[0], members) for key, members in alike.items()]


def sample_of(group: Group, configz: str, metrics: str) -> Sample | Unreadable:
    try:
        document = dig(json.loads(configz), "kubeletconfig", {})
    except (ValueError, RecursionError):
        document = {}
    if not document:
        return Unreadable("Its /configz holds no kubelet's configuration.")
    file, version = ConfigFile("/configz", document), kubelet_version(group.nodes[0])
    cgroup = re.search(r"^kubelet_cgroup_version ([12])$", metrics, re.MULTILINE)
    kubelet = Configuration(KUBELET, files=(file,), node=group.asked, version=version, working=True)
    return Sample(group, kubelet, int(cgroup[1]) if cgroup else 0)
