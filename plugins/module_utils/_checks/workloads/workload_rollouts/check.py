"""Have Deployments, StatefulSets and DeploymentConfigs rolled out their templates?"""

from __future__ import annotations

from functools import partial

from ...api import DEPLOYMENT_CONFIGS, DEPLOYMENTS, FAIL, PODS, POST, STATEFUL_SETS, Advice, Cluster, Events, Examined
from ...api import Gap, NotApplicable, Note, Run, cluster_check, dig, listed
from ...common.explanation.explainer import POD_EVIDENCE, Explainer
from ...common.pods.platform_parts import PLATFORM_NAMESPACES, is_platform
from ...common.pods.workloads import IMAGE_MIRRORS, Workload, mirrors_of, pods_by_workload, progress, replicated_kinds
from ..rollout_codes import PARTITIONED, PAUSED, ROLLOUT_CODES, STALLED
from ..rollouts import Rollout
from .causes import old_revisions, rollout_finding, stopping_old_pods


@cluster_check(
    codes=[*ROLLOUT_CODES, PAUSED, PARTITIONED, STALLED],
    phases=(POST,),
    also_as_post=True,
    needs=[DEPLOYMENTS, STATEFUL_SETS, PODS],
    part_is_enough=[STATEFUL_SETS, DEPLOYMENT_CONFIGS, *POD_EVIDENCE],
    platform_is_enough=[DEPLOYMENTS],
    options={"image_mirrors": IMAGE_MIRRORS, "platform_namespaces": PLATFORM_NAMESPACES},
)
def workload_rollouts(cluster: Cluster, run: Run) -> Events:
    """The pods of every Deployment, StatefulSet and DeploymentConfig are those of its template, or else why not."""
    mirrors, kinds = mirrors_of(run), replicated_kinds(cluster)
    found = {kind: items for kind in kinds if (items := cluster.optional(kind)) is not None}
    absent = [kind.plural for kind in kinds if kind not in found]
    if absent and DEPLOYMENTS in found:
        yield Note(f"The source does not show the {listed(absent)}.")
    workloads = [Workload(kind.kind, item) for kind, items in found.items() for item in items]
    workloads = [workload for workload in workloads if not dig(workload.item, "metadata.deletionTimestamp")]
    if not workloads and not absent:
        raise NotApplicable("There are no Deployments, StatefulSets or DeploymentConfigs.")
    yield Examined(len(workloads))
    pods_of = pods_by_workload(cluster, PODS)
    states, unseen, lingering, explainer = [], [], [], Explainer(cluster, run)
    for workload in workloads:
        pods = pods_of.get(workload.subject, [])
        rollout = Rollout(cluster, workload, FAIL, explainer)
        rollout.sort(pods, mirrors, partial(old_revisions, workload))
        whole = cluster.live or len(pods) >= workload.counter("replicas")
        states.append(rollout.progress(whole))
        unseen += [] if whole else [str(workload.subject)]
        platform = is_platform(cluster, run, workload.namespace, workload.name)
        finding = rollout_finding(rollout, run, platform)
        yield from filter(None, (finding, rollout.rewritten()))
        lingering += [] if finding else [f"{pod.namespace}/{pod.name}" for pod in stopping_old_pods(rollout)]
    if lingering:
        yield Advice(f"Replaced, but still on the old image while their grace period lasts: {listed(lingering)}.")
    if unseen:
        yield Gap(f"The source lacks pods of {listed(unseen)}.")
    yield progress(states)
