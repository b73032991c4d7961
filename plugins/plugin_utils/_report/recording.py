"""What a pre-check writes in the baseline.

The rule: a record is replaced only before any sign of the upgrade, and only by a run that saw as much.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...module_utils._checks.declaration import ClusterCheck
from ...module_utils._checks.registry import BY_ID
from ...module_utils._evidence.description import same_cluster
from ...module_utils._evidence.host_identity import is_another_machine
from ...module_utils._formats.objects import dig
from ...module_utils._model.plan import ALL, BASELINE, GIVEN, MASTER, Plan, Target
from ...module_utils._model.results import FindingRecord, Json, Row
from ...module_utils._model.statuses import ERROR, FAIL, PASS, UNKNOWN, WARN
from ...module_utils._run.gate import examined_something
from .baseline import Baseline, Entry, RecordedCheck, RecordedIdentity, entries_of
from .changes import recorded_finding
from .joining import Joined
from .signs import misses_a_sign, states_of


def identity_of(joined: Joined) -> RecordedIdentity:
    return {
        "name": joined.cluster["name"] if joined.cluster else None,
        "ids": joined.cluster["ids"] if joined.cluster else {},
        "workloads": joined.workload_uids,
        "nodes": {name: node["uid"] for name, node in (joined.nodes or {}).items()},
        "hosts": {name: host["machine_id"] for name, host in joined.hosts.items() if host.get("platform")},
    }


def is_from_here(baseline: Baseline, joined: Joined, inventory: Sequence[str]) -> bool:
    return same_cluster(baseline["identity"], {**identity_of(joined), "inventory": inventory})


def record(baseline: Baseline, joined: Joined, now: str, has_begun: bool) -> list[str]:
    """Returns the places whose records were kept, wholly or in part, because this run saw less."""
    # The control plane is upgraded first, so a run that does not see it cannot tell whether the upgrade has begun.
    sees_control_plane = joined.cluster or any(MASTER in host.get("roles", ()) for host in joined.hosts.values())
    is_held = has_begun or bool(baseline["cluster"] and not sees_control_plane)
    if not is_held:
        baseline["hosts"] = without_rebuilt_hosts(baseline, joined)["hosts"]
    entries, kept = entries_of(baseline), []
    for place, fresh in _fresh_entries(joined, now).items():
        entry = entries.get(place)
        if entry is None and place is None:
            baseline["cluster"] = fresh
        elif entry is None and place is not None:
            baseline["hosts"][place] = fresh
        elif entry and (is_held or not _update(entry, fresh)):
            kept.append(place or "the cluster")
    _record_identity(baseline, joined, is_held)
    _record_target(baseline, joined.plan.target, has_begun)
    return kept


def has_lost_records(before: Baseline, after: Baseline) -> bool:
    now = entries_of(after)
    return any(
        place not in now or now[place]["checks"].get(name) != check
        for place, entry in entries_of(before).items()
        for name, check in entry["checks"].items()
    )


def without_rebuilt_hosts(baseline: Baseline, joined: Joined) -> Baseline:
    before, now = baseline["identity"]["hosts"], identity_of(joined)["hosts"]
    rebuilt = {name for name in now if is_another_machine(before.get(name), now[name])}
    return {**baseline, "hosts": {name: entry for name, entry in baseline["hosts"].items() if name not in rebuilt}}


def _update(entry: Entry, fresh: Entry) -> bool:
    """Returns whether all of `fresh` was taken."""
    if misses_a_sign(entry["state"], fresh["state"]):
        return False
    earlier = entry["checks"]
    taken = {
        name: new for name, new in fresh["checks"].items() if name not in earlier or not _saw_less(new, earlier[name])
    }
    if taken:
        entry["checks"] |= taken
        entry["recorded_at"], entry["state"] = fresh["recorded_at"], entry["state"] | fresh["state"]
    return len(taken) == len(fresh["checks"])


def _saw_less(fresh: RecordedCheck, earlier: RecordedCheck) -> bool:
    if not _has_looked(earlier):
        return False
    if not _has_looked(fresh) or not _unseen(fresh) <= _unseen(earlier):
        return True
    # An observation may say how much of each kind it holds: all of it, or some namespaces.
    now = dig(fresh["observation"], "seen", {})
    return not all(_covers(now.get(kind), extent) for kind, extent in dig(earlier["observation"], "seen", {}).items())


def _has_looked(check: RecordedCheck) -> bool:
    statuses = {check["status"], *(finding["status"] for finding in (*check["findings"], *(check["rehearsed"] or ())))}
    is_sound_already = check["rehearsed"] is not None and not _unseen(check)
    return check["observation"] is not None or is_sound_already or not statuses.isdisjoint((FAIL, WARN, PASS))


def _unseen(check: RecordedCheck) -> set[str]:
    return {*check["unchecked"], *(f["message"] for f in check["findings"] if f["status"] in (ERROR, UNKNOWN))}


def _covers(extent: bool | list[str] | None, earlier: bool | list[str]) -> bool:
    return extent is True or (isinstance(extent, list) and isinstance(earlier, list) and set(earlier) <= set(extent))


def _fresh_entries(joined: Joined, now: str) -> dict[str | None, Entry]:
    """One for each place at which this run examined something."""
    findings: dict[tuple[str, str | None], list[FindingRecord]] = {}
    for finding in joined.findings:
        findings.setdefault((finding["check"], finding["host"]), []).append(finding)
    rows: dict[str | None, list[Row]] = {}
    for row in joined.rows.values():
        rows.setdefault(row["host"], []).append(row)
    plan = joined.plan

    def entry(place: str | None, state: Json) -> Entry:
        checks = {
            row["id"]: _check_record(row, findings.get((row["id"], place), []), joined, plan) for row in rows[place]
        }
        return {"recorded_at": now, "state": state, "checks": checks}

    states = states_of(joined).items()
    return {place: entry(place, state) for place, state in states if examined_something(rows.get(place, []))}


def _check_record(row: Row, findings: Iterable[FindingRecord], joined: Joined, plan: Plan) -> RecordedCheck:
    check = BY_ID.get(row["id"])
    recorded: RecordedCheck = {
        "status": row["status"],
        "findings": list(map(recorded_finding, findings)),
        "unchecked": list(row["unchecked"]),
        "observation": joined.observations.get((row["id"], row["host"])) if check and check.remember else None,
        "rehearsed": None,
    }
    if plan.node or plan.scope != ALL:
        recorded["unchecked"].append(f"Only {plan.node or 'the control plane'} was checked.")
    if isinstance(check, ClusterCheck) and check.also_as_post and plan.asks_for(check.id):
        faults = [f for f in joined.found_as_post if f["check"] == check.id and f["status"] in (FAIL, WARN)]
        recorded["rehearsed"] = list(map(recorded_finding, faults))
    return recorded


def _record_identity(baseline: Baseline, joined: Joined, is_held: bool) -> None:
    recorded, now = baseline["identity"], identity_of(joined)
    recorded["name"] = now["name"] if now["ids"] or not recorded["name"] else recorded["name"]
    recorded["ids"] |= now["ids"]
    recorded["workloads"] |= now["workloads"]
    if is_held or joined.plan.node:
        recorded["nodes"], recorded["hosts"] = recorded["nodes"] or now["nodes"], now["hosts"] | recorded["hosts"]
    else:
        recorded["nodes"], recorded["hosts"] = now["nodes"] or recorded["nodes"], recorded["hosts"] | now["hosts"]


def _record_target(baseline: Baseline, target: Target, has_begun: bool) -> None:
    may_guess = not baseline["target"] or (baseline["target_assumed"] and not has_begun)
    if target.version and target.origin != BASELINE and (target.origin == GIVEN or may_guess):
        baseline["reached"] &= baseline["target"] == str(target.version)
        baseline["target"], baseline["target_assumed"] = str(target.version), target.origin != GIVEN
