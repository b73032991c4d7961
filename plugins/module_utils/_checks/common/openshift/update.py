"""Where an OpenShift 4 cluster stands in its update, as its ClusterVersion tells it."""

from __future__ import annotations

from ...api import CLUSTER_VERSIONS, OPENSHIFT4, Cluster, Json, NotCarried, Ref, Version, condition, condition_is, dig
from ...api import entries, excerpt, name_of, parse_version, shell
from .conditions import message_of, operators_named, seconds_in

CLUSTER_VERSION = Ref("ClusterVersion", name="version")
# Twice what the cluster-version operator expects, for the releases in which it does not yet say that one is slow.
SLOW_MINUTES, SLOW_MACHINE_CONFIG_MINUTES = 60, 180


def read_cluster_version(cluster: Cluster) -> Json:
    found = cluster.objects(CLUSTER_VERSIONS)
    if not found or not entries(found[0], "status.history"):
        raise NotCarried(
            "The source holds no ClusterVersion with an update history.",
            shell("oc get clusterversion version -o yaml"),
        )
    return found[0]


def optional_cluster_version(cluster: Cluster) -> Json:
    """An empty mapping where there is none, for checks to which it only adds."""
    found = cluster.optional(CLUSTER_VERSIONS) if cluster.platform == OPENSHIFT4 else None
    return found[0] if found else {}


def desired_version(cluster_version: Json) -> Version | None:
    return parse_version(dig(cluster_version, "status.desired.version"))


def update_under_way(cluster_version: Json) -> Json:
    """The newest history entry if it has not completed, else an empty mapping."""
    history = entries(cluster_version, "status.history")
    return history[0] if history and history[0].get("state") != "Completed" else {}


def is_installing(cluster_version: Json) -> bool:
    return bool(update_under_way(cluster_version)) and len(entries(cluster_version, "status.history")) == 1


def release_named(cluster_version: Json) -> str:
    """The release of the newest history entry, for a message."""
    entry = next(iter(entries(cluster_version, "status.history")), {})
    return excerpt(dig(entry, "version", "") or dig(entry, "image", ""))


def operator_version(operator: Json) -> Version | None:
    versions = entries(operator, "status.versions")
    return next((parse_version(entry.get("version")) for entry in versions if entry.get("name") == "operator"), None)


def slow_operators(cluster: Cluster, cluster_version: Json, operators: list[Json]) -> list[str]:
    """The operators on which an update has waited for longer than expected. One that is failing names its own."""
    entry, failing = update_under_way(cluster_version), condition(cluster_version, "Failing")
    if not entry or condition_is(cluster_version, "Failing"):
        return []
    # The reason SlowClusterOperator comes with this sentence, which Progressing may carry alone.
    for message in map(message_of, (failing, condition(cluster_version, "Progressing"))):
        if "longer than expected" in message:
            return operators_named(message)
    if failing.get("reason") == "SlowClusterOperator":
        return operators_named(message_of(failing))
    running, slow = cluster.age(entry.get("startedTime")) or 0, []
    for operator in operators:
        if condition_is(operator, "Progressing") and operator_version(operator) != desired_version(cluster_version):
            minutes = min(running, seconds_in(cluster, condition(operator, "Progressing")) or 0) / 60
            if minutes > (SLOW_MACHINE_CONFIG_MINUTES if name_of(operator) == "machine-config" else SLOW_MINUTES):
                slow.append(name_of(operator))
    return slow


def requested_release(cluster_version: Json) -> str:
    """The version or image that the spec asks for and the operator has not taken up, if any."""
    # That asks only for checks.
    if dig(cluster_version, "spec.desiredUpdate.mode") == "Preflight":
        return ""
    for field in ("version", "image"):
        if wanted := dig(cluster_version, f"spec.desiredUpdate.{field}", ""):
            return "" if wanted == dig(cluster_version, f"status.desired.{field}") else wanted
    return ""


def refusal(cluster_version: Json) -> Json:
    """The condition by which the operator turns a requested release down, or an empty mapping."""
    for kind, status in (("ReleaseAccepted", "False"), ("Invalid", "True")):
        found = condition(cluster_version, kind)
        if str(found.get("status")) == status:
            return found
    return {}
