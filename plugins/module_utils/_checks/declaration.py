"""How a check is declared. Selection, collection, the hooks, the catalogue and the RBAC rules follow from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from .._evidence.cluster import Cluster
from .._evidence.host import Host
from .._evidence.needs import Need
from .._model.codes import COMMON_CODES, Area, Code
from .._model.errors import NotApplicable
from .._model.findings import Events
from .._model.plan import PHASES, PLATFORM_NAMES, PLATFORMS, HostRole, Moment, Phase, Platform, Run
from .._model.versions import Version

Evidence = TypeVar("Evidence", Cluster, Host)
Declared = TypeVar("Declared")
Function = TypeVar("Function")
Fields = ParamSpec("Fields")


@dataclass(frozen=True)
class Option:
    """One entry of `check_options`. `type` is str, int, float, bool, list (of text) or dict."""

    type: type
    default: Any
    description: str
    # For a cluster check: the variable of the upgrader's inventory that comes before the default.
    variable: str = ""


@dataclass(frozen=True)
class Observed:
    """What `compare` gets in the report: this check's observations from every place."""

    phase: str
    target: Version | None
    hosts: Mapping[str, Any]
    cluster: Any
    cluster_before: Any
    # The Node that each inventory host is, where the cluster was read.
    node_of: Mapping[str, str]


@dataclass(frozen=True)
class ClusterObserver:
    """The cluster's side of a host check: it returns what `compare` gets as `cluster`, or None."""

    collect: Callable[[Cluster, Run], Any]
    uses: Sequence[Need]


@dataclass(frozen=True)
class _Check(Generic[Evidence]):
    """The function's name is the check's id, and its docstring the summary."""

    function: Callable[[Evidence, Run], Events]
    _: KW_ONLY
    # Every code that the check can report.
    codes: Sequence[Code]
    # Where its findings stand among other causes, unless a code has an area of its own.
    area: Area = Area.WORKLOADS
    phases: Sequence[Phase] = PHASES
    platforms: Sequence[Platform] = PLATFORMS
    # When, around one node's upgrade, a hook runs it. Its pods and Nodes are then narrowed to that node.
    moments: Sequence[Moment] = ()
    options: Mapping[str, Option] = field(default_factory=dict)
    # Whether the baseline keeps what the check observes before the upgrade.
    remember: bool = False
    compare: Callable[[Observed], Events] | None = None

    def __post_init__(self) -> None:
        if wrong := [moment.name for moment in self.moments if moment.phase not in self.phases]:
            raise ValueError(f"{self.id} does not run in the phase of {', '.join(wrong)}")

    @cached_property
    def id(self) -> str:
        return self.function.__name__

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def code(self, name: str) -> Code | None:
        return next((code for code in (*self.codes, *COMMON_CODES) if code.name == name), None)

    def require_platform(self, platform: str) -> None:
        if platform not in self.platforms:
            wanted = " and ".join(PLATFORM_NAMES[name] for name in self.platforms)
            raise NotApplicable(f"Applies to {wanted}; this is {PLATFORM_NAMES[platform]}.")


@dataclass(frozen=True, kw_only=True)
class ClusterCheck(_Check[Cluster]):
    # Evidence that is fetched ahead, and evidence that is fetched only if asked for. Anything else is refused.
    needs: Sequence[Need] = ()
    uses: Sequence[Need] = ()
    # A kind that is read only in part makes the check `unknown`, except for these two lists.
    # Evidence that only adds detail, or whose coverage the check weighs itself. It need not be in `uses` too.
    part_is_enough: Sequence[Need] = ()
    # Kinds of which the platform's own objects will do, as a must-gather holds them. The rest is noted.
    platform_is_enough: Sequence[Need] = ()
    # Whether a pre-check also runs it unseen, as the post-check would. What it finds then is not new afterwards.
    also_as_post: bool = False
    # Set for a check that reads only one layout of `source`; no other check reads that layout.
    layout: str | None = None

    @property
    def declared(self) -> tuple[Need, ...]:
        return (*self.needs, *self.uses, *self.part_is_enough)


@dataclass(frozen=True, kw_only=True)
class HostCheck(_Check[Host]):
    area: Area = Area.NODES
    # The shell that collects the evidence.
    probes: Callable[[Run], Sequence[str]] = lambda run: ()
    # The roles of which a host must have one. Empty for any host.
    roles: Sequence[HostRole] = ()
    # The options that say where its files are. A host that has those needs no other sign of a platform or role.
    located_by: Sequence[str] = ()
    observer: ClusterObserver | None = None


Check = ClusterCheck | HostCheck


def _decorator(
    declared: Callable[Concatenate[Function, Fields], Declared],
) -> Callable[Fields, Callable[[Function], Declared]]:
    """One that takes the class's fields, with their types."""

    def declare(*args: Fields.args, **fields: Fields.kwargs) -> Callable[[Function], Declared]:
        return lambda function: declared(function, *args, **fields)

    return declare


cluster_check, host_check = _decorator(ClusterCheck), _decorator(HostCheck)
