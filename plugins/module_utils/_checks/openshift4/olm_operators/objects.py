"""The objects of the Operator Lifecycle Manager, cut down: a ClusterServiceVersion embeds icons and manifests."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ...._formats.tool_output import not_understood, parse_json
from ...api import Document, Json, Kind, Ref, annotations_of, dig, entries, labels_of, name_of, namespace_of

COPIED_FROM = "olm.copiedFrom"
_API_VERSIONS = ("operators.coreos.com/v1alpha1",)
_SUMMARY_FILE = "config/olm_operators.json"
SUMMARY = Document("a summary of the installed operators", files=(_SUMMARY_FILE,))


@dataclass(frozen=True)
class Operator:
    # Where it is installed, also for the copy that OLM puts in every namespace that it watches.
    namespace: str
    name: str
    copied: bool
    phase: str
    message: str
    changed: str
    # The value of olm.maxOpenShiftVersion, as written.
    max_version: str | None
    # Whether it comes from a summary, whose name need not be that of the object.
    summarised: bool = False

    @property
    def ref(self) -> Ref:
        return Ref(OPERATORS.kind, self.namespace, self.name)


@dataclass(frozen=True)
class InstallPlan:
    namespace: str
    name: str
    created: str
    waiting: bool
    installs: tuple[str, ...]


def _parse_operator(item: Json) -> Operator:
    annotations, origin = annotations_of(item), labels_of(item).get(COPIED_FROM)
    copied = origin is not None or dig(item, "status.reason") == "Copied"
    home = (origin or annotations.get("olm.operatorNamespace")) if copied else None
    return Operator(
        namespace=home or namespace_of(item),
        name=name_of(item),
        copied=copied,
        phase=dig(item, "status.phase", ""),
        message="" if copied else dig(item, "status.message", "") or dig(item, "status.reason", ""),
        changed=dig(item, "status.lastTransitionTime", "") or dig(item, "metadata.creationTimestamp", ""),
        max_version=_max_version(annotations),
    )


def _max_version(annotations: dict[str, str]) -> str | None:
    """OLM writes the first annotation from the bundle; authors write the second."""
    for key in ("operatorframework.io/properties", "olm.properties"):
        try:
            # As a number, 4.10 would turn into 4.1.
            data = json.loads(annotations.get(key, "[]"), parse_float=str)
        except (ValueError, RecursionError):
            continue
        for entry in data if isinstance(data, list) else dig(data, "properties", []):
            if dig(entry, "type") == "olm.maxOpenShiftVersion":
                return str(dig(entry, "value")).strip('"')
    return None


def summarised_operators(text: str) -> list[Operator]:
    """From Insights, which names each PACKAGE.NAMESPACE and keeps the phases that it went through."""
    summaries = parse_json(text, _SUMMARY_FILE)
    if not isinstance(summaries, list):
        raise not_understood(_SUMMARY_FILE)
    operators = []
    for summary in summaries:
        package, _, namespace = dig(summary, "name", "").rpartition(".")
        for last in entries(summary, "csv_conditions")[-1:]:
            name = ".".join(filter(None, (package, dig(summary, "version", ""))))
            phase, message, changed = (dig(last, key, "") for key in ("phase", "message", "lastTransitionTime"))
            operators.append(Operator(namespace, name, False, phase, message, changed, None, summarised=True))
    return operators


def _parse_plan(item: Json) -> InstallPlan:
    return InstallPlan(
        namespace=namespace_of(item),
        name=name_of(item),
        created=dig(item, "metadata.creationTimestamp", ""),
        waiting=dig(item, "status.phase") == "RequiresApproval" and dig(item, "spec.approved") is not True,
        installs=tuple(sorted(map(str, dig(item, "spec.clusterServiceVersionNames", [])))),
    )


OPERATORS = Kind("ClusterServiceVersion", "clusterserviceversions", _API_VERSIONS, True, _parse_operator, required=True)
ORIGINAL_OPERATORS = OPERATORS.where(label_selector=f"!{COPIED_FROM}")
INSTALL_PLANS = Kind("InstallPlan", "installplans", _API_VERSIONS, True, _parse_plan, required=True)
