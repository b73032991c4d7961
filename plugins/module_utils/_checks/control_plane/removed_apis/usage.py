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

_SAMPLE = re.compile(
    r"^apiserver_(requested_deprecated_apis|request_total|longrunning_requests|longrunning_gauge)\{(.*)\} ",
    re.MULTILINE,
)
_LABEL = re.compile(r'(\w+)="([^"]*)"')


@dataclass
class Usage:
    api: Api
    removed_in: tuple[int, int] | None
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
    deprecated: dict[Api, str] = {}
    verbs: dict[Api, set[str]] = defaultdict(set)
    for metric, label_text in _SAMPLE.findall(text):
        labels = defaultdict(str, _LABEL.findall(label_text))
        api = Api(labels["group"], labels["version"], labels["resource"])
        if metric == "requested_deprecated_apis":
            deprecated[api] = labels["removed_release"]
        else:
            verbs[api].add(labels["verb"])
    return [Usage(api, _removed_in(api, release), verbs=verbs[api]) for api, release in deprecated.items()]


def _removed_in(api: Api, stated: object) -> tuple[int, int] | None:
    if version := parse_version(stated):
        return version.series
    return REMOVALS[api].series if api in REMOVALS else None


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
