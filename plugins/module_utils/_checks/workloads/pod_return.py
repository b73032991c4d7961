"""Pods that run now, and whose replacements the cluster would refuse once a drain has evicted them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..._formats.pod_security import BASELINE, RESTRICTED, violations
from ..._formats.quantities import parse_quantity
from ..._releases.api_removals import NO_POD_SECURITY_POLICY
from ..._releases.kubeadm import RENAMES_MASTER_ROLE
from ..api import FAIL, KUBERNETES, NAMESPACES, NODES, PODS, PRE, WARN, Cluster, Code, Effect, Events, Examined, Finding
from ..api import Fix, Json, Kind, Moment, Pod, Ref, Run, by_hand, cluster_check, command, dig, excerpt, labels_of
from ..api import listed, name_of, namespace_of, ref_of, shell, text_map, trimmed
from ..common.pods.faults import pods_details
from ..common.pods.master_role import NEW_ROLE, OLD_ROLE, RENAME, loses_its_nodes
from ..common.pods.repairs import ENFORCE, meet_pod_security
from ..common.pods.workloads import WORKLOAD_KINDS, lacking_pods, pods_by
from ..common.settings.manifests import MIRROR_PODS
from ..common.target.step import step_of
from ..common.target.versions import assumption

POD_SECURITY = Code(
    "pod_security",
    "Running pods fall short of the Pod Security level that their namespace now enforces, so they would not be "
    "created again.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Bring the pods' templates up to that level. For a namespace of the platform, set the level to privileged.",
)
OVER_QUOTA = Code(
    "over_quota",
    "A namespace uses more than its quota, so a pod that goes is not replaced.",
    severity=[WARN],
    fix="Raise the quota to what is in use, or scale a workload down.",
)
ROLE_RENAMED = Code(
    "role_renamed",
    "Pods select or tolerate only the node role master, which kubeadm 1.24 renames to control-plane.",
    severity=[WARN],
    fix="Select the role control-plane, and tolerate both taints.",
)
POLICY_ENDS = Code(
    "policy_ends",
    "PodSecurityPolicies admit pods and give them defaults, and Kubernetes 1.25 removes them.",
    severity=[WARN],
    fix="Move to Pod Security admission, and write the defaults into the pods' templates.",
)

# These come and go with the provider's or the distribution's release.
_BUNDLED_POLICIES = ("eks.", "gce.", "global-unrestricted-psp", "system-unrestricted-psp", "privileged")
_OF_PODS = ("pods", "count/pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


@dataclass(frozen=True, slots=True)
class _Admitted:
    """What admission made of one pod."""

    pod: Ref
    baseline: tuple[str, ...]
    restricted: tuple[str, ...]
    policy: str


def _parse_admitted(item: Json) -> _Admitted:
    levels = (tuple(violations(dig(item, "spec", {}), level)) for level in (BASELINE, RESTRICTED))
    policy = str(dig(item, "metadata.annotations", {}).get("kubernetes.io/psp") or "")
    return _Admitted(ref_of(PODS.kind, item), next(levels), next(levels), policy)


_API_SERVERS = MIRROR_PODS.beyond_node()
ADMITTED = PODS.view(_parse_admitted)
QUOTAS = Kind("ResourceQuota", "resourcequotas", ("v1",), True, trimmed)


@cluster_check(
    codes=[POD_SECURITY, OVER_QUOTA, ROLE_RENAMED, POLICY_ENDS],
    phases=[PRE],
    needs=[PODS, ADMITTED],
    part_is_enough=[_API_SERVERS, NAMESPACES, QUOTAS, NODES, *WORKLOAD_KINDS],
    platform_is_enough=[PODS, ADMITTED],
    moments=[Moment.BEFORE_DRAIN],
)
def pod_return(cluster: Cluster, run: Run) -> Events:
    """The pods that a drain evicts would be admitted and placed again."""
    pods = {pod.ref: pod for pod in cluster.objects(PODS) if pod.controller and not (pod.mirror or pod.finished)}
    admitted = [one for one in cluster.objects(ADMITTED) if one.pod in pods]
    yield Examined(len(pods))
    yield from _over_quota(cluster, {pod.namespace for pod in pods.values()})
    # OpenShift keeps the labels in step with its SCCs, has no policies of this kind, and keeps the role.
    if cluster.platform != KUBERNETES:
        return
    step = step_of(cluster, run)
    yield from _pod_security(cluster, admitted, pods)
    if step.crosses(NO_POD_SECURITY_POLICY):
        yield from _policies(run, admitted, pods)
    if step.crosses(RENAMES_MASTER_ROLE) and cluster.installer.runs_kubeadm:
        yield from _role(cluster, run, list(pods.values()))


def _pod_security(cluster: Cluster, admitted: Sequence[_Admitted], pods: Mapping[Ref, Pod]) -> Iterator[Finding]:
    """A label that is set later leaves the running pods alone."""
    levels = {name_of(namespace): labels_of(namespace).get(ENFORCE) for namespace in cluster.optional(NAMESPACES) or ()}
    refused: dict[str, dict[Ref, tuple[str, ...]]] = defaultdict(dict)
    for one in admitted:
        if faults := {BASELINE: one.baseline, RESTRICTED: one.restricted}.get(levels.get(one.pod.namespace) or ""):
            refused[one.pod.namespace][one.pod] = faults
    for namespace, faults_of in refused.items():
        theirs, level = [pods[ref] for ref in faults_of], levels[namespace]
        workloads = listed(f"{pod.workload.kind}/{pod.workload.name}" for pod in theirs)
        is_certain = namespace == "kube-system" and _exempts_nothing(cluster)
        outcome = "Those pods" if is_certain else "Unless the API server exempts them, those pods"
        message = (
            f"It enforces the Pod Security level {level}, and {workloads} has "
            f"{listed(fault for faults in faults_of.values() for fault in faults)}. "
            f"{outcome} will not be created again."
        )
        waiting = [one for one in lacking_pods(cluster, namespace) if one in {pod.workload for pod in theirs}]
        fix = meet_pod_security(cluster.cli, namespace, str(level), waiting)
        finding = _warning(POD_SECURITY, Ref("Namespace", name=namespace), message, fix, theirs)
        yield replace(
            finding, status=FAIL if is_certain else WARN, affects={Ref.next_pods(pod.workload) for pod in theirs}
        )


def _exempts_nothing(cluster: Cluster) -> bool:
    """Exemptions are in a file that a flag of the API server names."""
    servers = [pod for pod in cluster.detail(_API_SERVERS) if pod and pod.program == "kube-apiserver"]
    ways_out = ("--admission-control-config-file", "--disable-admission-plugins=PodSecurity")
    return bool(servers) and all(pod.flags and pod.settings.keys().isdisjoint(ways_out) for pod in servers)


def _over_quota(cluster: Cluster, namespaces: set[str]) -> Iterator[Finding]:
    for quota in cluster.optional(QUOTAS) or ():
        used, hard = (text_map(dig(quota, f"status.{side}", {})) for side in ("used", "hard"))
        over = [
            f"{name} {used[name]} of {hard[name]}"
            for name in _OF_PODS
            if (limit := parse_quantity(hard.get(name, ""))) is not None
            and (parse_quantity(used.get(name, "")) or 0) > limit
        ]
        if over and namespace_of(quota) in namespaces:
            message = f"More is in use than it allows ({listed(over)}), so a pod that is evicted may not be replaced."
            show = command(cluster.cli, "describe", "resourcequota", "-n", namespace_of(quota), name_of(quota))
            fix = by_hand("Raise those limits in its spec.hard to what is in use, or scale a workload down.") + shell(
                show
            )
            yield Finding(OVER_QUOTA, status=WARN, subject=ref_of(QUOTAS.kind, quota), message=message, fix=fix)


def _policies(run: Run, admitted: Sequence[_Admitted], pods: Mapping[Ref, Pod]) -> Iterator[Finding]:
    if theirs := [one for one in admitted if one.policy and not one.policy.startswith(_BUNDLED_POLICIES)]:
        message = (
            f"Pods were admitted by the PodSecurityPolicy {listed(excerpt(one.policy, 80) for one in theirs)}. From "
            f"1.25 nothing enforces it, and new pods lack the defaults that it gave them.{assumption(run)}"
        )
        advice = "Move to Pod Security admission, and put those defaults, such as runAsUser, in the pods' templates."
        subject = Ref("API", name="podsecuritypolicies")
        yield _warning(POLICY_ENDS, subject, message, by_hand(advice), [pods[one.pod] for one in theirs])


def _role(cluster: Cluster, run: Run, pods: Sequence[Pod]) -> Iterator[Finding]:
    nodes = cluster.optional(NODES) or []
    lost = {placement for placement in {pod.placement for pod in pods} if loses_its_nodes(placement, nodes)}
    for workload, theirs in pods_by(lambda pod: pod.workload, (pod for pod in pods if pod.placement in lost)).items():
        message = (
            f"It selects or tolerates only {OLD_ROLE}. kubeadm 1.24 removes that label and adds the taint {NEW_ROLE}, "
            f"so no node will take its next pod.{assumption(run)}"
        )
        yield _warning(ROLE_RENAMED, workload, message, by_hand(RENAME), theirs)


def _warning(code: Code, subject: Ref, message: str, fix: Fix, pods: Sequence[Pod]) -> Finding:
    return Finding(code, status=WARN, subject=subject, message=message, fix=fix, details=pods_details(pods))
