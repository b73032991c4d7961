"""Add-ons that OLM v1 installs, and its catalogs."""

from __future__ import annotations

from dataclasses import replace

from ..api import FOREVER, OPENSHIFT4, WARN, Cluster, Code, Effect, Events, Examined, Finding, Json, Kind, NotApplicable
from ..api import Ref, Run, by_hand, cluster_check, command, condition, condition_is, dig, name_of, ref_of, shell
from ..api import trimmed, verify
from ..common.coverage import add_on_objects
from ..common.openshift.conditions import is_recent, message_of, quoted

INSTALL_MINUTES = 10
_API_VERSIONS = ("olm.operatorframework.io/v1",)
EXTENSIONS = Kind("ClusterExtension", "clusterextensions", _API_VERSIONS, False, trimmed)
CLUSTER_CATALOGS = Kind("ClusterCatalog", "clustercatalogs", _API_VERSIONS, False, trimmed)
# Progressing is true of a healthy one too, with the reason Succeeded.
_NO_PROGRESS = ("Retrying", "Blocked", "InvalidConfiguration", "ProgressDeadlineExceeded")

NOT_SERVING = Code(
    "not_serving",
    "The ClusterCatalog serves nothing or cannot be refreshed, so its extensions get no update.",
    effects=[Effect.CATALOG_DOWN],
    severity=[WARN],
    fix="Correct the catalog's image, or see that the cluster can pull it.",
)
EXTENSION_FAILED = Code(
    "extension_failed",
    "The ClusterExtension cannot be installed or updated.",
    explained_by=[Effect.CATALOG_DOWN],
    severity=[WARN],
    fix="Correct what its condition names: most often its version range, its channel or its service account's "
    "permissions.",
)


@cluster_check(codes=[NOT_SERVING, EXTENSION_FAILED], platforms=(OPENSHIFT4,), uses=[EXTENSIONS, CLUSTER_CATALOGS])
def olm_extensions(cluster: Cluster, run: Run) -> Events:
    """OLM v1's ClusterExtensions are installed and can be updated, and its ClusterCatalogs serve."""
    catalogs, extensions = add_on_objects(cluster, CLUSTER_CATALOGS), add_on_objects(cluster, EXTENSIONS)
    if not catalogs and not extensions:
        raise NotApplicable("There is no sign of OLM v1.")
    yield Examined(len(catalogs) + len(extensions))
    for catalog in catalogs:
        if dig(catalog, "spec.availabilityMode") != "Unavailable" and (fault := _fault(cluster, catalog, "Serving")):
            state = "cannot be refreshed" if condition_is(catalog, "Serving") else "is not served"
            message = f"The catalog {name_of(catalog)} {state}, so its extensions get no update: {quoted(fault)}"
            yield replace(_finding(NOT_SERVING, ref_of(CLUSTER_CATALOGS.kind, catalog), message), patience=FOREVER)
    names = set(map(name_of, catalogs))
    for extension in extensions:
        if fault := _fault(cluster, extension, "Installed"):
            state = "cannot be updated" if condition_is(extension, "Installed") else "is not installed"
            message = f"The extension {name_of(extension)} {state}: {quoted(fault)}"
            named = {Ref(CLUSTER_CATALOGS.kind, name=name) for name in names & set(message_of(fault).split('"')[1:-1])}
            yield replace(_finding(EXTENSION_FAILED, ref_of(EXTENSIONS.kind, extension), message), depends_on=named)


def _finding(code: Code, subject: Ref, message: str) -> Finding:
    advice = "Correct spec.source.image.ref, or give the cluster a mirror or a login for that image."
    if code == EXTENSION_FAILED:
        advice = (
            "Correct what the message names: version or channels under spec.source.catalog, or the permissions of "
            "spec.serviceAccount. Do not delete the extension to try again: that deletes its CRDs, with their data."
        )
    fix = by_hand(advice) + verify(shell(command("oc", "describe", subject.kind.lower(), subject.name)))
    return Finding(code, status=WARN, subject=subject, message=message, fix=fix)


def _fault(cluster: Cluster, item: Json, goal: str) -> Json:
    """The condition that says best what is wrong, or an empty mapping."""
    if is_recent(cluster.age(dig(item, "metadata.creationTimestamp")), INSTALL_MINUTES):
        return {}
    if dig(condition(item, "Progressing"), "reason") in _NO_PROGRESS:
        return condition(item, "Progressing")
    return {} if condition_is(item, goal) else condition(item, goal)
