"""Helm releases that Helm could not upgrade again."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from ...._formats.version_ranges import range_takes
from ...._releases.api_removals import REMOVED_KINDS
from ...api import FAIL, KUBERNETES, OPENSHIFT4, PODS, PRE, WARN, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ...api import Gap, NotCarried, Note, NotEnabled, Pod, Ref, Run, by_hand, cluster_check, command, duration, excerpt
from ...api import listed, risk, shell, verify
from ...common.coverage import gap_in
from ...common.pods.faults import pod_fault
from ...common.pods.workloads import pods_by
from ...common.target.step import Step, step_of
from ...common.target.versions import assumption, severity
from .revisions import IN_CONFIG_MAPS, IN_SECRETS, OldObject, Revision

REMOVED_API = Code(
    "removed_api",
    "A Helm release's stored manifest holds an API that the target, or the cluster, does not serve. Helm cannot "
    "upgrade such a release.",
    effects=[Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Before the upgrade, move the release to a newer chart. After it, rewrite the stored manifest with helm "
    "mapkubeapis.",
)
CHART_EXCLUDES = Code(
    "chart_excludes",
    "The kubeVersion of a release's chart excludes the target, or the cluster.",
    severity=[WARN],
    fix="Upgrade the release to a chart that takes this version of Kubernetes.",
)
STUCK_PENDING = Code(
    "stuck_pending",
    "A Helm operation never ended, which blocks the next one.",
    severity=[WARN],
    fix="If nothing is still working on the release, roll it back to its last deployed revision.",
)

_PENDING_SECONDS = 3600
_PATCHES = range(100)
# The pods by their workload's name. They are read only if a release is broken.
_JobPods = Callable[[], Mapping[str, Sequence[Pod]]]


@cluster_check(
    codes=[REMOVED_API, CHART_EXCLUDES, STUCK_PENDING],
    platforms=[KUBERNETES, OPENSHIFT4],
    part_is_enough=[IN_SECRETS, IN_CONFIG_MAPS, PODS],
)
def helm_releases(cluster: Cluster, run: Run) -> Events:
    """Helm can still upgrade each release at the target."""
    histories: dict[Ref, list[Revision]] = defaultdict(list)
    for revision in sorted(_revisions(cluster), key=lambda revision: revision.number):
        histories[Ref("Release", revision.namespace, revision.release)].append(revision)
    yield Examined(len(histories))
    step, unread = step_of(cluster, run), []
    job_pods = functools.cache(lambda: pods_by(lambda pod: pod.workload.name, cluster.detail(PODS)))
    for subject, history in sorted(histories.items()):
        yield from _pending(cluster, subject, history)
        current = _current(history)
        if current and current.old_objects is None:
            unread.append(f"{subject.namespace}/{subject.name}")
        elif current:
            yield from _removed(cluster, run, step, subject, current, job_pods)
            yield from _excluded(cluster, run, step, subject, current)
    if unread:
        reason = f"The Helm release {listed(unread)} is redacted, damaged or too large to read."
        yield Gap(reason, "See what helm get manifest says of it.") if cluster.live else Note(reason)
    if gap := gap_in(cluster, IN_SECRETS):
        yield Note(f"Helm releases are not all checked. {gap}")


def _revisions(cluster: Cluster) -> list[Revision]:
    try:
        return cluster.objects(IN_SECRETS) + (cluster.optional(IN_CONFIG_MAPS) or [])
    except NotEnabled as refusal:
        raise NotEnabled(f"Helm releases are not checked. {refusal.message}") from None
    except NotCarried:
        if found := cluster.optional(IN_CONFIG_MAPS):
            return found
        raise NotEnabled("Helm releases are not checked: the source holds no Secrets.") from None


def _current(history: list[Revision]) -> Revision | None:
    """The revision that an upgrade starts from: the last that was deployed or, if none was, the last that failed."""
    deployed = [revision for revision in history if revision.status == "deployed"]
    return deployed[-1] if deployed else history[-1] if history[-1].status == "failed" else None


def _pending(cluster: Cluster, subject: Ref, history: list[Revision]) -> Events:
    last, deployed = history[-1], _current(history)
    age = cluster.age(last.created) or 0
    if last.status.startswith("pending-") and age > _PENDING_SECONDS:
        message = f"Revision {last.number} has been {last.status} for {duration(age)}, so Helm refuses to upgrade it."
        if deployed:
            fix = risk("A rollback puts the release's objects back as they were, and not the data that it migrated.")
            back = command("helm", "rollback", subject.name, str(deployed.number), "-n", subject.namespace)
            fix += shell(back, purpose="If nothing is still working on it:") + verify(shell(_helm("status", subject)))
        else:
            fix = risk("An uninstall deletes the chart's claims and CRDs, with their data.")
            fix += _after_a_look("No revision is left to go back to. Uninstall it, and install it again.", subject)
        yield Finding(STUCK_PENDING, status=WARN, subject=subject, message=message, fix=fix)


def _removed(cluster: Cluster, run: Run, step: Step, subject: Ref, revision: Revision, job_pods: _JobPods) -> Events:
    old = [one for one in revision.old_objects or () if _removed_in(one) <= step.goal]
    if not old:
        return
    is_ahead = all(step.crosses(_removed_in(one)) for one in old)
    is_bundled = subject.namespace == "kube-system" and subject.name.startswith(cluster.installer.own_charts)
    failing = set() if is_ahead else _failing_job(cluster, subject, job_pods)
    held = listed(f"the {one.kind} {one.name} as {one.api_version} (removed in 1.{_removed_in(one)})" for one in old)
    message = f"Revision {revision.number} of the Helm release {subject.name} holds {held}. "
    if is_ahead:
        message += (
            f"It would keep running on Kubernetes 1.{step.goal}, but every helm upgrade would fail.{assumption(run)}"
        )
        status, fix = WARN if is_bundled else severity(run), _before_removal(subject, old, is_bundled)
    else:
        message += (
            "So the Job that upgrades it fails." if failing else "It keeps running, but every helm upgrade fails."
        )
        advice = "Rewrite the stored manifest with the plugin helm/helm-mapkubeapis. A newer chart alone does not help."
        status, fix = FAIL if failing else WARN, shell(_helm("mapkubeapis", subject), purpose=advice)
    details = {"objects": [f"{one.api_version} {one.kind}/{one.name}" for one in old], "count": len(old)}
    yield Finding(
        REMOVED_API, status=status, subject=subject, message=message, fix=fix, details=details, affects=failing
    )


def _failing_job(cluster: Cluster, release: Ref, job_pods: _JobPods) -> set[Ref]:
    """k3s and RKE2 run Helm in a Job for each HelmChart, which may be in another namespace than its release."""
    pods = job_pods().get(f"helm-install-{release.name}", ())
    return {pod.ref for pod in pods if pod_fault(cluster, pod)}


def _removed_in(old: OldObject) -> int:
    return REMOVED_KINDS[old.api_version, old.kind].series[1]


def _before_removal(subject: Ref, old: list[OldObject], is_bundled: bool) -> Fix:
    if is_bundled:
        return by_hand(f"The upgrade brings a new chart. If its Job then fails, run {_helm('mapkubeapis', subject)}.")
    successors = {one.kind: REMOVED_KINDS[one.api_version, one.kind].successor for one in old}
    wanted = listed(f"{kind} as {successor}" if successor else f"no {kind}" for kind, successor in successors.items())
    return _after_a_look(f"First upgrade the release to a chart, or values, that give {wanted}.", subject)


def _excluded(cluster: Cluster, run: Run, step: Step, subject: Ref, revision: Revision) -> Events:
    is_ahead = step.goal > step.now
    version = run.target if run.phase == PRE and run.target else cluster.kubernetes_version
    is_exact = cluster.platform == KUBERNETES and version.minor == step.goal and version.patch is not None
    patches = [version.release[2]] if is_exact else _PATCHES
    if all(range_takes(revision.kube_version, (1, step.goal, patch)) is False for patch in patches):
        message = (
            f"The chart of the Helm release {subject.name} takes Kubernetes {excerpt(revision.kube_version, 100)}, "
            f"and not {version if is_exact else f'1.{step.goal}'}. It keeps running, but Helm will not apply that "
            f"chart again.{assumption(run) if is_ahead else ''}"
        )
        fix = _after_a_look("Upgrade the release to a chart that takes this version.", subject)
        yield Finding(CHART_EXCLUDES, status=WARN, subject=subject, message=message, fix=fix)


def _after_a_look(advice: str, release: Ref) -> Fix:
    return shell(_helm("history", release)) + by_hand(advice)


def _helm(verb: str, release: Ref) -> str:
    return command("helm", verb, release.name, "-n", release.namespace)
