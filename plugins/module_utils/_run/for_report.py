"""What the report needs from the cluster besides the findings: its Nodes, and its side of the hosts' checks."""

from __future__ import annotations

from collections.abc import Sequence

from .._checks.registry import HOST_CHECKS
from .._evidence.description import describe_landmarks, describe_nodes
from .._evidence.snapshot import Snapshot
from .._model.plan import PRE
from .._model.results import FindingRecord, Observations
from .._model.statuses import PASS
from .judge import judge, observe
from .runner import Outcome, result_of
from .session import Session


def observe_for_report(session: Session, outcomes: Sequence[Outcome]) -> Observations:
    sides = {
        check.id: observe(check.observer, session.snapshot, session.identity, session.run_of(check, session.plan))
        for check in HOST_CHECKS
        if check.observer and session.plan.asks_for(check.id)
    }
    # The report tells from the other Nodes' names that this is the wrong cluster.
    nodes = describe_nodes(Snapshot(session.snapshot.source) if session.node_missing else session.snapshot)
    landmarks = describe_landmarks(session.snapshot, session.plan)
    return {"nodes": nodes, "cluster_sides": sides, "found_as_post": _found_as_post(session, outcomes), **landmarks}


def _found_as_post(session: Session, outcomes: Sequence[Outcome]) -> list[FindingRecord]:
    """What the post-check would find already. What passed needs no second look."""
    plan = session.plan
    if plan.phase != PRE or plan.diagnosing or plan.node:
        return []
    doubtful = {outcome.check.id for outcome in outcomes if outcome.status != PASS}
    as_post = [
        judge(check, session.snapshot, session.identity, session.run_of(check, session.as_it_stands()))
        for check in session.checks
        if check.also_as_post and check.id in doubtful and plan.asks_for(check.id)
    ]
    return result_of(as_post, session.params)["findings"]
