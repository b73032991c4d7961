"""Pods that crash, cannot start or are not ready."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..api import FAIL, NODES, POD_LOGS, PODS, WARN, Advice, Cluster, Code, Effect, Events, Examined, Finding, Moment
from ..api import NotApplicable, Option, Part, Pod, Ref, Run, by_hand, cluster_check, listed
from ..common.coverage import undated
from ..common.explanation.beneath import Beneath, Idle
from ..common.explanation.explainer import Explainer
from ..common.explanation.explanation import Explanation
from ..common.explanation.fixes import speaker_of
from ..common.explanation.needs import fault_needs, provided
from ..common.pods import faults
from ..common.pods.components import component_of, is_network_plugin
from ..common.pods.events import EVENTS
from ..common.pods.faults import RETRY_PATIENCE, Fault, by_code, makes_way, patience_for, pods_details
from ..common.pods.platform_parts import PLATFORM_NAMESPACES, is_platform_pod

NOT_WORKING = Code(
    "not_working",
    "kube-proxy, the network plugin or DNS is Ready, but its log shows that it is refused what it needs, or that it "
    "has never reached the API server.",
    effects=[Effect.NETWORK_DOWN],
    severity=[FAIL, WARN],
    fix="Give it what the quoted line says that it lacks, which is most often a permission or an API.",
)


@cluster_check(
    codes=[*faults.FAULTS, NOT_WORKING],
    needs=[PODS],
    uses=[POD_LOGS],
    part_is_enough=[NODES, EVENTS],
    platform_is_enough=[PODS],
    options={
        "grace_seconds": Option(int, faults.GRACE_SECONDS, "How long a pod may be Pending or not ready."),
        "platform_namespaces": PLATFORM_NAMESPACES,
    },
    moments=[Moment.AFTER_NODE],
)
def pod_health(cluster: Cluster, run: Run) -> Events:
    """No pod crashes, fails to pull its image, or stays Pending or unready. The platform's fail; others warn."""
    pods = cluster.objects(PODS)
    if not pods and not cluster.coverage(PODS).gap:
        raise NotApplicable("There are no pods.")
    yield Examined(len(pods))
    by_workload: dict[Ref, list[Fault]] = defaultdict(list)
    static, leaving = [], {pod.workload: pod for pod in pods if pod.deleted and not pod.finished}
    explainer = Explainer(cluster, run)
    # Only so much is read, so the platform's pods come first.
    for pod in sorted(pods, key=lambda pod: pod.ready or not is_platform_pod(cluster, run, pod)):
        fault = explainer.fault(pod, run.options["grace_seconds"])
        if not fault or (pod.workload in leaving and makes_way(cluster, leaving[pod.workload], pod)):
            continue
        if component_of(pod) and "control_plane" not in run.left_out:
            static.append(pod.name)
        # Nothing is sent to a pod that runs to completion, so its readiness says nothing.
        elif fault.code != faults.NOT_READY or pod.restart_policy == "Always":
            by_workload[pod.workload].append(fault)
    if static:
        yield Advice(f"The faults of {listed(static)} are left to the check control_plane.")
    if gated := [pod for pod in pods if pod.gates and not pod.deleted]:
        gates, names = listed(gate for pod in gated for gate in pod.gates), listed(str(pod.workload) for pod in gated)
        yield Advice(f"Pods of {names} wait on purpose, for the scheduling gate {gates}.")
    yield from undated(cluster, faults.within_grace(cluster, pods, run.options["grace_seconds"]))
    groups = [group for subject in sorted(by_workload) for group in by_code(by_workload[subject])]
    groups.sort(key=lambda group: _reading_order(cluster, run, group[0].pod))
    beneath = Beneath(pods, explainer.logs)
    proxies = beneath.idle_proxies()
    explainer.prefetch(group[0] for group in groups)
    yield from _findings(cluster, run, groups, explainer, beneath, proxies)


def _reading_order(cluster: Cluster, run: Run, pod: Pod) -> tuple[bool, bool]:
    """Those that can explain the others come first."""
    return not provided(pod, [pod.node]), not is_platform_pod(cluster, run, pod)


