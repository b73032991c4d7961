"""The API server, the static pods beside it, and the leaders that they elect."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...._evidence.installers.openshift import restart_master_pod
from ...api import FAIL, FOREVER, NODES, OPENSHIFT3, OPENSHIFT4, POD_LOGS, PODS, WARN, WHOLE_CLUSTER, Advice, Area
from ...api import Cluster, Document, Events, Examined, Finding, Fix, Moment, NotCarried, Note, Option, Part, Pod, Ref
from ...api import Run, Unreadable, by_hand, cluster_check, command, duration, excerpt, is_control_plane, labels_of
from ...api import listed, name_of, shell
from ...common.coverage import undated
from ...common.explanation.explainer import Explainer
from ...common.explanation.explanation import Explanation
from ...common.explanation.fixes import speaker_of
from ...common.explanation.parts import part_needs
from ...common.logs.quote import Quote
from ...common.pods.components import API_SERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, component_of, platform_of, revive
from ...common.pods.events import EVENTS
from ...common.pods.faults import CRASH_LOOP, Fault, patience_for, within_grace
from ...common.target.going_on import UPGRADE_EVIDENCE
from .codes import (
    API_NOT_READY,
    LEASE_STALE,
    NOT_SCHEDULING,
    POD_MISSING,
    POD_NOT_READY,
    POD_OUTDATED,
    STATIC_CRASH_LOOP,
)
from .leaders import LEADER_PATIENCE, LOCKS, WITHOUT, Leader, is_abandoned, is_about_to_lead, leaders
from .restarts import Restarts, has_recovered, in_passing, misses_its_server
from .scheduling import not_scheduling
from .versions import outdated_pods

READYZ = Document("the API server's readiness", "/readyz", answers=(500,), required=True)
HEALTHZ = Document("the API server's health", "/healthz", answers=(500,), required=True)
READYZ_SINCE = (1, 16)
# What is down may be starting, so a wait goes on for it.
_down = partial(Finding, status=FAIL, patience=FOREVER)


@cluster_check(
    codes=[API_NOT_READY, STATIC_CRASH_LOOP, POD_NOT_READY, POD_MISSING, POD_OUTDATED, LEASE_STALE, NOT_SCHEDULING],
    area=Area.CONTROL_PLANE,
    needs=[PODS, NODES],
    uses=[READYZ, HEALTHZ, POD_LOGS],
    part_is_enough=[NODES, *LOCKS, EVENTS, *UPGRADE_EVIDENCE],
    platform_is_enough=[PODS],
    options={
        "grace_seconds": Option(int, 120, "How long a static pod may be not ready."),
        "lease_grace_seconds": Option(int, 15, "How long after a lease ran out a new leader must have taken it."),
    },
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def control_plane(cluster: Cluster, run: Run) -> Events:
    """The API server is ready, the control plane's static pods run at one version, and its leases are renewed."""
    all_pods, leases = cluster.optional(PODS) or [], []
    if cluster.live:
        yield from _api_readiness(cluster)
        leases = leaders(cluster)
        yield Examined(len(leases)) if leases else Note("The control plane shows no leader leases.")
    else:
        yield Note("A capture cannot show the API server's readiness, or whether leases are being renewed.")
    leaderless: dict[Part, Leader] = {}
    for lapsed in (leader for leader in leases if leader.age > leader.term + run.options["lease_grace_seconds"]):
        if is_abandoned(cluster, lapsed, all_pods):
            yield Advice(f"{lapsed.subject} is a leftover: the {lapsed.component.value} has worked without it since.")
        else:
            leaderless[lapsed.component] = lapsed
    if platform_of(cluster) == OPENSHIFT3 and CONTROLLER_MANAGER in leaderless:
        # One process is both.
        leaderless.pop(SCHEDULER, None)
    static: dict[Part, list[Pod]] = defaultdict(list)
    for pod in all_pods:
        if not pod.finished and (component := component_of(pod)):
            static[component].append(pod)
    yield Examined(sum(map(len, static.values())))
    if not static:
        yield from _no_static_pods(cluster, run)
    events = list(_health(cluster, run, static, leases, leaderless))
    yield from events
    yield from _missing_pods(cluster, run, static)
    yield from outdated_pods(cluster, run, static)
    if not run.node and not any(isinstance(one, Finding) and Ref.part(SCHEDULER) in one.affects for one in events):
        yield from not_scheduling(cluster, all_pods)


def _health(
    cluster: Cluster,
    run: Run,
    static: Mapping[Part, Sequence[Pod]],
    leases: Sequence[Leader],
    leaderless: Mapping[Part, Leader],
) -> Events:
    """Of each component: its pods and its lease."""
    explainer, restarts, grace = Explainer(cluster, run), Restarts(cluster, run, static), run.options["grace_seconds"]
    for component in dict.fromkeys((*static, *leaderless)):
        pods, lapsed = static.get(component, ()), leaderless.get(component)
        found = (explainer.fault(pod, grace) or misses_its_server(cluster, explainer, pod, static) for pod in pods)
        faults = list(filter(None, found))
        # Where every pod is down, the stale lease is no second cause.
        all_down = bool(pods) and len(faults) == len(pods)
        for fault in faults:
            explanation = explainer.explain(fault)
            if has_recovered(fault, explanation.quote, leases, static):
                yield Advice(f"{fault.pod.name} lost its lease a short while ago, and is Ready again.")
            else:
                finding = _pod_finding(cluster, component, fault, lapsed if all_down else None, explanation)
                yield in_passing(finding) if restarts.explain_exit(fault, explanation.quote) else finding
        if lapsed and not all_down:
            finding = _lease_finding(cluster, lapsed, pods, explainer)
            yield in_passing(finding) if restarts.explain_lapse(lapsed, all_lapsed=len(leaderless) > 1) else finding
        yield from undated(cluster, within_grace(cluster, pods, grace))


