"""Beside each failure, what changed beneath it, and how the places where it fails differ from those where it works.

None of this proves a cause, so the words are "changed with it".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set

from ...module_utils._checks.common.settings.changes import Reconfigured, in_words
from ...module_utils._checks.workloads.regressions.systems import System, contrast, shared_changes
from ...module_utils._formats.images import short_names
from ...module_utils._formats.objects import dig
from ...module_utils._model.codes import Area, Effect
from ...module_utils._model.refs import PROGRAMS, Ref
from ...module_utils._model.results import MAX_MESSAGE, FindingRecord
from ...module_utils._model.statuses import FAIL, PASS
from ...module_utils._model.text import excerpt, listed, sentence
from .baseline import Baseline
from .before_and_after import BeforeAndAfter
from .broke_alike import broke_alike
from .causes import Fault, faults_of, find_links, is_outage
from .changes import EXISTING
from .joining import Joined

_MAX_SENTENCE = 500
# What a kubelet reports for the version of a runtime that is down. It is a symptom, and no difference.
_NO_ANSWER = "://Unknown"
_MASTERS_PARTS = {part.value for part in PROGRAMS}


def add_differences(joined: Joined, baseline: Baseline | None) -> list[FindingRecord]:
    """Fill in `differences`, and return a finding for each set of workloads that broke alike."""
    findings = {finding["id"]: finding for finding in joined.findings}
    faults = faults_of(joined.findings, joined.machine_of())
    failures = [fault for fault in faults if _is_failure(fault, findings[fault.id])]
    if not failures:
        return []
    seen = BeforeAndAfter(joined, baseline)
    explained = {link.symptom.id for link in find_links(faults)}
    failed = {one["subject"] for one in joined.findings if one["status"] == FAIL and not one["waiver"]}
    common_causes = list(broke_alike([findings[one.id] for one in failures if one.id not in explained], failed, seen))
    contrasts = _contrasts_of_nodes(failures, findings, joined, seen)
    for fault in failures:
        finding = findings[fault.id]
        moved, others = "", []
        # What failed before the upgrade owes nothing to it.
        if finding["change"] != EXISTING:
            moved, others = _moved(fault, finding, seen), list(_changed(fault, finding, seen))
        apart = _contrast_of_pods(finding["subject"], seen) or contrasts.get(fault.id, "")
        moved, apart = excerpt(moved, _MAX_SENTENCE), excerpt(apart, _MAX_SENTENCE)
        finding["differences"] = [
            excerpt(text, _MAX_SENTENCE) for text in dict.fromkeys([moved, apart, *others]) if text
        ]
        # Where no finding explains it, these are the best lead. A known line says more than a contrast can.
        if fault.id not in explained and not finding["caused_by"]:
            is_telling = "signature" not in finding["evidence"] and (
                seen.trouble(finding["subject"]) or fault.code.explained_by
            )
            lead = moved or (apart if is_telling else "")
            if lead and len(finding["message"]) + len(lead) < MAX_MESSAGE - 1:
                finding["message"] = f"{sentence(finding['message'])} {lead}"
    return common_causes


def _is_failure(fault: Fault, finding: FindingRecord) -> bool:
    """Whether something does not work, as opposed to a forecast, a state, or the news of an unfinished upgrade."""
    if fault.code.area == Area.PROGRESS or Effect.NODE_CORDONED in fault.code.effects:
        return False
    return is_outage(fault.code) or (finding["status"] == FAIL and bool(fault.code.explained_by))


def _moved(fault: Fault, finding: FindingRecord, seen: BeforeAndAfter) -> str:
    """The version that last worked, of a program that fails with another."""
    was, now = seen.records(finding["subject"])
    old, new = dig(was, "images", {}), dig(now, "images", {})
    failing = dig(seen.trouble(finding["subject"]), "container", "")
    for container in [failing] if failing in old else old:
        if dig(was, "ready") and old[container] and old[container] != new.get(container, old[container]):
            before, after = short_names(str(old[container]), str(new[container]))
            # The pods that fail may be those that have yet to be replaced.
            if new[container] in dig(seen.trouble(finding["subject"]), "failing.images", [new[container]]):
                return f"Its image changed with it, to {after}; {before} last worked."
    for part in sorted(fault.affects) if is_outage(fault.code) else ():
        for pair in seen.programs.get(part, ()) if part.machine else ():
            if versions := pair.versions:
                return f"{pair.new['program']} changed with it, to {versions[1]}; {versions[0]} last worked."
    return ""


def _changed(fault: Fault, finding: FindingRecord, seen: BeforeAndAfter) -> Iterator[str]:
    parts = {ref for ref in fault.affects | fault.depends_on if ref.kind == "Part"}
    parts |= {Ref(part.kind, name=part.name) for part in parts}
    settings = (_settings(pair) for part in sorted(parts & seen.programs.keys()) for pair in seen.programs[part])
    yield from list(dict.fromkeys(filter(None, settings)))[:2]
    nodes = dig(seen.trouble(finding["subject"]), "failing.nodes", []) or _machines(fault)
    if changes := [change for change in shared_changes(nodes, seen.changes) if _NO_ANSWER not in change.new]:
        whose = "Its node" if len(nodes) == 1 else "Its nodes"
        yield f"{whose} changed with it: {listed(map(str, changes), 6)}."


def _settings(pair: Reconfigured) -> str:
    words = in_words(pair.diff).values()
    return f"The settings of {pair.new['program']} changed with it: {listed(words, 5)}." if words else ""


def _machines(fault: Fault) -> set[str]:
    return {ref.machine for ref in fault.affects | fault.depends_on if ref.machine}


def _system(node: str, seen: BeforeAndAfter) -> System:
    return {what: value for what, value in seen.systems.get(node, {}).items() if _NO_ANSWER not in value}


def _contrast_of_pods(subject: str, seen: BeforeAndAfter) -> str:
    trouble = seen.trouble(subject)

    def places(side: str) -> list[System]:
        systems = [_system(node, seen) for node in dig(trouble, f"{side}.nodes", [])]
        images = [short_names(image, "")[0] for image in dig(trouble, f"{side}.images", [])]
        return [{"image": image, **system} for image in images for system in systems]

    return contrast(places("failing"), places("working"))


def _contrasts_of_nodes(
    failures: Sequence[Fault], findings: dict[str, FindingRecord], joined: Joined, seen: BeforeAndAfter
) -> dict[str, str]:
    """For faults of a node or a host. All that one check reports under one code count as one failure."""
    groups: dict[Hashable, list[Fault]] = defaultdict(list)
    for fault in failures:
        finding = findings[fault.id]
        if finding["host"] or finding["subject"].startswith("Node/"):
            parts = frozenset(ref.name for ref in fault.affects if ref.kind == "Part")
            groups[finding["check"], fault.code, parts].append(fault)
    found: dict[str, str] = {}
    for group in groups.values():
        failing = {machine for fault in group for machine in _machines(fault)}
        working = _peers(group[0], findings[group[0].id], joined, seen) - failing
        text = contrast(*([_system(node, seen) for node in sorted(nodes)] for nodes in (failing, working)))
        found |= {fault.id: text for fault in group}
    return found


def _peers(fault: Fault, finding: FindingRecord, joined: Joined, seen: BeforeAndAfter) -> Set[str]:
    """The machines that could have the same fault, and are seen to work."""
    if finding["host"]:
        passed = (
            host for (check, host), row in joined.rows.items() if (check, row["status"]) == (finding["check"], PASS)
        )
        return {seen.machine(host) for host in passed if host}
    of_masters = any(ref.kind == "Part" and ref.name in _MASTERS_PARTS for ref in fault.affects | fault.depends_on)
    nodes = dig(seen.now, "nodes", {})
    return {name for name, node in nodes.items() if node["ready"] and (node["control_plane"] or not of_masters)}
