"""Whether the pods of kube-system can be created again. Admission judges a pod only when it is created."""

from __future__ import annotations

from collections.abc import Sequence

from ...api import FAIL, KUBERNETES, PRE, SYSTEM_PODS, WARN, Access, Area, Cluster, Code, Events, Examined, Finding, Gap
from ...api import NotApplicable, Note, Option, Run, by_hand, cluster_check, excerpt
from ...common.logs.quote import quote_line
from ...common.signatures.signature import Program, Speaker
from .accounts import ACCOUNT_KINDS, NO_ACCOUNT, NO_RIGHTS, accounts
from .admission import ADMISSION_KINDS, OUTCOME, POLICY_REFUSES, QUOTA_REFUSES, policies, quotas
from .limit_ranges import RANGE_REFUSES, limit_ranges
from .next_pod import NAMESPACE, WORKLOADS, NextPod, next_pods

REFUSED = Code(
    "refused",
    "In a dry run, the API server refused the next pod of a workload of the platform.",
    severity=[FAIL, WARN],
    fix="Change the quota, label, policy or webhook that the refusal names, so that it spares kube-system.",
)

_DRY_RUN = Access("dry runs of pods", "", "pods", verb="create")
# Dry runs are stable from here. A server that is too old to know the parameter would create the pod.
_DRY_RUNS_SINCE = (1, 18)
_MOST_RULES = 10


@cluster_check(
    codes=[QUOTA_REFUSES, RANGE_REFUSES, POLICY_REFUSES, NO_ACCOUNT, NO_RIGHTS, REFUSED],
    area=Area.NODES,
    platforms=(KUBERNETES,),
    options={
        "dry_run": Option(
            bool, False, "Send each pod to the API server as a dry run. It needs examples/dry-run-role.yml."
        )
    },
    uses=[_DRY_RUN],
    part_is_enough=[*WORKLOADS, SYSTEM_PODS, *ADMISSION_KINDS, *ACCOUNT_KINDS],
)
def platform_pods(cluster: Cluster, run: Run) -> Events:
    """The DaemonSets and Deployments of kube-system can create pods again, and those have their rights. After an
    upgrade, only those that lack pods are judged."""
    pods = [pod for pod in next_pods(cluster) if run.phase == PRE or pod.is_missed]
    if not pods and not cluster.problems:
        state = "was found" if run.phase == PRE else "lacks pods"
        raise NotApplicable(f"No DaemonSet or Deployment {state} in {NAMESPACE}.")
    yield Examined(len(pods))
    unanswered: list[NextPod] = []
    if run.options["dry_run"]:
        yield from _dry_runs(cluster, pods, unanswered)
    if doubtful := unanswered if run.options["dry_run"] else pods:
        for rules in (quotas, limit_ranges, policies):
            yield from _first_refusals(rules(cluster, doubtful))
    yield from accounts(cluster, pods)


def _first_refusals(events: Events) -> Events:
    """Each rule is held against every workload, so the search ends once there is enough to mend."""
    refusals = 0
    for event in events:
        refusals += isinstance(event, Finding)
        if refusals > _MOST_RULES:
            yield Note(f"More than {_MOST_RULES} rules of one kind refuse pods. Mend these, and check again.")
            return
        yield event


def _dry_runs(cluster: Cluster, pods: Sequence[NextPod], unanswered: list[NextPod]) -> Events:
    if not cluster.live or cluster.kubernetes_version.series < _DRY_RUNS_SINCE:
        yield Gap("A dry run needs a live cluster of Kubernetes 1.18 or later.", "Leave out the option dry_run.")
        unanswered += pods
        return
    gaps = {}
    for pod in pods:
        refusal = cluster.dry_run(_DRY_RUN, pod.manifest)
        if 'cannot create resource "pods"' in refusal:
            gaps[f"This login may not create pods in {NAMESPACE}, as a dry run needs."] = (
                "Bind examples/dry-run-role.yml."
            )
            unanswered.append(pod)
        elif "does not support dry run" in refusal:
            gaps["A webhook takes no dry run, so the API server gave no answer."] = "Set the webhook's sideEffects."
            unanswered.append(pod)
        elif refusal:
            yield Finding(
                REFUSED,
                # The pod that goes frees its share of a quota.
                status=WARN if "exceeded quota" in refusal else FAIL,
                subject=pod.workload,
                message=f'The API server refuses its next pod: "{excerpt(refusal)}" {OUTCOME}',
                fix=quote_line(refusal, Program.STATUS).fix(
                    Speaker(cluster.installer, cluster.cli, workload=pod.workload)
                )
                or by_hand(f"Change the rule that this names, so that it spares {NAMESPACE}."),
            )
    yield from (Gap(message, fix) for message, fix in gaps.items())
