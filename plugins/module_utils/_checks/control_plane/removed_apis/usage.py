"""Who calls deprecated APIs, as OpenShift's APIRequestCounts or the API server's metrics tell it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ...._releases.api_removals import REMOVALS, Api
from ...api import Document, Json, Kind, dig, entries, name_of, parse_version
from ...common.openshift.release_namespaces import is_release_namespace

# These call every API that exists, or are replaced along with the API server.
_IGNORED_USERS = (
    "system:apiserver",
    "system:kube-controller-manager",
    "system:kube-scheduler",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:resourcequota-controller",
)
_IGNORED_PREFIXES = (
    "system:serviceaccount:openshift-must-gather-",
    *("system:node:", "system:ovn-node:", "system:multus:", "system:openshift-"),
)
_SERVICE_ACCOUNT = re.compile(r"system:serviceaccount:([^:]+):")
# While a cluster is installed, its controllers log in as system:admin.
_IGNORED_AGENTS = ("kube-controller-manager", "cluster-policy-controller", "openshift-controller-manager")
_OWN_AGENT = re.compile(r"upgrade[-_]guard\b")

_DEPRECATED = "apiserver_requested_deprecated_apis"
_REQUESTS = ("apiserver_request_total", "apiserver_longrunning_requests", "apiserver_longrunning_gauge")


@dataclass
class Usage:
    api: Api
    # The Kubernetes minor, or 0 where no removal is planned.
    removed_in: int
    # From an APIRequestCount: requests by user and agent, and those for which it names nobody.
    callers: Counter[tuple[str, str]] = field(default_factory=Counter)
    unattributed: int = 0
    # From metrics, which name no caller.
    verbs: set[str] = field(default_factory=set)


def _parse_request_count(item: Json) -> Usage:
    api = Api.parse(name_of(item))
    usage = Usage(api, _removed_in(api, dig(item, "status.removedInRelease")))
    if usage.removed_in:
        day = _by_caller(entries(item, "status.last24h"))
        # The current hour is one of the 24 as well.
        everyone = day | _by_caller([dig(item, "status.currentHour", {})])
        usage.callers = Counter({caller: count for caller, count in everyone.items() if not _is_ignored(*caller)})
        usage.unattributed = 0 if everyone else dig(item, "status.requestCount", 0)
    return usage


REQUEST_COUNTS = Kind(
    "APIRequestCount", "apirequestcounts", ("apiserver.openshift.io/v1",), False, _parse_request_count, required=True
)
METRICS = Document("the API server's metrics", "/metrics", required=True)


def usage_in_metrics(text: str) -> list[Usage]:
    """Raises ValueError for a line that does not parse."""
    from prometheus_client.parser import text_string_to_metric_families

    # The whole answer can be tens of megabytes, and the parser is slow.
    wanted = tuple(f"{name}{{" for name in (_DEPRECATED, *_REQUESTS))
    families = text_string_to_metric_families("\n".join(line for line in text.split("\n") if line.startswith(wanted)))
    deprecated: dict[Api, str] = {}
    verbs: dict[Api, set[str]] = defaultdict(set)
    for sample in (sample for family in families for sample in family.samples):
        labels = defaultdict(str, sample.labels)
        api = Api(labels["group"], labels["version"], labels["resource"])
        if sample.name == _DEPRECATED:
            deprecated[api] = labels["removed_release"]
        else:
            verbs[api].add(labels["verb"])
    return [Usage(api, _removed_in(api, release), verbs=verbs[api]) for api, release in deprecated.items()]


def _removed_in(api: Api, stated: object) -> int:
    if version := parse_version(stated):
        return version.minor
    return REMOVALS[api].series[1] if api in REMOVALS else 0


def _by_caller(hours: list[Json]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for user in (user for hour in hours for node in entries(hour, "byNode") for user in entries(node, "byUser")):
        counts[dig(user, "username", ""), dig(user, "userAgent", "")] += dig(user, "requestCount", 0)
    return +counts


def _is_ignored(user: str, agent: str) -> bool:
    account = _SERVICE_ACCOUNT.match(user)
    of_release = account is not None and is_release_namespace(account[1])
    by_user = of_release or user in _IGNORED_USERS or user.startswith(_IGNORED_PREFIXES)
    return by_user or agent.partition("/")[0] in _IGNORED_AGENTS or bool(_OWN_AGENT.match(agent))
