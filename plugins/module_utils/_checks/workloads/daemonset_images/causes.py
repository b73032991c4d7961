"""Why a DaemonSet whose controller has seen its template has not finished rolling out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...._formats.selectors import LabelIndex, selector_text
from ...api import FOREVER, NODES, PODS, Finding, Json, NotCarried, Note, Pod, Run, Unreadable, by_hand, counted, dig
from ...api import labels_of, listed, name_of, number_in
from ...common.pods.faults import GRACE_SECONDS
from ...common.pods.workloads import in_scope
from ..rollout_codes import IN_PROGRESS, ON_DELETE
from ..rollouts import Rollout
from .pods import GENERATION_LABEL, old_revisions, template_generation, wants_node

NODE_NETWORK = {("openshift-sdn", "sdn"), ("openshift-sdn", "ovs")}


def pod_findings(rollout: Rollout, run: Run, whole: bool) -> Iterator[Finding | Note]:
    """`whole` says whether the source holds all of the pods."""
    served = {pod.node for pod in rollout.current + rollout.old}
    leaving = [pod for pod in rollout.terminating if pod.node not in served]
    stuck = rollout.stuck(leaving)
    left_behind = _left_behind(rollout, run)
    moving = [] if rollout.workload.on_delete or left_behind else rollout.old
    moving = moving + leaving + [pod for pod in rollout.current if _starting(rollout, run, pod)]
    if stuck:
        yield stuck
    elif moving and (refused := _refused(rollout)):
        yield refused
    elif moving and run.node and moving == rollout.old and _is_moving_elsewhere(rollout):
        yield Note(f"{rollout.workload.subject} is rolling out on other nodes, and has not come to {run.node} yet.")
    elif moving:
        yield rollout.in_progress(moving)
    elif whole and (missing := _missing(rollout, run)):
        yield missing
    elif starting := rollout.coming_back(run):
        yield starting
    yield from filter(None, (left_behind, rollout.rewritten()))


def status_finding(rollout: Rollout) -> Finding | None:
    """What the counters admit, where the pods are not to be seen."""
    daemon_set = rollout.workload
    scheduled, updated = daemon_set.counter("currentNumberScheduled"), daemon_set.counter("updatedNumberScheduled")
    if updated < scheduled:
        message = f"By its status, {scheduled - updated} of {scheduled} pods are of an earlier revision."
        if daemon_set.on_delete:
            fix = by_hand("Run this check with the pods, live or saved, to learn which ones to replace.")
            return rollout.finding(ON_DELETE, f"{message} The update strategy is OnDelete.", fix)
        return rollout.refused() or rollout.finding(IN_PROGRESS, message, rollout.follow(), patience=FOREVER)
    if scheduled < daemon_set.desired:
        message = f"By its status, only {scheduled} of {daemon_set.desired} nodes have a pod."
        return rollout.pods_missing(message, daemon_set.desired - scheduled)
    return rollout.stuck()


def _refused(rollout: Rollout) -> Finding | None:
    """While new pods are starting or old ones stopping, the controller has no need to make one."""
    daemon_set = rollout.workload
    has_gap = daemon_set.counter("currentNumberScheduled") < daemon_set.desired
    is_still = not rollout.terminating and all(pod.ready for pod in rollout.current)
    if not (has_gap or is_still) or not rollout.refused():
        return None
    return rollout.refused(_bare_nodes(rollout, rollout.current + rollout.old))


def _is_moving_elsewhere(rollout: Rollout) -> bool:
    """At a node's gate. Its old pod works, and among hundreds of nodes its turn may be hours away."""
    daemon_set = rollout.workload
    to_come = daemon_set.desired - daemon_set.counter("updatedNumberScheduled")
    is_last = to_come <= len(rollout.old) and daemon_set.ready >= daemon_set.desired
    if is_last or rollout.current or not all(pod.ready for pod in rollout.old):
        return False
    selector = selector_text(dig(daemon_set.item, "spec.selector", {}))
    everywhere = PODS.where(namespace=daemon_set.namespace, label_selector=selector).beyond_node()
    pods = [pod for pod in rollout.cluster.detail(everywhere) if pod.workload == daemon_set.subject]
    generation = str(template_generation(daemon_set))
    new = [pod for pod in pods if pod.labels.get(GENERATION_LABEL) == generation]
    # A new pod that fails holds the rollout up, and this node would get the same.
    has_begun = bool(new) or any(pod.deleted for pod in pods)
    return has_begun and not any(rollout.explainer.fault(pod) for pod in new if not pod.ready)


