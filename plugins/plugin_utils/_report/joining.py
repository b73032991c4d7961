"""Gather the modules' results into one set of rows, findings and observations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...module_utils._evidence.description import NodeFinder
from ...module_utils._formats.objects import dig
from ...module_utils._model.plan import ALL, GIVEN, MASTER, NODE, Plan
from ...module_utils._model.results import (
    ClusterDescription,
    ClusterSide,
    FindingRecord,
    GivenPolicy,
    HostDescription,
    NodeDescription,
    Observations,
    Result,
    Row,
    row_record,
)
from ...module_utils._model.statuses import SKIP, UNKNOWN, worst
from ...module_utils._model.text import excerpt, listed, sentence
from ...module_utils._run.gate import NOTHING_EXAMINED, RUN, examined_something
from .about_run import BAD_INPUT, WRONG_CLUSTER, has_code, run_finding

# A check and its host. The cluster's rows have no host.
RowKey = tuple[str, str | None]


@dataclass
class Joined:
    phases: set[str] = field(default_factory=set)
    rows: dict[RowKey, Row] = field(default_factory=dict)
    findings: list[FindingRecord] = field(default_factory=list)
    observations: dict[RowKey, Any] = field(default_factory=dict)
    hosts: dict[str, HostDescription] = field(default_factory=dict)
    # Each host's own.
    policies: dict[str, GivenPolicy] = field(default_factory=dict)
    cluster: ClusterDescription | None = None
    nodes: dict[str, NodeDescription] | None = None
    static_pods: dict[str, str] = field(default_factory=dict)
    workload_uids: dict[str, str] = field(default_factory=dict)
    # Why a task that had cluster checks to run saw nothing of the cluster.
    cluster_unread: str | None = None
    cluster_sides: dict[str, ClusterSide] = field(default_factory=dict)
    found_as_post: list[FindingRecord] = field(default_factory=list)
    # Each result's plan, with its host. The cluster's have none.
    plans: list[tuple[str | None, Plan]] = field(default_factory=list)
    state: str | None = None
    # Whether this is a hook's report, to which the other hosts and nodes are unknown.
    one_host: bool = False
    # The keys of each of the play's variables that is a mapping. An upgrader's error quotes values, not names.
    mappings: dict[str, set[str]] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        """The run's. It is the cluster's, which knows its own version better than a host does."""
        plans = [plan for _host, plan in sorted(self.plans, key=lambda pair: pair[0] is not None)] or [Plan()]
        targets = [plan.target for plan in plans if plan.target.version]
        target = min(targets, key=lambda target: target.origin != GIVEN, default=plans[0].target)
        scope = next((plan.scope for plan in plans if plan.scope != ALL), ALL)
        return replace(plans[0], target=target, scope=scope)

    @property
    def narrowed(self) -> bool:
        return any(plan.narrowed for _host, plan in self.plans)

    def add_about_host(self, host: str, finding: FindingRecord) -> None:
        """For a host that has no result."""
        self.findings.append(finding)
        self.add_row(row_record(RUN, host, finding["status"], reason=finding["message"]))

    def add_row(self, row: Row) -> None:
        key = row["id"], row["host"]
        earlier = self.rows.get(key)
        if earlier is None or earlier["status"] == SKIP:
            self.rows[key] = row.copy()
        elif row["status"] != SKIP:
            reasons = dict.fromkeys(filter(None, (earlier["reason"], row["reason"])))
            earlier["status"] = worst([earlier["status"], row["status"]])
            earlier["examined"] += row["examined"]
            earlier["reason"] = " ".join(reasons) or None
            earlier["unchecked"] = list(dict.fromkeys([*earlier["unchecked"], *row["unchecked"]]))
            earlier["advice"] = list(dict.fromkeys([*earlier["advice"], *row["advice"]]))

    def add_result(self, result: Any, host: str | None = None) -> None:
        if not _is_ours(result):
            self.findings.append(_failed_task(result, host))
            return
        for row in result["checks"]:
            self.add_row(row)
        # Whether anything was examined is asked again, of the whole.
        self.findings += [finding.copy() for finding in result["findings"] if not has_code(finding, NOTHING_EXAMINED)]
        self._add_observed(result)

    def node_of(self) -> dict[str, str]:
        """The Node that each host is."""
        finder = NodeFinder(self.nodes or {})
        found = {
            host: finder.find([*known.get("names", [host]), known.get("machine_id", "")])
            for host, known in self.hosts.items()
        }
        return {host: node for host, node in found.items() if node}

    def machine_of(self) -> dict[str, str]:
        """For each name that only one host has, in lower case: that host's Node, or else its inventory name."""
        node_of, owners = self.node_of(), defaultdict(set)
        for host, known in self.hosts.items():
            for name in known.get("names", ()):
                owners[name].add(node_of.get(host, host))
        aliases = {name: min(owner) for name, owner in owners.items() if len(owner) == 1}
        aliases = {name: machine for name, machine in aliases.items() if name not in (self.nodes or ())}
        return aliases | {host.lower(): node_of.get(host, host) for host in self.hosts}

    def _add_observed(self, result: Result) -> None:
        observed = result.get("observations", Observations())
        host = observed["host"]["name"] if "host" in observed else None
        self.observations |= {(check, host): data for check, data in observed.get("checks", {}).items()}
        self.one_host |= observed.get("one_host", False)
        plan = Plan.from_record(result["plan"]) if "plan" in result else None
        if plan:
            self.plans.append((host, plan))
        # Under diagnose it is the cluster that shows the phase.
        if "phase" in result and not (host and plan and plan.diagnosing):
            self.phases.add(result["phase"])
        if plan and not host and not dig(result, "cluster.version") and not examined_something(result["checks"]):
            reasons = (row["reason"] for row in result["checks"] if row["status"] == UNKNOWN)
            self.cluster_unread = next(reasons, self.cluster_unread)
        if host:
            self.hosts[host] = {**self.hosts.get(host, observed["host"]), **observed["host"]}
            self.policies[host] = observed.get("policy") or self.policies.get(host, {})
        elif result.get("cluster"):
            self.cluster = self.cluster or result["cluster"]
            self.nodes = observed["nodes"] if observed.get("nodes") is not None else self.nodes
            self.static_pods |= observed.get("static_pods", {})
            self.workload_uids |= observed.get("workload_uids", {})
            self.cluster_sides |= observed.get("cluster_sides", {})
            self.found_as_post += observed.get("found_as_post", [])
            self.state = observed.get("state") or self.state


