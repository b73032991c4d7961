"""Workloads that did not change, and broke in the same way on nodes that did, as one finding that names the change."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set

from ...module_utils._checks.workloads.regressions.check import BROKE_ALIKE, regressions
from ...module_utils._checks.workloads.regressions.systems import KUBELET, Change, shared_changes
from ...module_utils._formats.objects import dig
from ...module_utils._model.findings import QUOTED, Finding
from ...module_utils._model.fixes import Fix, by_hand
from ...module_utils._model.refs import Ref
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import FAIL, WARN, Status
from ...module_utils._model.text import counted, listed
from ...module_utils._run.runner import Outcome
from .before_and_after import BeforeAndAfter
from .changes import EXISTING, NEW

# Fewer words in common are chance.
_SHARED_WORDS = 3


def broke_alike(
    unexplained: Sequence[FindingRecord], failed: Set[str], seen: BeforeAndAfter
) -> Iterator[FindingRecord]:
    """`unexplained` are the failures that have no other cause. Those that a new finding explains get it as theirs.

    It fails only if one of its workloads is among the `failed` subjects, and so changes no verdict.
    """
    by_workload: dict[str, list[FindingRecord]] = defaultdict(list)
    for finding in unexplained:
        if not finding["waiver"] and finding["change"] != EXISTING and _suspects(finding["subject"], seen):
            by_workload[finding["subject"]].append(finding)
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for subject, findings in by_workload.items():
        changed = tuple(change.what for change in _suspects(subject, seen))
        groups[seen.trouble(subject)["how"], findings[0]["evidence"].get("signature"), changed].append(subject)
    for subjects in groups.values():
        if len(subjects) > 1:
            symptoms = [finding for subject in subjects for finding in by_workload[subject]]
            outcome = Outcome(regressions)
            outcome.add(_finding(WARN if failed.isdisjoint(subjects) else FAIL, subjects, symptoms, seen))
            (cause,) = outcome.records()
            cause["change"] = NEW
            for symptom in symptoms:
                symptom["caused_by"] = cause["id"]
            yield cause


def _suspects(subject: str, seen: BeforeAndAfter) -> list[Change]:
    """What changed wherever a workload fails, if it was whole before and is the same as it was."""
    (was, now), trouble = seen.records(subject), seen.trouble(subject)
    is_same = "images" in was and all(was.get(key) == now.get(key) for key in ("images", "revision"))
    if not trouble or not is_same or not 0 < dig(was, "desired", 0) <= dig(was, "ready", 0):
        return []
    working = trouble["working"]["nodes"]
    # What also changed where it still works is not the reason.
    harmless = {(change.what, change.new) for node in working for change in seen.changes.get(node, ())}
    changes = shared_changes(trouble["failing"]["nodes"], seen.changes)
    suspects = [change for change in changes if (change.what, change.new) not in harmless]
    # Every upgrade changes the kubelet. Alone, that says something only beside nodes where the workload works.
    return suspects if working or any(change.what != KUBELET for change in suspects) else []


def _finding(
    status: Status, subjects: Sequence[str], symptoms: Sequence[FindingRecord], seen: BeforeAndAfter
) -> Finding:
    nodes = sorted({node for subject in subjects for node in seen.trouble(subject)["failing"]["nodes"]})
    suspects = {change.what for change in _suspects(subjects[0], seen)}
    changes = [change for change in shared_changes(nodes, seen.changes) if change.what in suspects]
    example = symptoms[0]
    quotes = {one["subject"]: one["evidence"][QUOTED] for one in symptoms if QUOTED in one["evidence"]}
    shared = _shared_words(list(quotes.values())) if len(quotes) == len(subjects) else ""
    said = f' Each of them says "{shared}".' if shared else ""
    news = listed((f"{change.what} {change.new}" for change in changes), 3)
    fix = by_hand(
        "Suspect the nodes before the workloads, and upgrade no more nodes. To be sure, run one of these workloads on "
        "a node as it was before, and read the release notes of what changed. If you must mend each workload instead:"
    )
    return Finding(
        BROKE_ALIKE,
        status=status,
        subject=Ref.named(f"{news} under {subjects[0]}"),
        message=f"{counted(len(subjects), 'workload')} that did not change broke in the same way, and their nodes "
        f"changed with it: {listed(map(str, changes), 6)}.{said} Of {example['subject']}: {example['message']}",
        fix=fix + Fix.from_record(example["fix"]),
        details={"nodes": nodes, "workloads": subjects, "count": len(subjects)},
        affects=Ref.nodes(nodes),
    )


def _shared_words(lines: Sequence[str]) -> str:
    """The longest phrase that every line holds. Programs put their own words around an error of the system."""
    first, *others = (" ".join(line.split()) for line in lines)
    phrases = (
        " ".join(words[start:end])
        for words in map(str.split, re.findall(r"\b[A-Za-z][A-Za-z' /-]*\b", first))
        for start, end in itertools.combinations(range(len(words) + 1), 2)
        if end - start >= _SHARED_WORDS
    )
    return max((phrase for phrase in phrases if all(phrase in line for line in others)), key=len, default="")