def _starting(rollout: Rollout, run: Run, pod: Pod) -> bool:
    """A settled pod that misses a probe is no rollout. On a node just upgraded, every pod is starting."""
    return not pod.ready and (bool(run.node) or (rollout.cluster.age(pod.created) or 0) < 2 * GRACE_SECONDS)


def _left_behind(rollout: Rollout, run: Run) -> Finding | None:
    """Old pods that the controller will never replace."""
    daemon_set = rollout.workload
    if daemon_set.on_delete:
        pods = in_scope(rollout.cluster, run, rollout.old)
        return _on_delete(rollout, pods) if pods else None
    if daemon_set.counter("updatedNumberScheduled") < daemon_set.desired:
        return None
    surged = {pod.node for pod in rollout.current}
    pods = [pod for pod in rollout.old if pod.node not in surged and not _newer_than_template(rollout, pod)]
    if pods and rollout.cluster.live and not daemon_set.counter("numberMisscheduled"):
        # Green counters rule out pods of an earlier revision: these were listed just before the rollout ended.
        outdated = old_revisions(rollout.cluster, daemon_set, pods)
        pods = [pod for pod in pods if pod.name not in outdated]
    why = ", and passes over pods on nodes that no longer qualify" if daemon_set.counter("numberMisscheduled") else ""
    return rollout.not_replaced(pods, why) if pods else None


def _newer_than_template(rollout: Rollout, pod: Pod) -> bool:
    """The template can change between reading it and reading the pods."""
    return (number_in(pod.labels.get(GENERATION_LABEL, "")) or 0) > template_generation(rollout.workload) > 0


def _on_delete(rollout: Rollout, pods: Sequence[Pod]) -> Finding:
    finding = rollout.on_delete(pods)
    if (rollout.workload.namespace, rollout.workload.name) not in NODE_NETWORK:
        return finding
    nodes = listed(sorted(pod.node for pod in pods), 10)
    advice = f"Upgrade {nodes} with openshift-ansible's upgrade_nodes.yml: removing this pod cuts its node's network."
    return replace(finding, fix=by_hand(advice))


def _missing(rollout: Rollout, run: Run) -> Finding | None:
    daemon_set, pods = rollout.workload, rollout.current + rollout.old
    if run.node:
        bare = [] if pods or daemon_set.ready >= daemon_set.desired else _bare_nodes(rollout, pods)
        message = f"It has no pod on {run.node}, although its selectors and tolerations take that node."
        return rollout.pods_missing(message, 1, bare) if bare else None
    # A pod that waits for the scheduler has no node yet, and stands for one.
    places = len({pod.node or pod.name for pod in pods})
    count = daemon_set.desired - max(0, places - daemon_set.counter("numberMisscheduled"))
    if count <= 0:
        return None
    bare = _bare_nodes(rollout, pods)
    bare = bare if len(bare) == count else []
    message = (
        f"It has no pod on {count} of its {counted(daemon_set.desired, 'node')}{': ' if bare else ''}{listed(bare)}."
    )
    return rollout.pods_missing(message, count, bare)


def _bare_nodes(rollout: Rollout, pods: Sequence[Pod]) -> list[str]:
    try:
        nodes = rollout.cluster.objects(NODES)
    except (NotCarried, Unreadable):
        # A login that is confined to one namespace still gets the count.
        return []
    served = {pod.node for pod in pods}
    selector = {"matchLabels": dig(rollout.workload.item, "spec.template.spec.nodeSelector", {})}
    likely = (nodes[position] for position in rollout.cluster.index(nodes, _by_labels).positions(selector))
    return sorted(name_of(n) for n in likely if name_of(n) not in served and wants_node(rollout.workload.item, n))


def _by_labels(nodes: Sequence[Json]) -> LabelIndex:
    return LabelIndex(map(labels_of, nodes))