def _api_readiness(cluster: Cluster) -> Events:
    document = READYZ if cluster.kubernetes_version.series >= READYZ_SINCE else HEALTHZ
    try:
        answer = cluster.document(document).strip()
    except NotCarried as absent:
        yield Note(absent.message)
        return
    except Unreadable as error:
        cluster.problems.append(error)
        return
    yield Examined(1)
    failing = re.findall(r"^\[-\](\S+)", answer, re.MULTILINE)
    if answer != "ok" and not answer.endswith("check passed"):
        what = f"fails its checks of {excerpt(listed(failing, 5))}" if failing else f"answers: {excerpt(answer, 200)}"
        ask = command(cluster.cli, "get", "--raw", f"{document.path}?verbose")
        fix = shell(ask, purpose="The API server's log has the reason for each failing check.")
        message = f"The API server is not ready: {document.path} {what}."
        needs = {Ref.part(API_SERVER), *(Ref.part(ETCD) for check in failing if check.startswith("etcd"))}
        details = {"failing": failing}
        yield _down(API_NOT_READY, subject=WHOLE_CLUSTER, message=message, fix=fix, details=details, depends_on=needs)


def _no_static_pods(cluster: Cluster, run: Run) -> Events:
    if not cluster.live and not cluster.coverage(PODS).has_unhealthy:
        raise NotCarried("The source shows no static pod of the control plane, and nothing else tells its health.")
    if not run.node:
        yield Note("The control plane shows no pods, as when it is managed, hosted or run by systemd.")


def _pod_finding(
    cluster: Cluster, component: Part, fault: Fault, leader: Leader | None, explanation: Explanation
) -> Finding:
    pod, quote = fault.pod, explanation.quote
    message = f"The {component.value} on {pod.node} {fault.predicate.rstrip('.')}."
    if leader:
        message += f" No other has led for {duration(leader.age)}. {WITHOUT[component]}"
    crashes, fix = fault.code == CRASH_LOOP, explanation.fix
    if crashes:
        fix += restart_master_pod(pod.name, pod.node)
    runtime = Ref.parts(Part.RUNTIME, [pod.node] if fault.was_stopped and not quote.is_cause else [])
    return Finding(
        STATIC_CRASH_LOOP if crashes else POD_NOT_READY,
        status=FAIL,
        subject=pod.ref,
        message=quote.added_to(message),
        fix=fix,
        details={"nodes": [pod.node], "component": component.value, "count": 1, **explanation.details},
        patience=patience_for(cluster, fault),
        affects={Ref.part(component), Ref.part(component, pod.node), Ref("Namespace", name=pod.namespace)},
        depends_on={Ref.node(pod.node), *runtime, *part_needs(component, pod.node, quote)},
    )


def _missing_pods(cluster: Cluster, run: Run, static: Mapping[Part, Sequence[Pod]]) -> Iterator[Finding]:
    platform = platform_of(cluster)
    # Only OpenShift 4 promises an etcd member on each control-plane node.
    expected = {
        component: {pod.node for pod in pods}
        for component, pods in static.items()
        if (component != ETCD or platform == OPENSHIFT4) and cluster.covers(PODS, pods[0].namespace)
    }
    for node in (cluster.optional(NODES) or []) if expected else []:
        name, labels = name_of(node), labels_of(node)
        only_etcd = "node-role.kubernetes.io/etcd" in labels and "node-role.kubernetes.io/control-plane" not in labels
        lacking = [component for component, nodes in expected.items() if name not in nodes]
        if lacking and is_control_plane(node) and not only_etcd:
            names = [component.value for component in lacking]
            message = f"This control-plane node has no pod for the {listed(names, 4)}, although others do."
            folder = cluster.installer.manifests
            fix = by_hand(
                f"See that {folder} on that node has the manifest. If it is gone, have the installer write it again: "
                "another node's has that node's addresses. If it is there, the kubelet says why it passes over it."
            )
            fix += cluster.installer.on(control_plane=True).read_kubelet_log(name)
            details = {"nodes": [name], "components": names, "count": len(lacking)}
            needs = {Ref.node(name), *(Ref.part(component, name) for component in lacking)}
            subject = Ref.node(name)
            finding = _down(POD_MISSING, subject=subject, message=message, fix=fix, details=details, depends_on=needs)
            yield in_passing(finding) if Restarts(cluster, run, static).explain_absence(name) else finding


def _lease_finding(cluster: Cluster, leader: Leader, pods: Sequence[Pod], explainer: Explainer) -> Finding:
    last = f" (last held by {excerpt(leader.holder, 100)})" if leader.holder else ""
    message = f"No {leader.component.value} has renewed this lease for {duration(leader.age)}{last}. "
    successor = next((pod for pod in pods if is_about_to_lead(cluster, leader, pod)), None)
    message += f"The one on {successor.node} has just started." if successor else WITHOUT[leader.component]
    part, quote = {Ref.part(leader.component)}, Quote()
    # Its pod can stay Ready, since its probes do not ask whether it reaches the API server.
    if runner := next((pod for pod in pods if pod.runs and not successor), None):
        quote = replace(explainer.logs.complaint(runner, runner.containers[0]), source=f"The log of {runner.name}")
    return Finding(
        LEASE_STALE,
        status=WARN if successor else FAIL,
        subject=leader.subject,
        message=quote.added_to(message),
        fix=(quote.fix(speaker_of(cluster, runner)) if runner else Fix()) or revive(cluster, leader.component),
        details={"component": leader.component.value, "holder": leader.holder, **quote.details},
        patience=LEADER_PATIENCE,
        affects=part,
        depends_on=part,
    )
