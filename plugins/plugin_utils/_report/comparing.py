"""Finish the checks that span hosts, host and cluster, or before and after."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace

from ...module_utils._checks.declaration import Check, HostCheck, Observed
from ...module_utils._checks.registry import CHECKS
from ...module_utils._formats.objects import dig
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.findings import Event, Events
from ...module_utils._model.plan import Plan
from ...module_utils._model.results import ClusterSide
from ...module_utils._model.statuses import PASS, worst
from ...module_utils._run.runner import Outcome, evaluate
from .baseline import Baseline
from .joining import Joined, RowKey


def compare_all(joined: Joined, plan: Plan, before: Baseline | None) -> None:
    """`before` is the baseline, where this run is to be compared with it."""
    node_of = joined.node_of()
    withdrawn: dict[RowKey, set[str]] = {}
    for check in CHECKS:
        if check.compare is None or plan.phase not in check.phases:
            continue
        hosts = {host: data for (name, host), data in joined.observations.items() if name == check.id and host}
        cluster_side = joined.cluster_sides.get(check.id, ClusterSide(data=None, problems=[]))
        cluster = cluster_side["data"] if isinstance(check, HostCheck) else joined.observations.get((check.id, None))
        if not hosts and (isinstance(check, HostCheck) or cluster is None):
            continue
        recorded = dig(before, f"cluster.checks.{check.id}.observation")
        observed = Observed(plan.phase, plan.target.version, hosts, cluster, recorded, node_of)
        for outcome in _by_host(check, check.compare, observed, cluster_side["problems"]):
            joined.add_row(outcome.row())
            joined.findings += outcome.records()
            if outcome.withdrawn:
                withdrawn[check.id, outcome.host] = outcome.withdrawn
    _withdraw(joined, withdrawn)


def _withdraw(joined: Joined, withdrawn: Mapping[RowKey, Set[str]]) -> None:
    """A row is then as bad as the findings that it has left."""
    for key in withdrawn:
        joined.rows[key]["status"] = PASS.value
    joined.findings = [
        one for one in joined.findings if one["id"] not in withdrawn.get((one["check"], one["host"]), ())
    ]
    for finding in joined.findings:
        if (key := (finding["check"], finding["host"])) in withdrawn:
            joined.rows[key]["status"] = worst([joined.rows[key]["status"], finding["status"]]).value


def _by_host(
    check: Check, compare: Callable[[Observed], Events], observed: Observed, problems: list[list[str]]
) -> Iterator[Outcome]:
    outcomes: dict[str, Outcome] = {}

    def events_of_no_host() -> Iterator[Event]:
        for event in compare(observed):
            if host := getattr(event, "host", None):
                outcomes.setdefault(host, Outcome(check, host)).add(event)
            else:
                yield event

    overall = evaluate(check, events_of_no_host)
    for message, remedy in problems:
        overall.add_unreadable(Unreadable(message, remedy))
    yield from outcomes.values()
    if not isinstance(check, HostCheck) or overall.findings:
        yield overall
    elif overall.reasons:
        # A remark about the comparison is a remark about each host in it.
        yield from (replace(overall, host=host, examined=None, skipped=False) for host in observed.hosts)
