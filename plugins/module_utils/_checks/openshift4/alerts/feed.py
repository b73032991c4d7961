"""Firing alerts, from the cluster's Thanos querier or from an archive."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...._formats.tool_output import not_understood, parse_json
from ...api import CONFIG_MAPS, Access, Cluster, Document, Json, Kind, NotCarried, Unreadable, dig, entries, shell
from ...api import text_map, trimmed


def _parse_route(item: Json) -> Json:
    # A Route may hold a private key.
    dig(item, "spec", {}).pop("tls", None)
    return trimmed(item)


QUERIER_ROUTE = Kind("Route", "routes", ("route.openshift.io/v1",), True, _parse_route, required=True).where(
    namespace="openshift-monitoring", name="thanos-querier"
)
# The router's certificate is not signed by the API server's authority.
INGRESS_CA = CONFIG_MAPS.where(namespace="openshift-config-managed", name="default-ingress-cert").require()
QUERY_ALERTS = Access("alerts", "monitoring.coreos.com", "prometheuses/api", "k8s")
_FILES = ("monitoring/prometheus/rules.json", "monitoring/alerts.json", "config/alerts.json")
ALERT_FILES = {path: Document("alerts", files=(path,)) for path in _FILES}


@dataclass(frozen=True)
class Alert:
    name: str
    critical: bool
    labels: dict[str, str]
    annotations: dict[str, str]
    since: str
    silenced: bool


def firing_alerts(cluster: Cluster) -> list[Alert]:
    data, name = _ask_querier(cluster) if cluster.live else _read_archive(cluster)
    return [
        Alert(
            name=dig(entry, "labels.alertname", ""),
            critical=dig(entry, "labels.severity", "").lower() == "critical",
            labels=text_map(dig(entry, "labels", {})),
            annotations=text_map(dig(entry, "annotations", {})),
            since=dig(entry, "activeAt", "") or dig(entry, "startsAt", ""),
            silenced=bool(dig(entry, "status.silencedBy")),
        )
        for entry in _entries(data, name)
        # Alertmanager's entries have no such state: it hears only of alerts that fire.
        if entry.get("state", "firing") == "firing"
    ]


def _ask_querier(cluster: Cluster) -> tuple[Any, str]:
    admitted = [entry for route in cluster.objects(QUERIER_ROUTE) for entry in entries(route, "status.ingress")]
    hosts = list(dict.fromkeys(filter(None, (dig(entry, "host", "") for entry in admitted))))
    if not hosts:
        raise NotCarried(
            "No router serves the Route thanos-querier in openshift-monitoring, so alerts cannot be read.",
            shell("oc get routes -n openshift-monitoring"),
        )
    authority = "".join(text_map(dig(ca, "data", {})).get("ca-bundle.crt", "") for ca in cluster.objects(INGRESS_CA))
    failures = []
    for host in hosts:
        name = f"The answer of {host}"
        try:
            return parse_json(cluster.route_document(QUERY_ALERTS, host, "/api/v1/alerts", authority), name), name
        except Unreadable as failure:
            failures.append(failure)
    raise failures[0]


def _read_archive(cluster: Cluster) -> tuple[Any, str]:
    for path, document in ALERT_FILES.items():
        try:
            return parse_json(cluster.document(document), path), path
        except NotCarried:
            continue
    raise NotCarried("The source holds no alerts.")


def _entries(data: Any, name: str) -> list[Json]:
    """From Alertmanager's list, or from Prometheus's answer on alerts or on rules."""
    if isinstance(data, list):
        return [entry for entry in data if isinstance(entry, dict)]
    if dig(data, "status", "success") != "success" or not {"alerts", "groups"} & set(dig(data, "data", {})):
        raise not_understood(name)
    rules = [rule for group in entries(data, "data.groups") for rule in entries(group, "rules")]
    return entries(data, "data.alerts") + [entry for rule in rules for entry in entries(rule, "alerts")]
