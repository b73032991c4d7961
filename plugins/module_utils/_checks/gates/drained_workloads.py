"""What a drain costs the workloads on a node, and whether they came up again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..._formats.scheduling import taints_of
from ..._formats.selectors import selector_text
from ..api import DEPLOYMENT_CONFIGS, DEPLOYMENTS, FAIL, FOREVER, NODES, PODS, PRE, STATEFUL_SETS, WARN, Advice, Cluster
from ..api import Code, Effect, Events, Examined, Finding, Json, Moment, NotApplicable, Observe, Pod, Ref, Run, by_hand
from ..api import cluster_check, command, counted, dig, entries, is_cordoned, is_platform_namespace, labels_of, listed
from ..api import name_of, parse_pod, shell
from ..common.explanation.explainer import POD_EVIDENCE, Explainer
from ..common.pods.on_nodes import gated_node, pods_on
from ..common.pods.workloads import Workload, pods_by

ONLY_REPLICA = Code(
    "only_replica",
    "Every ready pod of a workload is on the node, so the drain takes it down.",
    severity=[WARN],
    fix="If the workload must stay up, first give it a replica on another node.",
)
LOCAL_DATA = Code(
    "local_data",
    "The drain deletes what a pod keeps in an emptyDir.",
    severity=[WARN],
    fix="If the data matters, copy it out of the pod before the drain.",
)
NOT_BACK = Code(
    "not_back",
    "A workload that the drain moved has fewer ready pods than before.",
    severity=[FAIL],
    fix="Mend what keeps its new pods from running, which the finding quotes, before the next node is drained.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.POD_DOWN],
)
_KINDS = {kind.kind: kind for kind in (DEPLOYMENTS, STATEFUL_SETS, DEPLOYMENT_CONFIGS)}
# By their names, these hold nothing that is missed. The last are what a service mesh adds to every pod.
_SCRATCH = re.compile(r"(^|-)(te?mp|cache|scratch)|socket|^(istio|linkerd)|^workload-certs$")
_CORDON = "node.kubernetes.io/unschedulable"


def _parse_local_data(item: Json) -> tuple[Pod, list[str]]:
    volumes = (one for one in entries(item, "spec.volumes") if isinstance(one.get("emptyDir"), dict))
    names = (dig(one, "name", "") for one in volumes if dig(one, "emptyDir.medium") != "Memory")
    return parse_pod(item), [name for name in names if not _SCRATCH.search(name)]


_RUNNING = PODS.view(_parse_local_data).where(field_selector="status.phase=Running")


@cluster_check(
    codes=[ONLY_REPLICA, LOCAL_DATA, NOT_BACK],
    uses=[NODES, _RUNNING, *_KINDS.values()],
    part_is_enough=POD_EVIDENCE,
    remember=True,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def drained_workloads(cluster: Cluster, run: Run) -> Events:
    """Warns of a workload's only replica and of data in emptyDir before a drain. Afterwards, what left is up again."""
    node = gated_node(cluster, run)
    if run.phase == PRE:
        yield from _costs(cluster, name_of(node))
        return
    if run.before_node is None:
        raise NotApplicable("No gate ran before this node's drain, so it is not known what left it.")
    yield Examined(len(run.before_node["workloads"]))
    explainer = Explainer(cluster, run)
    for kind, namespace, name, was_ready in run.before_node["workloads"]:
        workload = _workload(cluster, Ref(kind, namespace, name))
        if workload and workload.ready < min(was_ready, workload.desired):
            yield _short(cluster, explainer, node, workload, was_ready)


def _workload(cluster: Cluster, ref: Ref) -> Workload | None:
    kind = _KINDS.get(ref.kind)
    items = cluster.objects(kind.where(namespace=ref.namespace, name=ref.name)) if kind else []
    return Workload(ref.kind, items[0]) if items and not dig(items[0], "metadata.deletionTimestamp") else None


