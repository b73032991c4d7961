"""What a pre-check adds to the baseline."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...module_utils._checks.declaration import ClusterCheck
from ...module_utils._checks.registry import BY_ID
from ...module_utils._evidence.description import same_cluster
from ...module_utils._evidence.host_identity import is_another_machine
from ...module_utils._model.findings import ERROR, FAIL, SKIP, UNKNOWN, WARN
from ...module_utils._model.plan import BASELINE, GIVEN, Target
from ...module_utils._model.results import FindingRecord, Json, Row
from ...module_utils._run.gate import examined_something
from .baseline import Baseline, RecordedCheck, RecordedFinding, RecordedIdentity, entries_of
from .changes import count_of
from .joining import Joined


def identity_of(joined: Joined) -> RecordedIdentity:
    return {
        "name": joined.cluster["name"] if joined.cluster else None,
        "ids": joined.cluster["ids"] if joined.cluster else {},
        "nodes": {name: node["uid"] for name, node in (joined.nodes or {}).items()},
        "hosts": {name: host["machine_id"] for name, host in joined.hosts.items() if host.get("platform")},
    }


def is_from_here(baseline: Baseline, joined: Joined, inventory: Sequence[str]) -> bool:
    return same_cluster(baseline["identity"], {**identity_of(joined), "inventory": inventory})


def record(baseline: Baseline, joined: Joined, now: str) -> None:
    findings: dict[tuple[str, str | None], list[FindingRecord]] = {}
    for finding in joined.findings:
        findings.setdefault((finding["check"], finding["host"]), []).append(finding)
    rows: dict[str | None, list[Row]] = {}
    for row in joined.rows.values():
        rows.setdefault(row["host"], []).append(row)
    baseline["hosts"] = without_rebuilt_hosts(baseline, joined)["hosts"]
    for host, state in _states(joined).items():
        entry = entries_of(baseline).get(host)
        if entry is None and not examined_something(rows.get(host, [])):
            continue
        entry = entry or {"recorded_at": now, "frozen": False, "state": state, "checks": {}}
        entry["frozen"] = entry["frozen"] or _differs(entry["state"], state)
        for row in [] if entry["frozen"] else rows.get(host, []):
            fresh = _check_record(row, findings.get((row["id"], host), []), joined)
            if _worth(fresh) >= _worth(entry["checks"].get(row["id"])):
                entry["checks"][row["id"]] = fresh
                entry["recorded_at"] = now
                entry["state"] |= {name: value for name, value in state.items() if value is not None}
        if host is None:
            baseline["cluster"] = entry
        else:
            baseline["hosts"][host] = entry
    _record_identity(baseline, joined)
    _record_target(baseline, joined.plan.target)


def without_rebuilt_hosts(baseline: Baseline, joined: Joined) -> Baseline:
    before, now = baseline["identity"]["hosts"], identity_of(joined)["hosts"]
    rebuilt = {name for name in now if is_another_machine(before.get(name), now[name])}
    return {**baseline, "hosts": {name: entry for name, entry in baseline["hosts"].items() if name not in rebuilt}}


def frozen_names(baseline: Baseline) -> list[str]:
    return [host or "the cluster" for host, entry in entries_of(baseline).items() if entry["frozen"]]


def _states(joined: Joined) -> dict[str | None, Json]:
    """What changes once the upgrade has reached a place."""
    states: dict[str | None, Json] = {
        name: {"version": host["version"], "migration": host["migration"]}
        for name, host in joined.hosts.items()
        if "version" in host
    }
    if joined.cluster:
        states[None] = {"version": joined.cluster["version"], "desired": joined.cluster["desired_version"]}
    return states


def _differs(recorded: Json, now: Json) -> bool:
    return any(None not in (recorded.get(name), value) and recorded[name] != value for name, value in now.items())


def _worth(check: RecordedCheck | None) -> int:
    """A check that could not look, or did not, never takes the place of one that did."""
    if check is None or (check["status"] == SKIP and check["observation"] is None and check["rehearsed"] is None):
        return 0
    statuses = {finding["status"] for finding in check["findings"]}
    return 1 if ERROR in statuses else 2 if check["status"] == UNKNOWN else 3


def _check_record(row: Row, findings: list[FindingRecord], joined: Joined) -> RecordedCheck:
    check = BY_ID.get(row["id"])
    observation = joined.observations.get((row["id"], row["host"])) if check and check.remember else None
    recorded: RecordedCheck = {
        "status": row["status"],
        "findings": _recorded(findings),
        "observation": observation,
        "rehearsed": None,
    }
    if isinstance(check, ClusterCheck) and check.rehearse and joined.plan.asks_for(check.id):
        faults = [f for f in joined.rehearsed if f["check"] == check.id and f["status"] in (FAIL, WARN)]
        recorded["rehearsed"] = _recorded(faults)
    return recorded


def _recorded(findings: Iterable[FindingRecord]) -> list[RecordedFinding]:
    return [
        {"id": f["id"], "status": f["status"], "subject": f["subject"], "message": f["message"], "count": count_of(f)}
        for f in findings
    ]


def _record_identity(baseline: Baseline, joined: Joined) -> None:
    recorded, now = baseline["identity"], identity_of(joined)
    recorded["name"] = now["name"] if now["ids"] or not recorded["name"] else recorded["name"]
    recorded["nodes"] = now["nodes"] or recorded["nodes"]
    recorded["ids"] |= now["ids"]
    recorded["hosts"] |= now["hosts"]


def _record_target(baseline: Baseline, target: Target) -> None:
    may_guess = not baseline["target"] or (baseline["target_assumed"] and not frozen_names(baseline))
    if target.version and target.origin != BASELINE and (target.origin == GIVEN or may_guess):
        baseline["target"], baseline["target_assumed"] = str(target.version), target.origin != GIVEN
