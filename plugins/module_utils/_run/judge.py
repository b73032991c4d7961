"""Run cluster checks on one snapshot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._checks.declaration import ClusterCheck, ClusterObserver
from .._evidence.cluster import Cluster
from .._evidence.identity import Identity
from .._evidence.needs import Kind, Need
from .._evidence.snapshot import Snapshot
from .._evidence.source import BOOTSTRAP_BUNDLE, Coverage
from .._model.errors import NotApplicable, NotCarried, NotEnabled, NotPermitted, Unreadable
from .._model.findings import Events, Gap, Note
from .._model.plan import PLATFORMS, Run
from .._model.results import ClusterSide
from .._model.statuses import PASS
from .runner import Outcome, concluded, evaluate
from .windows import fit_for_windows


def prefetch(checks: Sequence[ClusterCheck], snapshot: Snapshot, identity: Identity) -> None:
    needs = (need for check in checks if identity.platform in check.platforms for need in check.needs)
    snapshot.prefetch(need for need in needs if not (isinstance(need, Kind) and need.enabled_by))


def judge(check: ClusterCheck, snapshot: Snapshot, identity: Identity, run: Run) -> Outcome:
    enabled = {*run.enabled, *(name for name, value in run.options.items() if value is True)}
    cluster = Cluster(snapshot, identity, check.declared, enabled)

    def events() -> Events:
        require_layout(check, snapshot.source.layout)
        if tuple(check.platforms) != PLATFORMS:
            check.require_platform(cluster.platform)
        yield from (fit_for_windows(cluster, event) for event in check.function(cluster, run))

    outcome = evaluate(check, events)
    for problem in cluster.problems:
        outcome.add_unreadable(problem)
    for event in () if outcome.interrupted else _shortfalls(check, cluster, mentioned=" ".join(outcome.reasons)):
        outcome.add(event)
    if outcome.status is PASS and outcome.examined == 0 and (lacking := _lacking(cluster)):
        outcome.add(Gap(f"There was nothing to examine. {lacking}"))
    return concluded(outcome, run, identity.kubernetes_version)


def observe(observer: ClusterObserver, snapshot: Snapshot, identity: Identity, run: Run) -> ClusterSide:
    cluster, data = Cluster(snapshot, identity, observer.uses), None
    try:
        data = observer.collect(cluster, run)
    except NotCarried:
        pass
    except Unreadable as error:
        cluster.problems.append(error)
    return {"data": data, "problems": [[error.message, str(error.fix)] for error in cluster.problems]}


def require_layout(check: ClusterCheck, layout: str) -> None:
    if check.layout not in (None, layout):
        raise NotApplicable(f"Reads only a source that is a {check.layout}.")
    if check.layout is None and layout == BOOTSTRAP_BUNDLE:
        raise NotApplicable("The source is an installer's log bundle.")


def _shortfalls(check: ClusterCheck, cluster: Cluster, mentioned: str) -> Events:
    """What the check read only in part makes it `unknown`, unless it declares that a part is enough."""
    for refusal in cluster.refusals:
        if refusal.message not in mentioned and isinstance(refusal, NotEnabled):
            yield Note(refusal.message)
        elif refusal.message not in mentioned and isinstance(refusal, NotPermitted):
            yield Gap(refusal.message, refusal.fix)
    gaps = []
    for kind, coverage in cluster.partial_reads.items():
        if not coverage.gap or coverage.gap in mentioned or _is_among(kind, check.part_is_enough):
            continue
        if _is_among(kind, check.platform_is_enough) and _holds_platform(coverage):
            yield Note(coverage.gap)
        else:
            gaps.append(coverage.gap)
    if gaps:
        yield Gap(" ".join(dict.fromkeys(gaps)))


def _lacking(cluster: Cluster) -> str:
    """Why the source may hold nothing for the check, although the cluster does."""
    gaps = [coverage.gap for coverage in cluster.partial_reads.values() if not coverage.has_unhealthy]
    return " ".join(dict.fromkeys(filter(None, gaps)))


def _is_among(kind: Kind[Any], needs: Sequence[Need]) -> bool:
    return any(isinstance(need, Kind) and need.whole == kind.whole for need in needs)


def _holds_platform(coverage: Coverage) -> bool:
    return coverage.has_unhealthy or bool(coverage.namespaces & {"kube-system", "openshift-kube-apiserver"})