def _costs(cluster: Cluster, node: str) -> Events:
    running = pods_on(cluster, node, _RUNNING)
    leaving = [(pod, data) for pod, data in running if not (pod.mirror or pod.deleted or pod.controller == "DaemonSet")]
    yield Examined(len(leaving))
    moved = []
    for ref, pods in pods_by(lambda pod: pod.workload, (pod for pod, _data in leaving if pod.ready)).items():
        if workload := _workload(cluster, ref):
            moved.append([ref.kind, ref.namespace, ref.name, workload.ready])
            if workload.ready <= len(pods):
                yield _only_replica(node, workload, pods)
    yield Observe({"workloads": moved})
    yield from _local_data(cluster, node, leaving)


def _only_replica(node: str, workload: Workload, pods: Sequence[Pod]) -> Finding:
    which = "Its only ready pod is" if len(pods) == 1 else f"All {len(pods)} of its ready pods are"
    return Finding(
        ONLY_REPLICA,
        status=WARN,
        subject=workload.subject,
        message=f"{which} on {node}, so it is down from the drain until a new one is ready.",
        fix=by_hand("If it must stay up, first give it a replica on another node."),
        details={"nodes": [node], "count": len(pods)},
        shared_fault=node,
    )


def _local_data(cluster: Cluster, node: str, leaving: Sequence[tuple[Pod, list[str]]]) -> Iterator[Finding]:
    # The platform's own pods rebuild theirs, but a StatefulSet there, such as Prometheus, keeps a history.
    holders = {
        pod.workload: (pod, volumes)
        for pod, volumes in leaving
        if volumes and (pod.controller == "StatefulSet" or not is_platform_namespace(pod.namespace))
    }
    for subject, (pod, volumes) in holders.items():
        look = command(cluster.cli, "describe", "pod", "-n", pod.namespace, pod.name)
        yield Finding(
            LOCAL_DATA,
            status=WARN,
            subject=subject,
            message=f"The drain of {node} deletes what {pod.name} keeps in the emptyDir {listed(volumes)}.",
            fix=shell(look, purpose="If that data matters, see where it is mounted, and copy it out first:"),
            details={"nodes": [node], "volumes": volumes},
            shared_fault=node,
        )


def _short(cluster: Cluster, explainer: Explainer, node: Json, workload: Workload, was_ready: int) -> Finding | Advice:
    selector = dig(workload.item, "spec.selector", {})
    labels = selector_text({"matchLabels": selector} if workload.kind == DEPLOYMENT_CONFIGS.kind else selector)
    selected = cluster.detail(PODS.where(namespace=workload.namespace, label_selector=labels).beyond_node())
    pods = [pod for pod in selected if pod.workload == workload.subject and not pod.finished]
    unready = [pod for pod in pods if not pod.ready and not pod.deleted]
    if unready and all(_awaits_uncordon(pod, node) for pod in unready):
        return Advice(f"No other node takes the pods of {workload.subject}, which wait for this one to be uncordoned.")
    message = (
        f"It had {counted(was_ready, 'ready pod')} before {name_of(node)} was drained, and now has {workload.ready}. "
        "The next drain may take the rest."
    )
    fix = shell(command(cluster.cli, "describe", workload.kind.lower(), "-n", workload.namespace, workload.name))
    details = {"count": min(was_ready, workload.desired) - workload.ready}
    needs = {pod.ref for pod in unready}
    if explanation := explainer.refusal(workload, pods) or explainer.pods(unready, grace=0):
        message, fix = f"{message} {explanation.message}", explanation.fix
        details, needs = details | explanation.details, needs | set(explanation.needs)
    return Finding(
        NOT_BACK,
        status=FAIL,
        subject=workload.subject,
        message=message,
        fix=fix,
        details=details,
        patience=FOREVER,
        depends_on=needs,
    )


def _awaits_uncordon(pod: Pod, node: Json) -> bool:
    """The room that it had is still there, so this is the cost of a drain and no fault."""
    tolerated = all(taint.key == _CORDON or pod.placement.tolerates(taint) for taint in taints_of(node))
    fits = tolerated and pod.placement.selects(name_of(node), labels_of(node))
    return bool(pod.unschedulable) and is_cordoned(node) and fits
