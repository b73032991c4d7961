"""Compare the target with the version that a cluster runs."""

from __future__ import annotations

from dataclasses import replace

from ...._releases.openshift import LEADS_TO_5
from ...api import BASELINE, FAIL, GIVEN, KUBERNETES, MOVED, NEXT_MINOR, OPENSHIFT3, OPENSHIFT4, PLATFORM_NAMES, WARN
from ...api import WHOLE_CLUSTER, Cluster, Code, Finding, Ref, Run, Status, Version, by_hand
from ..openshift.update import CLUSTER_VERSION

_PLATFORM_OF_MAJOR = {1: KUBERNETES, 3: OPENSHIFT3, 4: OPENSHIFT4, 5: OPENSHIFT4}
_PRERELEASES = ("alpha", "beta", "ec", "fc", "rc")
WRONG_NUMBERING = Code(
    "wrong_numbering",
    "The target is a version of another platform, such as a Kubernetes version for OpenShift.",
    severity=[FAIL],
    fix="Give the target in the platform's own numbering, or see that you are checking the cluster that you mean.",
    unfinished=True,
)


def version_subject(cluster: Cluster) -> Ref:
    return CLUSTER_VERSION if cluster.platform == OPENSHIFT4 else WHOLE_CLUSTER


def stated_target(run: Run) -> Version | None:
    """The target that was given or recorded, or that the control plane has moved to. Any other proves nothing."""
    return run.target if run.target_origin in (GIVEN, BASELINE, MOVED) else None


def assumption(run: Run) -> str:
    """A sentence to add to a finding that holds only for a target that nobody gave."""
    if run.target_origin != NEXT_MINOR:
        return ""
    return f" The target {run.target} is assumed; for a patch update, set upgrade_guard_target_version to that release."


def severity(run: Run) -> Status:
    """The status of what is sure to break at the target.

    `diagnose` is not asked about the next minor, and a hook, in the middle of an upgrade, is not going there.
    """
    return WARN if run.target_origin == NEXT_MINOR and (run.diagnosing or run.node) else FAIL


def policy_severity(run: Run) -> Status:
    """The status of what is only unsupported or advised against at the target: for an assumed one, it warns."""
    return WARN if run.target_origin == NEXT_MINOR else FAIL


def is_numbered_for(target: Version, platform: str) -> bool:
    return _PLATFORM_OF_MAJOR.get(target.major) == platform


def wrong_numbering(cluster: Cluster, target: Version) -> Finding:
    other = _PLATFORM_OF_MAJOR.get(target.major, "")
    message = (
        f"The target {target} is a version of {PLATFORM_NAMES.get(other, 'another platform')}, "
        f"but this is {PLATFORM_NAMES[cluster.platform]} at {cluster.version}."
    )
    if (cluster.platform, other) == (OPENSHIFT3, OPENSHIFT4):
        message += " There is no upgrade in place from 3 to 4: workloads move to a new cluster."
    fix = by_hand("Set upgrade_guard_target_version in this platform's own numbering, or check which cluster is meant.")
    return Finding(
        WRONG_NUMBERING,
        status=FAIL,
        subject=version_subject(cluster),
        message=message,
        fix=fix,
        details={"target": str(target)},
    )


def reaches(actual: Version, target: Version) -> bool:
    if actual.patch is None or target.patch is None:
        return actual.series == target.series
    if actual.suffix.startswith(_PRERELEASES):
        return actual == target
    # A package's revision, as in 1.33.4-1.1, is no part of what a server reports.
    is_revision = not actual.suffix and target.suffix[:1].isdigit() and target.major < 4
    return (replace(target, suffix="") if is_revision else target).takes(actual)


def is_newer(actual: Version, target: Version) -> bool:
    is_final_of_it = actual.release == target.release and target.suffix.startswith(_PRERELEASES) and not actual.suffix
    return actual.is_after(target) or is_final_of_it


def compatible_series(version: Version) -> tuple[int, int]:
    """OpenShift 4.23 and 5.0 are one release under two names."""
    return (5, 0) if version.series == (4, 23) else version.series


def hops(current: Version, target: Version) -> list[Version]:
    """The minors that the control plane passes through, with the target's last."""
    found, step = [], Version(*current.series)
    while step.series < target.series and _PLATFORM_OF_MAJOR.get(step.major) == _PLATFORM_OF_MAJOR.get(
        target.major, ""
    ):
        if step.major < target.major and step.series >= LEADS_TO_5.series:
            is_alike = compatible_series(step) == (5, 0) and target.minor > 0
            step = Version(5, 1 if is_alike else 0)
        else:
            step = step.next_minor()
        found.append(step)
    return found


def skips_a_minor(current: Version, target: Version) -> bool:
    return len(hops(current, target)) > 1


def is_eus_hop(current: Version, target: Version) -> bool:
    """From one even minor of OpenShift 4 to the next: two updates of the control plane, and one of the workers."""
    is_eus = current.major == 4 and current.minor >= 8 and current.minor % 2 == 0 and "okd" not in current.suffix
    return is_eus and target.series == (4, current.minor + 2)