def _findings(
    cluster: Cluster,
    run: Run,
    groups: Sequence[Sequence[Fault]],
    explainer: Explainer,
    beneath: Beneath,
    proxies: Sequence[Idle],
) -> Events:
    explained = [(group, explainer.explain(group[0])) for group in groups]
    idle_by_workload: dict[Ref, Idle] = {}
    nodes_above: dict[Ref, set[str]] = defaultdict(set)
    under_failures: set[Ref] = set()
    for group, explanation in explained:
        finding, nodes = _finding(cluster, run, group, explanation), {fault.pod.node for fault in group}
        is_open = not explanation.quote.is_cause and group[0].code in (
            faults.CRASH_LOOP,
            faults.NOT_READY,
            faults.PENDING,
        )
        for idle in beneath.idle_under(group[0].pod) if is_open else ():
            idle_by_workload.setdefault(idle.pod.workload, idle)
            nodes_above[idle.pod.workload] |= nodes
            if finding.status == FAIL:
                under_failures.add(idle.pod.workload)
            finding = replace(finding, depends_on={*(finding.depends_on or ()), *provided(idle.pod, nodes)})
        yield finding
    if proxies:
        idle_by_workload.pop(proxies[0].pod.workload, None)
        yield _without_services(cluster, proxies)
    for subject, idle in idle_by_workload.items():
        # A network plugin watches much that it can do without, and most clusters have an application that crashes.
        is_certain = subject in under_failures or not is_network_plugin(idle.pod)
        yield _not_working(cluster, idle, nodes_above[subject], is_certain)


def _not_working(cluster: Cluster, idle: Idle, nodes: set[str], is_certain: bool) -> Finding:
    pod, quote = idle.pod, idle.quote
    message = f"Pod {pod.name} on {pod.node} is Ready, but does not do its job, and pods that rely on it fail."
    return Finding(
        NOT_WORKING,
        # A line without a time may be the last of a fault that is over.
        status=FAIL if is_certain and quote.time else WARN,
        subject=pod.workload,
        message=quote.added_to(message),
        fix=quote.fix(speaker_of(cluster, pod)) or by_hand("Give it what the quoted line says that it is refused."),
        details=pods_details([pod]) | quote.details,
        patience=RETRY_PATIENCE,
        affects=provided(pod, nodes),
    )


def _without_services(cluster: Cluster, proxies: Sequence[Idle]) -> Finding:
    pods, quote = [idle.pod for idle in proxies], proxies[0].quote
    message = (
        f"Pod {pods[0].name} on {pods[0].node} is Ready, but has not read the cluster's Services since it started. "
        "The node keeps its old rules, so Services stop working there as their pods move."
    )
    fix = by_hand(
        "See that the server in the ConfigMap kube-system/kube-proxy, under kubeconfig.conf, is the API server's "
        "address, and that kube-proxy's service account may read the Services. Then delete those pods."
    )
    is_refused = "forbidden" in quote.line
    return Finding(
        NOT_WORKING,
        status=FAIL,
        subject=pods[0].workload,
        message=quote.added_to(message),
        fix=(is_refused and quote.fix(speaker_of(cluster, pods[0]))) or fix,
        details=pods_details(pods) | quote.details,
        patience=RETRY_PATIENCE,
        affects=provided(pods[0], [pod.node for pod in pods]),
    )


def _is_of_sandbox(fault: Fault, explanation: Explanation) -> bool:
    """That is the node's fault, whichever workloads meet it."""
    return not fault.pod.runs and explanation.quote.is_cause and "pod sandbox" in explanation.quote.line


def _is_harmless(fault: Fault) -> bool:
    """A Job is retried, and then given up. But k3s and RKE2 upgrade their own add-ons with Helm Jobs."""
    pod = fault.pod
    is_job = pod.owner is not None and pod.owner.kind in ("Job", "Build")
    is_helm_job = pod.workload.kind == "Job" and pod.workload.name.startswith("helm-install-")
    return fault.code == faults.TERMINATING or (is_job and not is_helm_job)


def _finding(cluster: Cluster, run: Run, group: Sequence[Fault], explanation: Explanation) -> Finding:
    first, pods = group[0], [fault.pod for fault in group]
    pod, platform = first.pod, is_platform_pod(cluster, run, first.pod)
    fails = platform and not _is_harmless(first)
    message = explanation.message if len(group) == 1 else f"{len(group)} pods are affected. {explanation.message}"
    drains = Ref.parts(Part.DRAIN, [pod.node for pod in pods if pod.deleted])
    namespace = [Ref("Namespace", name=pod.namespace)] if fails else []
    return Finding(
        first.code,
        status=FAIL if fails else WARN,
        subject=pod.workload,
        message=message,
        fix=explanation.fix,
        details=pods_details(pods) | explanation.details,
        patience=max(patience_for(cluster, fault) for fault in group) if fails else 0,
        affects={*(pod.ref for pod in pods), *provided(pod, [pod.node for pod in pods]), *drains, *namespace},
        depends_on=fault_needs(group, explanation.quote),
        shared_fault=explanation.quote.cause if _is_of_sandbox(first, explanation) else "",
    )
