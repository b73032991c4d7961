"""The sentences that every format shares."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ...module_utils._model.plan import ORIGINS, TargetRecord
from ...module_utils._model.results import ClusterDescription
from ...module_utils._model.statuses import ERROR, FAIL, PASS, SKIP, UNKNOWN, WARN
from ...module_utils._model.text import counted, listed
from ...module_utils._run.gate import RUN
from .._report.shape import RehearsedProgram, Report
from .outline import GAP_CODES, Entry
from .reading import SHOWN_STATUSES, WAIVED
from .steps import ShownFix, shown_fix

CHECK_AGAIN = "To check again"
_TITLES = {
    "pre_upgrade": "Pre-upgrade check",
    "post_upgrade": "Post-upgrade check",
    "diagnose": "Diagnosis",
    "bootstrap": "Bootstrap check",
}
_STATES = {"before": "with no upgrade under way", "during": "during an upgrade", "after": "after an upgrade"}
_PLATFORMS = {"openshift3": "OpenShift", "openshift4": "OpenShift", "kubernetes": "Kubernetes"}
_TALLY_WORDS = {
    FAIL: "failed",
    ERROR: "in error",
    WARN: "warned",
    UNKNOWN: "unknown",
    PASS: "passed",
    SKIP: "skipped",
    WAIVED: "waived",
}
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z\d])")
_SHORTEST_GIST = 60


def title(report: Report) -> str:
    words: str = _TITLES.get(report["name"]) or report["name"]
    if words.endswith(("_hook", "_hooks", "_node")):
        return f"{words} on {listed(host['name'] for host in report['hosts']) or 'one host'}"
    return f"{words} {_STATES[report['state']]}" if report["state"] in _STATES else words


def nodes_progress(report: Report) -> str:
    """In one line, and empty but for a node's gate."""
    nodes = report.get("nodes")
    if not nodes:
        return ""
    parts = {"Done": some(nodes["done"], 200) or "none", "Failed": some(nodes["failed"], 200)}
    parts |= {"Under way": some(nodes["under_way"], 200), "Untouched": some(nodes["untouched"], 200) or "none"}
    return " ".join(f"{label}: {names}." for label, names in parts.items() if names)


def facts(report: Report) -> list[tuple[str, str]]:
    """What was checked, as labels and values."""
    cluster = report["cluster"]
    pairs = [
        ("Inventory name", report["fleet"]["name"] if "fleet" in report else ""),
        ("Cluster", cluster["name"] if cluster else "not read"),
        ("Version", release(cluster)),
        ("Target", target(report["target"])),
        ("Scope", "control plane only" if report["scope"] == "control_plane" else ""),
        ("Hosts", hosts([host["name"] for host in report["hosts"]])),
        ("Source", source(cluster) if cluster else ""),
    ]
    return [(label, value) for label, value in pairs if value]


def check_again(report: Report) -> ShownFix:
    return shown_fix({"fix": report["check_again"]}) if "check_again" in report else ShownFix([])


def rehearsed(report: Report) -> list[RehearsedProgram]:
    """Those that refused something come first."""
    rehearsal = report.get("rehearsal")
    return sorted(rehearsal["programs"] if rehearsal else [], key=lambda one: (not one["refused"], not one["unknown"]))


def answers(program: RehearsedProgram) -> str:
    counts = {"refused": program["refused"], "without an answer": program["unknown"], "accepted": program["accepted"]}
    told = ", ".join(f"{count} {answer}" for answer, count in counts.items() if count)
    return f"{program['name']} {program['version']} ({told})"


def some(names: Sequence[str], length: int) -> str:
    """For a format that must stay short: the names that fit, and where the rest are."""
    fitting = sum(total <= length for total in itertools.accumulate(len(name) + 2 for name in names))
    rest = f" and {len(names) - fitting} more, which the HTML report names" if fitting < len(names) else ""
    return ", ".join(names[:fitting]) + rest


def baseline_note(report: Report) -> str:
    return report["baseline"]["note"] if report["baseline"] else ""


def chosen_checks(report: Report) -> list[str]:
    """The value of `only`, which a report of release 1.0.0 does not have."""
    return report["selection"]["only"] if "selection" in report else []


def release(cluster: ClusterDescription | None) -> str:
    if not cluster:
        return ""
    platform = _PLATFORMS.get(cluster["platform"] or "", cluster["platform"])
    return " ".join(filter(None, [platform, cluster["version"]])) or "not known"


def target(aim: TargetRecord | None) -> str:
    if not aim or not aim["version"]:
        return ""
    origin = ORIGINS.get(aim["origin"] or "", aim["origin"])
    return f"{aim['version']} ({origin})" if origin else aim["version"]


def source(cluster: ClusterDescription) -> str:
    captured = f", captured {moment(cluster['read_at'])}" if cluster["read_at"] and cluster["layout"] != "live" else ""
    how = f"{cluster['layout'] or 'not read'}{captured}"
    return how if cluster["source"] in (None, "", cluster["name"]) else f"{cluster['source']} ({how})"


def hosts(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 3 else counted(len(names), "host")


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC" if timestamp.endswith("Z") else timestamp


def status_counts(statuses: Iterable[str]) -> dict[str, int]:
    counts = Counter(statuses)
    return {status: counts[status] for status in SHOWN_STATUSES if counts[status]}


def check_counts(report: Report) -> dict[str, int]:
    return status_counts(row["status"] for row in report["checks"])


def tally(counts: Mapping[str, int]) -> str:
    return (
        ", ".join(f"{counts[status]} {_TALLY_WORDS[status]}" for status in SHOWN_STATUSES if counts.get(status))
        or "none"
    )


def changes(report: Report) -> dict[str, int]:
    """How many findings are new, worse, existing and resolved. Empty unless a baseline was compared."""
    counts = Counter(finding["change"] for finding in report["findings"])
    counts["resolved"] = len(report["resolved"])
    return {change: counts[change] for change in ("new", "worse", "existing", "resolved") if counts[change]}


def checks_of(entry: Entry) -> str:
    checks = entry.checks
    return listed(checks) if len(checks) <= 3 else f"{len(checks)} checks ({', '.join(checks[:2])}, ...)"


def heading(entry: Entry) -> str:
    """Where there is no room for both: the subject of a fault, but the checks that a gap has cost."""
    if entry.first["code"] not in GAP_CODES or entry.first["check"] == RUN:
        return entry.title
    return checks_of(entry) if entry.title == "cluster" else f"{checks_of(entry)} on {entry.title}"


def more_alike(entries: Sequence[Entry], length: int = 400) -> str:
    """Stands for the entries that a short format leaves out after the first of their kind."""
    subjects = [subject for entry in entries for subject in entry.subjects]
    return f"{len(subjects)} more like it: {some(subjects, length)}"


def gist(message: str) -> str:
    """A message's first sentences, as many as it takes to say something: "2 pods are affected" does not."""
    start = ""
    for sentence in _SENTENCE_END.split(message):
        start = f"{start} {sentence}".lstrip()
        if len(start) >= _SHORTEST_GIST:
            break
    return start
