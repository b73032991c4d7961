"""The one shape in which findings and rows leave a module. Every text is masked and bounded on its way here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, TypedDict

from .findings import Finding
from .fixes import Fix, FixRecord, Step
from .plan import PlanRecord
from .refs import WHOLE_CLUSTER, Ref
from .statuses import STATUSES
from .text import bounded, bounded_data, excerpt, printable

MAX_SUBJECT = 400
MAX_MESSAGE = 2000
MAX_REMEDY = 12_000
# Kubernetes takes 5,000 nodes.
MAX_NAMES = 5000
_NAME = re.compile(r"[\w./:-]{1,253}")

Json = dict[str, Any]


class Links(TypedDict):
    """Private to the report, which links causes by it. Each Ref is [kind, namespace, name]."""

    affects: list[list[str]]
    depends_on: list[list[str]]
    shared_fault: str


class _FindingRecord(TypedDict):
    id: str
    check: str
    code: str
    status: str
    host: str | None
    subject: str
    message: str
    remedy: str
    fix: FixRecord
    evidence: Json
    caused_by: str | None
    change: str | None
    waiver: str | None


class Forecast(TypedDict):
    """A finding of the pre-check. The message names its subject."""

    id: str
    message: str


class FindingRecord(_FindingRecord, total=False):
    """A module's has `links`. The report takes those out, and adds the others."""

    links: Links
    blocking: bool
    nodes: list[str]
    covers: list[str]
    foretold_by: list[Forecast]
    same_as: str | None
    differences: list[str]


class _Row(TypedDict):
    id: str
    host: str | None
    status: str
    examined: int
    reason: str | None
    unchecked: list[str]
    advice: list[str]


class Row(_Row, total=False):
    """How one check went, in the cluster or on one host. The report adds how many of its findings are `waived`."""

    waived: int


class ClusterDescription(TypedDict):
    name: str
    source: str
    layout: str
    platform: str | None
    version: str | None
    kubernetes_version: str | None
    desired_version: str | None
    ids: dict[str, str]
    read_at: str


class NodeDescription(TypedDict):
    uid: str
    # All by which a host may know it, in lower case.
    names: list[str]
    # None for a virtual node, which no upgrade reaches.
    kubelet: str | None


class _NamedHost(TypedDict):
    name: str


class HostDescription(_NamedHost, total=False):
    """Of a host that could not be read, there is only the name."""

    platform: str | None
    roles: list[str]
    machine_id: str
    names: list[str]
    admin_kubeconfig: str | None
    version: str | None
    migration: list[str] | None
    # The tag of each image in the control plane's manifests, and the copies that `kubeadm upgrade` has made.
    static_pods: dict[str, str]
    kubeadm_backups: list[str] | None


class ClusterSide(TypedDict):
    """What the cluster showed to a host check's observer, and the message and remedy of each failed read."""

    data: Any
    problems: list[list[str]]


class GivenPolicy(TypedDict, total=False):
    """What stops the play, as the operator wrote it."""

    fail_on: object
    only_new: object
    waivers: object


class Observations(TypedDict, total=False):
    """What a result tells the report and the roles, besides its findings. No public interface."""

    # By check: what it gave to `Observe`.
    checks: Json
    # Which play made the result, and when its task began.
    play: str
    started_at: float

    host: HostDescription
    # The host's own.
    policy: GivenPolicy | None
    # The controller's folder that was read, where the play and not the inventory makes the host local.
    local_root: str
    # Whether waiting may clear one of the host's findings.
    may_clear: bool
    # Set by a hook, to which the other hosts and nodes are unknown.
    one_host: bool

    state: str | None
    # The Node that the run was narrowed to, if it exists.
    node: str | None
    waited: bool
    nodes: dict[str, NodeDescription] | None
    # The image tag of each static pod of the control plane, and the uid of each workload of kube-system.
    static_pods: dict[str, str]
    workload_uids: dict[str, str]
    cluster_sides: dict[str, ClusterSide]
    # What the post-check would find already, of the checks that run `also_as_post`.
    found_as_post: list[FindingRecord]


class _Result(TypedDict):
    verdict: str
    checks: list[Row]
    findings: list[FindingRecord]


