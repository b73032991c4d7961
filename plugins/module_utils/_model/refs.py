"""References to what a finding is about: an object, a node, a thing on a host, or a part of the platform."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

_NODE, _HOST, _PART = "Node", "Host", "Part"


class Part(enum.Enum):
    """A job in the cluster, whichever pod, unit or file does it. It lets a host's finding meet the API's."""

    API_SERVER = "API server"
    CONTROLLER_MANAGER = "controller manager"
    SCHEDULER = "scheduler"
    ETCD = "etcd member"
    KUBELET = "kubelet"
    KUBELET_PORT = "kubelet's port"
    RUNTIME = "container runtime"
    NETWORK_PLUGIN = "network plugin"
    POD_NETWORK = "pod network"
    CLUSTER_DNS = "cluster DNS"
    SERVICE_PROXY = "kube-proxy"
    CSI_DRIVER = "CSI driver"
    NODE_CONFIG = "node configuration"
    CERTIFICATES = "certificates"
    DRAIN = "drain"
    MASTERS = "masters"
    READY_NODES = "Ready nodes"
    SCHEDULABLE_NODES = "schedulable nodes"


# The programs of the control plane.
PROGRAMS = {
    Part.API_SERVER: "kube-apiserver",
    Part.CONTROLLER_MANAGER: "kube-controller-manager",
    Part.SCHEDULER: "kube-scheduler",
    Part.ETCD: "etcd",
}


@dataclass(frozen=True, order=True, slots=True)
class Ref:
    kind: str
    # For a thing on a host, or a part on one node, the machine's name.
    namespace: str = ""
    name: str = ""

    def __str__(self) -> str:
        """As a finding's subject, and so part of its id."""
        if self.kind == _HOST:
            return ":".join(filter(None, (self.namespace, self.name)))
        return "/".join(filter(None, (self.kind, self.namespace, self.name)))

    @classmethod
    def node(cls, name: str) -> Ref:
        """A machine, by its Node's name or by any name that its host is known by."""
        return cls(_NODE, "", name)

    @classmethod
    def nodes(cls, names: Iterable[str]) -> frozenset[Ref]:
        return frozenset(cls.node(name) for name in names if name)

    @classmethod
    def on_host(cls, host: str, what: str = "") -> Ref:
        """A file, a unit or a setting of an inventory host, or the host itself."""
        return cls(_HOST, host, what)

    @classmethod
    def part(cls, part: Part, on: str = "") -> Ref:
        """That part on one machine, or in the cluster as a whole."""
        return cls(_PART, on, part.value)

    @classmethod
    def parts(cls, part: Part, machines: Iterable[str]) -> frozenset[Ref]:
        return frozenset(cls.part(part, name) for name in machines if name)

    @classmethod
    def next_pods(cls, workload: Ref) -> Ref:
        """The pods that a workload makes from now on."""
        return replace(workload, kind=f"next pods of {workload.kind}")

    @classmethod
    def named(cls, name: str) -> Ref:
        """Something outside the cluster, such as a variable or a path on the controller."""
        return cls("", "", name)

    @property
    def machine(self) -> str:
        """The name of the machine that this is, or is on."""
        return self.name if self.kind == _NODE else self.namespace if self.kind in (_HOST, _PART) else ""

    def with_machine(self, rename: Callable[[str], str]) -> Ref:
        if not self.machine:
            return self
        name = rename(self.machine)
        return replace(self, name=name) if self.kind == _NODE else replace(self, namespace=name)


WHOLE_CLUSTER = Ref("cluster")
