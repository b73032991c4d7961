"""What the operator intends: the phase, the target and the scope."""

from __future__ import annotations

import enum
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Literal, TypedDict, cast

from .errors import NotCarried
from .versions import Version, parse_version

Phase = Literal["pre", "post"]
PRE: Final = "pre"
POST: Final = "post"
PHASES: tuple[Phase, ...] = (PRE, POST)
# Asked for in place of a phase by `diagnose`, which works it out.
AUTO = "auto"
Platform = Literal["openshift3", "openshift4", "kubernetes"]
OPENSHIFT3: Final = "openshift3"
OPENSHIFT4: Final = "openshift4"
KUBERNETES: Final = "kubernetes"
PLATFORMS: tuple[Platform, ...] = (OPENSHIFT3, OPENSHIFT4, KUBERNETES)
PLATFORM_NAMES: dict[str, str] = {OPENSHIFT3: "OpenShift 3", OPENSHIFT4: "OpenShift 4", KUBERNETES: "Kubernetes"}
HostRole = Literal["master", "node", "etcd"]
MASTER: Final = "master"
NODE: Final = "node"
ETCD: Final = "etcd"
HOST_ROLES: tuple[HostRole, ...] = (MASTER, NODE, ETCD)
ALL, CONTROL_PLANE = SCOPES = ("all", "control_plane")
GIVEN, BASELINE, NEXT_MINOR, DESIRED, CURRENT = "given", "baseline", "next_minor", "desired", "current"
MOVED = "moved"
ORIGINS = {
    GIVEN: "as given",
    BASELINE: "from the baseline",
    MOVED: "where the control plane has moved since the baseline",
    NEXT_MINOR: "assumed: the next minor",
    DESIRED: "the cluster's desired version",
    CURRENT: "assumed: the version that it runs",
}


class Moment(enum.Enum):
    """A point in one node's upgrade at which a gate can run."""

    BEFORE_MASTER = "before a master"
    MASTER_DOWN = "before a master's restart"
    AFTER_MASTER = "after a master"
    BEFORE_DRAIN = "before a drain"
    DRAINED = "after a drain"
    AFTER_NODE = "after a node"

    @property
    def phase(self) -> Phase:
        return PRE if self in (Moment.BEFORE_MASTER, Moment.BEFORE_DRAIN, Moment.DRAINED) else POST

    @property
    def is_of_master(self) -> bool:
        return self in (Moment.BEFORE_MASTER, Moment.MASTER_DOWN, Moment.AFTER_MASTER)


def moments_for(moments: Collection[Moment], roles: Collection[str]) -> frozenset[Moment]:
    """Of a gate that serves masters and workers alike, a worker gets only a node's moments."""
    of_node = frozenset(moment for moment in moments if not moment.is_of_master)
    is_worker = bool(roles) and MASTER not in roles and ETCD not in roles
    return of_node if of_node and is_worker else frozenset(moments)


class TargetRecord(TypedDict):
    version: str | None
    origin: str | None


class BaselineRef(TypedDict):
    """The baseline that a task was given."""

    path: str
    # None if there was none to read at that path.
    created_at: str | None


class PlanRecord(TypedDict):
    """A Plan, as a module's result carries it."""

    phase: str
    target: TargetRecord
    scope: str
    only: list[str]
    skip: list[str]
    node: str | None
    diagnosing: bool
    baseline: BaselineRef | None
    at_gate: bool


@dataclass(frozen=True)
class Target:
    version: Version | None = None
    origin: str | None = None

    def describe(self) -> TargetRecord:
        return {"version": str(self.version) if self.version else None, "origin": self.origin}


@dataclass(frozen=True)
class Plan:
    """What a run sets out to judge. Only its target, and under `diagnose` its phase, depend on what is read."""

    phase: str = POST
    target: Target = Target()
    scope: str = ALL
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    node: str | None = None
    diagnosing: bool = False
    baseline: BaselineRef | None = None
    at_gate: bool = False

    @property
    def narrowed(self) -> bool:
        """Whether only some of the checks, or one node, were asked for."""
        return bool(self.only or self.node)

    def asks_for(self, check: str) -> bool:
        return (not self.only or check in self.only) and check not in self.skip

    def record(self) -> PlanRecord:
        lists = {"only": list(self.only), "skip": list(self.skip)}
        return cast(PlanRecord, {**vars(self), **lists, "target": self.target.describe()})

    @classmethod
    def from_record(cls, record: PlanRecord) -> Plan:
        return cls(
            record["phase"],
            Target(parse_version(record["target"]["version"]), record["target"]["origin"]),
            record["scope"],
            tuple(record["only"]),
            tuple(record["skip"]),
            record["node"],
            record["diagnosing"],
            record["baseline"],
            record.get("at_gate", False),
        )


@dataclass(frozen=True)
class Run:
    """What the operator intends, as one check sees it."""

    phase: str = POST
    target: Version | None = None
    # Where the target came from: one of ORIGINS.
    target_origin: str | None = None
    # The version that the baseline recorded before the upgrade.
    started_from: Version | None = None
    scope: str = ALL
    # Set when a gate checks one node. Pods and Nodes are then narrowed to it, and others' faults are not its own.
    node: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    # On a host, the options of every check by its id, for a choice that holds for more than one.
    options_of: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The checks that the operator left out, for one that would otherwise leave a fault to another.
    left_out: frozenset[str] = frozenset()
    # The settings that are on, of those by which a kind is `enabled_by`.
    enabled: frozenset[str] = frozenset()
    # Whether this is `diagnose`, which asks what is broken now and not whether an upgrade is safe or finished.
    diagnosing: bool = False
    # What this check observed here before the upgrade, if it is declared with `remember`.
    before: Any = None
    # At a gate, where its node's upgrade stands: a master may be at a master's moment and a node's. Otherwise empty.
    moments: frozenset[Moment] = frozenset()
    # At a gate, what this check observed just before this node went down, if it is declared with `remember`.
    before_node: Any = None
    # At a gate, the other Nodes that have passed theirs in this upgrade, in that order.
    done_nodes: tuple[str, ...] = ()
    # The Kubernetes minors for which the check has asked the release tables. The runner holds them to their reach.
    forecasts: set[int] = field(default_factory=set, compare=False)

    def require_target(self) -> Version:
        if self.target is None:
            raise NotCarried("The target version is not known.", "Set upgrade_guard_target_version, in quotes.")
        return self.target