class Result(_Result, total=False):
    """What a module returns. One that got as far as its checks has `phase`, `plan` and `observations`."""

    phase: str
    plan: PlanRecord
    observations: Observations
    cluster: ClusterDescription | None
    changed: bool
    failed: bool
    msg: str


def finding_id(check: str, finding: Finding) -> str:
    return f"{check}:{finding.code.name}:{bounded(str(finding.subject), MAX_SUBJECT)}"


def finding_record(check: str, finding: Finding, host: str | None = None) -> FindingRecord:
    subject, host = bounded(str(finding.subject), MAX_SUBJECT), finding.host or host
    own_node, fix = Ref.nodes([host or ""]), safe_fix(finding.fix)
    return {
        "id": finding_id(check, finding),
        "check": check,
        "code": finding.code.name,
        "status": str(finding.status),
        "host": host,
        "subject": subject,
        "message": excerpt(finding.message, MAX_MESSAGE),
        "remedy": str(fix),
        "fix": fix.record(),
        "evidence": evidence_of(finding.details),
        "caused_by": None,
        "change": None,
        "waiver": None,
        "links": {
            "affects": _packed({finding.subject, *(finding.affects or own_node)}),
            "depends_on": _packed({WHOLE_CLUSTER, *own_node, *(finding.depends_on or ())}),
            "shared_fault": bounded(finding.shared_fault, MAX_SUBJECT),
        },
    }


def evidence_of(details: Mapping[str, Any]) -> Json:
    """All is cut to size but a list of names, since a reader looks for one of them."""
    evidence: Json = bounded_data(details)
    for key, value in details.items():
        if key in evidence and are_names(value) and len(value) > len(evidence[key]):
            evidence[key] = [bounded_data(name) for name in (sorted(value) if isinstance(value, Set) else value)]
    return evidence


def are_names(value: Any) -> bool:
    is_list = isinstance(value, (list, tuple, Set)) and len(value) <= MAX_NAMES
    return is_list and all(isinstance(item, str) and _NAME.fullmatch(item) for item in value)


def row_record(
    check: str,
    host: str | None,
    status: str,
    examined: int = 0,
    reason: str | None = None,
    unchecked: Sequence[str] = (),
    advice: Sequence[str] = (),
) -> Row:
    """`reason` holds every remark as one text. `unchecked` and `advice` hold those two sorts apart."""
    return {
        "id": check,
        "host": host,
        "status": str(status),
        "examined": examined,
        "reason": excerpt(reason, MAX_MESSAGE) if reason else None,
        "unchecked": [excerpt(text, MAX_MESSAGE) for text in dict.fromkeys(unchecked)],
        "advice": [excerpt(text, MAX_MESSAGE) for text in dict.fromkeys(advice)],
    }


def in_order(findings: Iterable[FindingRecord]) -> list[FindingRecord]:
    """Worst first, each said once, and with ids made unique."""
    ordered: list[FindingRecord] = []
    messages: dict[str, list[str]] = {}
    for finding in sorted(findings, key=lambda f: (STATUSES.index(f["status"]), f["id"], f["message"])):
        seen = messages.setdefault(finding["id"], [])
        if finding["message"] not in seen:
            seen.append(finding["message"])
            ordered.append(finding if len(seen) == 1 else {**finding, "id": f"{finding['id']}#{len(seen)}"})
    return ordered


def safe_fix(fix: Fix) -> Fix:
    """Commands are not masked, nor cut: half of one could do something else. Steps past the limit are dropped."""

    def safe(steps: Sequence[Step]) -> tuple[Step, ...]:
        kept: list[Step] = []
        room = MAX_REMEDY
        for step in steps:
            text = excerpt(step.text, MAX_MESSAGE)
            room -= len(text) + len(step.command) + len(step.choice)
            if room < 0:
                return (*kept, Step("The rest is too long to show."))
            machine = bounded(step.machine, MAX_SUBJECT)
            kept.append(Step(text, printable(step.command), step.place, machine, printable(step.choice)))
        return tuple(kept)

    return Fix(safe(fix.steps), excerpt(fix.risk, MAX_MESSAGE), safe(fix.verify), safe(fix.way_back))


def _packed(refs: Iterable[Ref]) -> list[list[str]]:
    return sorted([bounded(text, MAX_SUBJECT) for text in (ref.kind, ref.namespace, ref.name)] for ref in refs)
