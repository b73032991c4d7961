"""The kinds of fault that checks report, and how one explains another."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from .statuses import ERROR, FAIL, UNKNOWN, Status


class Effect(enum.Enum):
    """What a fault does to the things that it affects.

    The more telling come first. That settles which of two causes a symptom gets, and where a circle is cut.
    """

    API_UNTRUSTED = "an aggregated API's certificate is not trusted"
    API_DOWN = "an aggregated API does not answer"
    WRONG_NAMESERVER = "a host asks the wrong nameserver"
    CLOCK_WRONG = "a host's clock is wrong"
    WRONG_NODE_NAME = "a kubelet goes by another name than its Node"
    CERTIFICATE_REFUSED = "a host's certificate is refused"
    SYNC_BROKEN = "nothing delivers a node's configuration"
    SETTING_REFUSED = "a release refuses something that the cluster gives its nodes"
    CANNOT_START = "a program cannot start with what it is given"
    COMPONENT_DOWN = "a part of the control plane or of a node does not work"
    WRONG_ENVIRONMENT = "the control plane lacks its credentials or its proxy"
    PROXIED = "the control plane's calls into the cluster go to a proxy"
    PATH_BLOCKED = "one machine cannot reach another"
    NAME_UNRESOLVED = "a host cannot resolve a name"
    RESOURCE_SHORT = "a host is short of disk or memory"
    NETWORK_DOWN = "a node's pods have no network"
    VOLUME_UNAVAILABLE = "a pod cannot have its volume"
    CATALOG_DOWN = "a catalog of operators does not answer"
    DRAIN_BLOCKED = "a pod cannot be evicted"
    OPERATOR_DOWN = "a cluster operator is unavailable or degraded"
    NOT_RESTARTED = "a program that was upgraded still runs as it was"
    NODE_STUCK = "a node cannot take its update"
    ETCD_DEGRADED = "etcd is short of members, or refuses writes"
    POD_DOWN = "a pod does not serve"
    WEBHOOK_DOWN = "a webhook that fails closed does not answer"
    NODE_DOWN = "a node runs no pods"
    NEW_PODS_FAIL = "a workload's new pods are refused, or cannot work with what they are given"
    POOL_BEHIND = "a pool has not finished its update"
    NODE_CORDONED = "a node takes no new pods"
    ROLLOUT_UNFINISHED = "a workload's pods are not those of its template"
    OPERATOR_BEHIND = "a cluster operator is not at the target"
    BOOTSTRAP_STOPPED = "an installation did not finish"
    UPGRADE_UNFINISHED = "the control plane is not at the target"


@dataclass(frozen=True)
class Every:
    """An explanation that must hold for all of a symptom's pods, or nodes: one bad node does not explain ten."""

    effect: Effect


class Area(enum.IntEnum):
    """The order in which causes of one status are shown."""

    RUN = enum.auto()
    CONTROL_PLANE = enum.auto()
    NODES = enum.auto()
    WORKLOADS = enum.auto()
    # Nothing broke: it is only the news that the upgrade is unfinished.
    PROGRESS = enum.auto()


@dataclass(frozen=True, eq=False)
class Code:
    """A kind of fault. Its name is public, and part of a finding's id.

    A finding is the cause of another where it has an effect that the other is explained by, and what it `affects`
    meets what the other `depends_on`.
    """

    name: str
    meaning: str
    effects: Sequence[Effect] = ()
    explained_by: Sequence[Effect | Every] = ()
    _: KW_ONLY
    # For the catalogue: each status that a check gives it, and what to do, whatever the cluster.
    severity: Sequence[Status]
    fix: str
    # Whether it shows an unfinished upgrade, which `only_new` never excuses.
    unfinished: bool = False
    # Whether the upgrade is at work on it, as opposed to having stopped short.
    under_way: bool = False
    # By default, that of its check.
    area: Area | None = None

    def explanation(self, effect: Effect) -> Effect | Every | None:
        return next((given for given in self.explained_by if given in (effect, Every(effect))), None)


UNREADABLE = Code(
    "unreadable",
    "Evidence that should be there could not be read.",
    severity=[ERROR],
    fix="Mend what the message names, such as a login or a connection, and run the checks again.",
)
NOT_CARRIED = Code(
    "not_carried",
    "The source does not hold all of the evidence, or the login may not read it.",
    severity=[UNKNOWN],
    fix="Run the check against the live cluster or host, with a login that may read what the message names.",
)
INTERNAL_ERROR = Code(
    "internal_error",
    "The check met data that it was not written for.",
    severity=[ERROR],
    fix="Report it as a bug. To go on meanwhile, skip the check.",
)
UNSETTLED = Code(
    "unsettled",
    "A container of the platform kept restarting while a wait watched for health to last.",
    severity=[FAIL],
    fix="Mend what the log of the container's last run complains of.",
)
COMMON_CODES = (UNREADABLE, NOT_CARRIED, INTERNAL_ERROR, UNSETTLED)
