"""Walk from symptoms to their cause, and put causes first. The codes say what explains what."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...module_utils._checks.registry import BY_ID, code_of
from ...module_utils._formats.objects import dig
from ...module_utils._model.codes import Area, Code, Effect, Every
from ...module_utils._model.refs import Ref
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL, STATUSES, WARN
from ...module_utils._run.gate import RUN
from .about_run import UPGRADER_FAILED, has_code
from .changes import EXISTING, NEW

# With one of these, something has stopped working. Any other warning may be a forecast, or a state that someone chose.
_OUTAGES = {
    Effect.API_DOWN,
    Effect.CATALOG_DOWN,
    Effect.COMPONENT_DOWN,
    Effect.NETWORK_DOWN,
    Effect.NODE_DOWN,
    Effect.OPERATOR_DOWN,
    Effect.POD_DOWN,
    Effect.WEBHOOK_DOWN,
}


@dataclass(frozen=True)
class Fault:
    """A finding that can be a cause or a symptom, with each machine called by one name."""

    id: str
    code: Code
    affects: frozenset[Ref]
    depends_on: frozenset[Ref]
    waived: bool
    # The id of the first of the faults that equal it, or else its own.
    first_equal: str
    # Against the baseline.
    change: str | None
    harmless: bool


@dataclass(frozen=True)
class Link:
    cause: Fault
    effect: Effect
    symptom: Fault


def link_causes(findings: Sequence[FindingRecord], machine_of: Mapping[str, str]) -> list[FindingRecord]:
    """Fill in `caused_by`, `same_as`, `nodes` and `covers`. A cause that a finding has stays, unless it is waived.

    `machine_of` maps a host's names, in lower case, to the one that counts.
    """
    faults = {fault.id: fault for fault in faults_of(findings, machine_of)}
    cause_of = {link.symptom.id: link.cause.id for link in find_links(list(faults.values()))}
    for finding in findings:
        if (given := faults.get(finding["caused_by"] or "")) and not given.waived:
            cause_of[finding["id"]] = given.id
    same_as, reported = _equal_faults(findings), []
    for finding in findings:
        fault = faults.get(finding["id"])
        affects, depends_on = (fault.affects, fault.depends_on) if fault else _refs(finding, machine_of)
        public = finding.copy()
        del public["links"]
        public["caused_by"], public["same_as"] = cause_of.get(finding["id"]), same_as.get(finding["id"])
        public["nodes"] = sorted({ref.machine for ref in affects | depends_on if ref.machine})
        public["covers"] = _covers(finding, affects, machine_of)
        public.setdefault("differences", [])
        reported.append(public)
    return causes_first(reported)


def _covers(finding: FindingRecord, affects: frozenset[Ref], machine_of: Mapping[str, str]) -> list[str]:
    """Its host by its name in the inventory, and then the other machines that it is about."""
    named = [*(ref.machine for ref in affects), *dig(finding, "evidence.nodes", [])]
    machines = {machine_of.get(name.lower(), name) for name in named if name and isinstance(name, str)}
    if not (host := finding["host"]):
        return sorted(machines)
    return [host, *sorted(machines - {host, host.lower(), machine_of.get(host.lower())})]


def faults_of(findings: Sequence[FindingRecord], machine_of: Mapping[str, str]) -> list[Fault]:
    same_as = _equal_faults(findings)
    return [
        Fault(
            finding["id"],
            code,
            *_refs(finding, machine_of),
            waived=bool(finding["waiver"]),
            first_equal=same_as.get(finding["id"], finding["id"]),
            change=finding["change"],
            harmless=_is_harmless(finding),
        )
        for finding in findings
        if finding["status"] in (FAIL, WARN) and (code := code_of(finding))
    ]


def find_links(faults: Sequence[Fault]) -> list[Link]:
    """One cause at most for each symptom, and no circle."""
    links: list[Link] = []
    cause_of: dict[str, str] = {}
    for effect in Effect:
        for symptom, causes in _candidates(effect, faults):
            if symptom.id in cause_of:
                continue
            if cause := next((cause for cause in causes if _may_explain(cause, symptom, cause_of)), None):
                cause_of[symptom.id] = cause.id
                links.append(Link(cause, effect, symptom))
    return links


def _may_explain(cause: Fault, symptom: Fault, cause_of: Mapping[str, str]) -> bool:
    # A node that was cordoned while all was well is not why something broke since.
    if cause.harmless and cause.change == EXISTING and symptom.change == NEW:
        return False
    return cause.first_equal != symptom.first_equal and symptom.id not in _chain(cause.id, cause_of)


def _candidates(effect: Effect, faults: Sequence[Fault]) -> Iterator[tuple[Fault, list[Fault]]]:
    """Each symptom that this effect explains, with its possible causes: those that explain most of it first."""
    affected: dict[Ref, list[int]] = defaultdict(list)
    for position, fault in enumerate(faults):
        # What was waived must not take a finding that still counts out of sight with it.
        if effect in fault.code.effects and not fault.waived:
            for ref in fault.affects:
                affected[ref].append(position)

    # A thousand pods that wait for the same five hundred nodes ask once.
    @functools.cache
    def causes_of(refs: frozenset[Ref]) -> list[Fault]:
        shares = Counter(position for ref in refs for position in affected[ref])
        return [faults[position] for position in sorted(shares, key=lambda p: (-shares[p], p))]

    for symptom in faults if affected else ():
        if explanation := symptom.code.explanation(effect):
            met = {ref for ref in symptom.depends_on if ref in affected}
            if isinstance(explanation, Every):
                unmet = {_sort_of(ref) for ref in symptom.depends_on - met}
                met = {ref for ref in met if _sort_of(ref) not in unmet}
            yield symptom, causes_of(frozenset(met))


def _sort_of(ref: Ref) -> Ref:
    """What pods have in common, or nodes, or the same part on several nodes."""
    return Ref(ref.kind, name=ref.name if ref.namespace and ref.machine else "")


def _equal_faults(findings: Sequence[FindingRecord]) -> dict[str, str]:
    """For each finding that is one fault in several places, the id of the first of them."""
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for finding in findings:
        if (shared := finding["links"]["shared_fault"]) and not finding["waiver"]:
            key = shared, finding["check"], finding["code"], finding["status"], finding["blocking"]
            groups[key].append(finding["id"])
    return {one: group[0] for group in groups.values() if len(group) > 1 for one in group}


def _refs(finding: FindingRecord, machine_of: Mapping[str, str]) -> tuple[frozenset[Ref], frozenset[Ref]]:
    def unpacked(packed_refs: list[list[str]]) -> frozenset[Ref]:
        refs = (Ref(*packed) for packed in packed_refs)
        return frozenset(ref.with_machine(lambda name: machine_of.get(name.lower(), name.lower())) for ref in refs)

    return unpacked(finding["links"]["affects"]), unpacked(finding["links"]["depends_on"])


def area_of(finding: FindingRecord) -> Area:
    check, code = BY_ID.get(finding["check"]), code_of(finding)
    if has_code(finding, UPGRADER_FAILED) and UPGRADER_FAILED.area:
        return UPGRADER_FAILED.area
    if check is None:
        return Area.RUN if finding["check"] == RUN else Area.WORKLOADS
    return (code and code.area) or check.area


def is_unfinished(finding: FindingRecord) -> bool:
    """Whether it says that the upgrade has not reached something."""
    code = code_of(finding)
    if code is None or finding["status"] != FAIL:
        return False
    return area_of(finding) == Area.PROGRESS or Effect.UPGRADE_UNFINISHED in code.explained_by


def _chain(finding: str | None, cause_of: Mapping[str, str]) -> Iterator[str]:
    while finding:
        yield finding
        finding = cause_of.get(finding)


def _is_harmless(finding: FindingRecord) -> bool:
    """Whether it only warns of a cordon, which is often meant."""
    code = code_of(finding)
    return (
        finding["status"] == WARN and code is not None and Effect.NODE_CORDONED in (*code.effects, *code.explained_by)
    )


def is_outage(code: Code | None) -> bool:
    return code is not None and not _OUTAGES.isdisjoint(code.effects)


def causes_first(findings: Sequence[FindingRecord]) -> list[FindingRecord]:
    symptoms: dict[str | None, list[FindingRecord]] = {}
    for finding in findings:
        symptoms.setdefault(finding["caused_by"], []).append(finding)

    def below(cause: str | None) -> list[FindingRecord]:
        # Equal faults stand side by side, and are ranked as one.
        trees: dict[str, list[FindingRecord]] = defaultdict(list)
        for finding in symptoms.get(cause, ()):
            trees[finding["same_as"] or finding["id"]] += [finding, *below(finding["id"])]
        return [finding for tree in sorted(trees.values(), key=_precedence) for finding in tree]

    return below(None)


def _precedence(tree: Sequence[FindingRecord]) -> tuple[bool, int, bool, bool, Area, int]:
    """What stops the play, the worst, what is broken, and what is nearest to the control plane. Size breaks ties."""
    live = [finding for finding in tree if not finding["waiver"]]
    areas = [area_of(finding) for finding in tree]
    is_news = areas[0] == Area.PROGRESS
    return (
        not any(finding["blocking"] for finding in tree),
        min((STATUSES.index(finding["status"]) for finding in live), default=len(STATUSES)),
        is_news or not any(finding["status"] != WARN or is_outage(code_of(finding)) for finding in live),
        is_news or _is_harmless(tree[0]),
        Area.PROGRESS if is_news else min(areas),
        -len(tree),
    )
