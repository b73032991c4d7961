"""The updates that the update service offers to an OpenShift 4 cluster."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...api import Json, Version, dig, entries, parse_version
from ...common.openshift.conditions import message_of

RECOMMENDED, UNDECIDED, NOT_RECOMMENDED = _BEST_FIRST = ("True", "Unknown", "False")


@dataclass(frozen=True)
class Offer:
    version: Version
    recommended: str = RECOMMENDED
    # The cluster's own words on the risks, and the risks that they are about.
    explanation: str = ""
    risks: tuple[Json, ...] = ()


def read_offers(cluster_version: Json) -> list[Offer]:
    """The best first: recommended before risky, then newest."""
    available = (parse_version(entry.get("version")) for entry in entries(cluster_version, "status.availableUpdates"))
    offers = [Offer(version) for version in available if version]
    for entry in entries(cluster_version, "status.conditionalUpdates"):
        if version := parse_version(dig(entry, "release.version")):
            offers.append(_conditional(version, entry))
    offers.sort(key=lambda offer: _precedence(offer.version), reverse=True)
    return sorted(offers, key=lambda offer: _BEST_FIRST.index(offer.recommended))


def _precedence(version: Version) -> tuple[object, ...]:
    return version.release, not version.suffix, re.sub(r"\d+", lambda number: number[0].zfill(8), version.suffix)


def _conditional(version: Version, entry: Json) -> Offer:
    verdict = next((found for found in entries(entry, "conditions") if found.get("type") == "Recommended"), {})
    status, explanation = str(verdict.get("status")), message_of(verdict)
    risks = entries(entry, "risks")
    # The list holds every risk of the release. The condition speaks only of those that this cluster may have.
    words = {word.rstrip(".,") for word in explanation.split()} | {dig(verdict, "reason", "")}
    exposed = [risk for risk in risks if {dig(risk, "name", ""), dig(risk, "url", "")} & words - {""}]
    return Offer(version, status if status in _BEST_FIRST else UNDECIDED, explanation, tuple(exposed or risks))
