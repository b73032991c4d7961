"""Objects that were last applied through an API that the target removes. Such manifests fail at their next use."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass

from ..._evidence.needs import LAST_APPLIED
from ..._releases.api_removals import NAMESPACED, NEVER_APPLIED, REMOVED_KINDS, plural_of, versions_of
from ..api import DAEMON_SETS, DEPLOYMENTS, KUBERNETES, OPENSHIFT4, PRE, WARN, Cluster, Code, Events, Examined, Finding
from ..api import Json, Kind, NotApplicable, Note, NotEnabled, Ref, Run, annotations_of, by_hand, cluster_check, dig
from ..api import entries, labels_of, listed, name_of, namespace_of
from ..common.coverage import gap_in
from ..common.target.step import step_of
from ..common.target.versions import assumption

OLD_MANIFEST = Code(
    "old_manifest",
    "An object was last applied through an API that the target removes. The object lives on, but that manifest can "
    "no longer be applied. The record may be older than your manifests, so this only warns.",
    severity=[WARN],
    fix="Change the apiVersion where the manifest is kept, and apply it again.",
)
# Labels and annotations of what a provider, an installer or the API server applies, and will apply anew.
_OF_THE_PLATFORM = (
    "addonmanager.kubernetes.io/mode",
    "addon.kops.k8s.io/",
    "eks.amazonaws.com/component",
    "kubernetes.io/bootstrapping",
    "kubernetes.io/cluster-service",
    "include.release.openshift.io/",
    "apf.kubernetes.io/autoupdate-spec",
)


@dataclass(frozen=True, slots=True)
class _Applied:
    name: str
    api_versions: frozenset[str]


def _parse(item: Json) -> _Applied:
    name = "/".join(filter(None, (namespace_of(item), name_of(item))))
    marks = (*labels_of(item), *annotations_of(item))
    is_reserved = namespace_of(item) in ("", "kube-system") and name_of(item).startswith(("system:", "eks-", "eks:"))
    if is_reserved or any(mark.startswith(_OF_THE_PLATFORM) for mark in marks):
        return _Applied(name, frozenset())
    # A controller's writes, and its status, say nothing of a manifest.
    on_server = (
        dig(entry, "apiVersion", "")
        for entry in entries(item, "metadata.managedFields")
        if entry.get("operation") == "Apply" and "f:status" not in dig(entry, "fieldsV1", {})
    )
    return _Applied(name, frozenset((_by_client(item), *on_server)))


def _by_client(item: Json) -> str:
    try:
        return dig(json.loads(annotations_of(item).get(LAST_APPLIED, "{}")), "apiVersion", "")
    except ValueError:
        return ""


_KINDS = {
    kind: Kind(kind, plural_of(kind), versions_of(kind), kind in NAMESPACED, _parse)
    for _version, kind in REMOVED_KINDS
    if kind not in NEVER_APPLIED
} | {kind.kind: kind.view(_parse) for kind in (DAEMON_SETS, DEPLOYMENTS)}


@cluster_check(
    codes=[OLD_MANIFEST], phases=[PRE], platforms=[KUBERNETES, OPENSHIFT4], part_is_enough=list(_KINDS.values())
)
def applied_manifests(cluster: Cluster, run: Run) -> Events:
    """No object was last applied, by kubectl or on the server's side, through an API that the target removes."""
    step = step_of(cluster, run)
    going: dict[str, list[str]] = defaultdict(list)
    for (api_version, kind), removal in REMOVED_KINDS.items():
        if kind in _KINDS and step.crosses(removal.series[1]):
            going[kind].append(api_version)
    if not going:
        raise NotApplicable("The target removes no API that manifests use.")
    unseen, seen = [], 0
    for kind, api_versions in going.items():
        objects = cluster.optional(_KINDS[kind])
        if objects is None or gap_in(cluster, _KINDS[kind]):
            unseen.append(_KINDS[kind].plural)
        seen += len(objects or ())
        for api_version in api_versions:
            if names := sorted(one.name for one in objects or () if api_version in one.api_versions):
                yield _finding(run, api_version, kind, names)
    yield Examined(seen)
    if unseen:
        lack = f"Not all {listed(unseen, 10)} were read, so old manifests of those may be missed."
        if not seen:
            raise NotEnabled(lack)
        yield Note(lack)


def _finding(run: Run, api_version: str, kind: str, names: list[str]) -> Finding:
    removal = REMOVED_KINDS[api_version, kind]
    message = (
        f"Kubernetes 1.{removal.series[1]} removes the {kind} of {api_version}, as which {listed(names)} "
        f"{'was' if len(names) == 1 else 'were'} last applied. Unless the manifest has changed since, the next "
        f"deployment fails.{assumption(run)}"
    )
    advice = "It has no successor: take it out of the manifests, once something else does its work."
    if removal.successor:
        advice = f"Where the manifests are kept, convert each {kind} to {removal.successor}, and apply it again."
    return Finding(
        OLD_MANIFEST,
        status=WARN,
        subject=Ref("API", name=f"{api_version}/{kind}"),
        message=message,
        fix=by_hand(advice),
        details={"objects": names, "count": len(names)},
    )