def flattened(results: Iterable[Any]) -> Iterator[Any]:
    """A skipped task has nothing to say."""
    return (result for result in _each(results) if not _was_skipped(result))


def any_skipped(results: Iterable[Any]) -> bool:
    return any(map(_was_skipped, _each(results)))


def _each(results: Iterable[Any]) -> Iterator[Any]:
    """A task with a loop registers a list."""
    for result in results:
        if isinstance(result, list):
            yield from _each(result)
        elif isinstance(result, Mapping) and isinstance(result.get("results"), list):
            yield from _each(result["results"])
        else:
            yield result


def _was_skipped(result: Any) -> bool:
    return isinstance(result, Mapping) and bool(result.get("skipped"))


def wrong_cluster(joined: Joined) -> list[FindingRecord]:
    members = [
        name for name, host in joined.hosts.items() if host.get("platform") and {NODE, MASTER} & set(host["roles"])
    ]
    # A master need not be a Node, so masters alone prove nothing.
    has_nodes = any(NODE in joined.hosts[name]["roles"] for name in members)
    if joined.cluster is None or joined.nodes is None or not has_nodes or set(members) & set(joined.node_of()):
        return []
    message = (
        f"None of the hosts ({listed(members)}) is a Node of {joined.cluster['name']}, "
        f"which has {listed(joined.nodes) or 'no Nodes'}. The hosts and the API belong to different clusters."
    )
    remedy = "Set upgrade_guard_kubeconfig or upgrade_guard_context to this inventory's cluster."
    return [run_finding(WRONG_CLUSTER, "inventory", message, remedy)]


def _is_ours(result: Any) -> bool:
    """Whether a check module got as far as its checks."""
    return (
        isinstance(result, Mapping)
        and bool(result.get("checks") or "phase" in result)
        and _all_have(result.get("checks"), row_record("", None, SKIP))
        and _all_have(result.get("findings"), run_finding(BAD_INPUT, "", "", ""))
    )


def _all_have(records: Any, model: Mapping[str, object]) -> bool:
    return isinstance(records, list) and all(isinstance(one, Mapping) and model.keys() <= one.keys() for one in records)


def _failed_task(result: Any, host: str | None) -> FindingRecord:
    reason = dig(result, "msg", "") or "A result does not come from a module of upgrade_guard.cluster"
    message = sentence(excerpt(reason, 1500))
    return run_finding(BAD_INPUT, host or "options", message, "Correct this and run the checks again.", host=host)
