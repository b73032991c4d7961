"""The cluster checks of one task: which of them run, against which plan, in each pass over the source."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._checks.common.pods.platform_parts import is_platform_pod
from .._checks.custom import custom_checks
from .._checks.declaration import Check, ClusterCheck
from .._checks.registry import BY_ID, CLUSTER_CHECKS, HOST_CHECKS
from .._checks.workloads.pod_health import pod_health
from .._evidence.cluster import Cluster
from .._evidence.description import find_node, same_cluster
from .._evidence.focus import Focus, on_node
from .._evidence.identity import Identity, identify
from .._evidence.kinds import NODES, PODS
from .._evidence.needs import Need
from .._evidence.pods import Pod
from .._evidence.snapshot import Snapshot
from .._evidence.source import Source
from .._evidence.upgrade_state import BEFORE, upgrade_state
from .._formats.values import as_names
from .._model.errors import GuardError, NotCarried, Unreadable
from .._model.findings import Events
from .._model.plan import POST, PRE, Plan, Run, Target
from .._model.results import Observations, Result
from .._model.text import listed
from .._model.versions import parse_version
from .._sources.live.source import LiveSource
from .gate import refuse_empty
from .judge import judge, prefetch
from .planning import aimed, as_it_stands, asked_plan, moments_of
from .runner import Outcome, evaluate, observed_by_check, result_of, skipped
from .selection import select
from .target import Recorded, UnclearTarget, given_target
from .under_way import excuse_moving_rollouts, fold_into_update

NODE_HEALTH = "node_health"


class Session:
    """`snapshot`, `identity` and `plan` are those of the latest pass."""

    snapshot: Snapshot
    identity: Identity

    def __init__(self, params: Mapping[str, Any], recorded: Recorded) -> None:
        known = [*CLUSTER_CHECKS, *custom_checks(params.get("custom_checks"), BY_ID)]
        self.params, self._recorded = params, recorded
        self._selection = select([*known, *HOST_CHECKS], params)
        self.node_names = as_names(params.get("node"), "node")
        self.node_missing = False
        self.plan = replace(asked_plan(params, self._selection, recorded), node=next(iter(self.node_names), None))
        # What the baseline holds of the cluster, once it is known to be this cluster's.
        self._before = Recorded()
        self._state: str | None = None
        self.checks = [check for check in known if self._selection.lists(check)]
        # Nonsense is refused before anything is read.
        with contextlib.suppress(UnclearTarget):
            given_target(params.get("target_version"), None)

    def run(self, source: Source, ids: Collection[str]) -> list[Outcome]:
        checks = [check for check in self.checks if check.id in ids]
        if isinstance(source, LiveSource):
            source.begin_pass()
        if self.node_names:
            self._find_node(source)
        self.snapshot = Snapshot(source, on_node(self.plan.node), self._expected(checks))
        gc.collect(0)
        self.identity = identify(self.snapshot)
        self._settle_plan()
        prefetch([check for check in checks if not self._reason_to_skip(check)], self.snapshot, self.identity)
        outcomes = self._each(checks, self._judge)
        if self.plan.diagnosing:
            fold_into_update(outcomes)
            excuse_moving_rollouts(outcomes)
        return outcomes

    def without_source(self, error: GuardError) -> list[Outcome]:
        def fail() -> Events:
            raise error

        wanted = [check for check in self.checks if check.layout is None] or self.checks
        return self._each(wanted, lambda check: evaluate(check, fail))

    def result(self, outcomes: Sequence[Outcome]) -> Result:
        plan = self.plan
        observations: Observations = {
            "state": self._state,
            "node": None if self.node_missing else plan.node,
            "checks": observed_by_check(outcomes),
        }
        result = refuse_empty(result_of(outcomes, self.params), "cluster")
        return {**result, "phase": plan.phase, "plan": plan.record(), "cluster": None, "observations": observations}

    def _expected(self, checks: Sequence[ClusterCheck]) -> Iterator[Need]:
        """All that this pass may ask for. Every view costs time for each object, so skipped checks have none."""
        for check in checks:
            # `diagnose` does not know its phase yet.
            if self.plan.diagnosing or not self._reason_to_skip(check):
                yield from check.declared
        for host_check in HOST_CHECKS:
            if host_check.observer and self.plan.asks_for(host_check.id):
                yield from host_check.observer.uses

    def _find_node(self, source: Source) -> None:
        """On every pass, since an upgraded node may register anew."""
        self.node_missing = False
        # The checks meet the same failure, and report it.
        with contextlib.suppress(Unreadable, NotCarried):
            found = find_node(source, self.node_names)
            self.node_missing = found is None and source.coverage(NODES).gap is None
            self.plan = replace(self.plan, node=found or self.node_names[0])

    def _judge(self, check: ClusterCheck) -> Outcome:
        if not self.node_missing or check.id == NODE_HEALTH:
            plan = self.as_it_stands() if self._shows_what_is_broken(check) else self.plan
            return judge(check, self.snapshot, self.identity, self.run_of(check, plan))
        # A Node that does not exist has no faulty pods, so the check would pass.
        message = f"No Node is known as {listed(self.node_names, 6)}."
        if self.plan.asks_for(NODE_HEALTH):
            return skipped(check, message)
        outcome = Outcome(check)
        outcome.add_unreadable(Unreadable(message, "Give the Node's name. In a hook, set upgrade_guard_node."))
        return outcome

    def judge_again(self, source: Source, check_id: str, focus: Focus | None) -> Outcome:
        if focus is None or self.identity.problem:
            return self.run(source, [check_id])[0]
        check = next(check for check in self.checks if check.id == check_id)
        self.snapshot = self.snapshot.anew(focus, check.declared)
        return self._judge(check)

    def cluster(self) -> Cluster:
        return Cluster(self.snapshot, self.identity, pod_health.declared)

    def platform_pods(self) -> list[Pod] | None:
        """Those that pod_health has read in this pass. None if it has read none."""
        if pod_health.id not in (check.id for check in self.checks) or self._reason_to_skip(pod_health):
            return None
        cluster, run = self.cluster(), self.run_of(pod_health, self.plan)
        pods = cluster.optional(PODS)
        return None if pods is None else [pod for pod in pods if is_platform_pod(cluster, run, pod)]

    def _settle_plan(self) -> None:
        plan, identity = self.plan, self.identity
        if plan.diagnosing:
            self._state = upgrade_state(self.snapshot, identity)
            plan = replace(plan, phase=PRE if self._state == BEFORE else POST)
        recorded = self._recorded if same_cluster(self._recorded, {"ids": identity.ids}) else Recorded()
        self._before = recorded
        try:
            self.plan = aimed(plan, self.params.get("target_version"), identity.version, identity.desired, recorded)
        except UnclearTarget:
            if identity.problem is None:
                raise
            # The server's absence is the thing to report, and its version may settle this on the next pass.
            self.plan = replace(plan, target=Target())

    def as_it_stands(self) -> Plan:
        return as_it_stands(self.plan, self.identity.version, self.identity.desired)

    def _shows_what_is_broken(self, check: ClusterCheck) -> bool:
        """Whether `diagnose` runs it as a post-check although no upgrade has begun."""
        return self.plan.diagnosing and self.plan.phase == PRE and (check.also_as_post or PRE not in check.phases)

    def _each(self, checks: Sequence[ClusterCheck], run: Callable[[ClusterCheck], Outcome]) -> list[Outcome]:
        return [skipped(check, reason) if (reason := self._reason_to_skip(check)) else run(check) for check in checks]

    def _reason_to_skip(self, check: ClusterCheck) -> str | None:
        if self.plan.node and not check.moments:
            return "Judges the whole cluster, and only one node is being checked."
        return self._selection.reason_to_skip(check, POST if self._shows_what_is_broken(check) else self.plan.phase)

    def run_of(self, check: Check, plan: Plan) -> Run:
        running = {other.id for other in self.checks if not self._reason_to_skip(other)}
        return Run(
            plan.phase,
            plan.target.version,
            plan.target.origin,
            parse_version(self._before.get("version")),
            plan.scope,
            plan.node,
            options=self._selection.options[check.id],
            left_out=frozenset(BY_ID) - running,
            enabled=frozenset(
                name for name in ("read_secrets", "read_kubelets", "target_programs") if self.params.get(name)
            ),
            diagnosing=plan.diagnosing,
            before=self._before.get("observations", {}).get(check.id),
            moments=moments_of(self.params),
            before_node=self._before.get("before_node", {}).get(check.id),
            done_nodes=tuple(self._before.get("done_nodes", ())),
        )
