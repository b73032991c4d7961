"""Add-ons against the versions of Kubernetes that their makers support."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from ...._releases.addons import ADDONS, Addon, Break, Row
from ...api import FAIL, KUBERNETES, OPENSHIFT4, PODS, PRE, WARN, Advice, Cluster, Code, Effect, Events, Examined
from ...api import Finding, Note, Option, Ref, Run, Status, Version, by_hand, cluster_check, listed
from ...common.coverage import gap_in
from ...common.target.step import Step, step_of
from ...common.target.versions import assumption, severity, stated_target
from ..programs import WORKLOADS, programs
from .user_addons import with_users_rows

UNSUPPORTED = Code(
    "unsupported",
    "The makers of an add-on do not support or test its release on the target. It may still work.",
    severity=[WARN],
    fix="Upgrade the add-on first, to a release that supports both the present version and the target.",
)
BREAKS = Code(
    "breaks",
    "An add-on's release is known not to work on the target.",
    effects=[Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Upgrade the add-on before the cluster.",
)

# What comes from these is upgraded with the cluster, by its provider or its distribution. Rancher only offers Longhorn.
_BUNDLED_IMAGE = re.compile(r"mcr\.microsoft\.com/|gke\.gcr\.io/|/gke-release/|/k0sproject/|/rancher/(?!.*longhorn)")


@dataclass(frozen=True)
class Installed:
    name: str
    addon: Addon
    version: Version
    workloads: list[Ref]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@cluster_check(
    codes=[UNSUPPORTED, BREAKS],
    platforms=[KUBERNETES, OPENSHIFT4],
    part_is_enough=[*WORKLOADS, PODS],
    options={"addons": Option(dict, {}, 'More rows: `{acme: {images: [acme/app], releases: ["2.4=1.31-1.34"]}}`.')},
)
def addon_versions(cluster: Cluster, run: Run) -> Events:
    """Common add-ons, such as cert-manager, Calico and Istio, are in their makers' range for the target."""
    addons = with_users_rows(run.options["addons"])
    found: dict[tuple[str, Version | None], list[Ref]] = defaultdict(list)
    for program in programs(cluster):
        for name, addon in addons.items():
            if not addon.is_run_by(program.workload.name, program.repository):
                continue
            if name not in ADDONS or not _BUNDLED_IMAGE.search(program.repository):
                found[name, program.version].append(program.workload)
            elif program.version:
                yield from _bundled(cluster, run, Installed(name, addon, program.version, [program.workload]))
    yield Examined(len(found))
    for (name, version), workloads in found.items():
        if version is None:
            yield Note(f"The image of {name} in {min(workloads)} does not show its release.")
        else:
            yield from _judge(cluster, run, Installed(name, addons[name], version, sorted(set(workloads))))
    if gaps := dict.fromkeys(filter(None, (gap_in(cluster, kind) for kind in WORKLOADS))):
        yield Note(" ".join(gaps))


def _bundled(cluster: Cluster, run: Run, installed: Installed) -> Events:
    """Whoever ships it tests it on more than its makers do, and may upgrade it along. Only a known break counts."""
    step = step_of(cluster, run)
    if known := installed.addon.break_of(installed.version, installed.workloads[0].namespace, step.goal):
        advice = (
            f"It comes with {cluster.installer.name}, so do not upgrade it yourself. Take a release of Kubernetes "
            f"1.{step.goal} whose notes name {installed.name} {known.fixed_in} or later, or ask its support."
        )
        yield replace(_broken(cluster, run, step, installed, known), status=WARN, fix=by_hand(advice))


def _judge(cluster: Cluster, run: Run, installed: Installed) -> Events:
    step, addon = step_of(cluster, run), installed.addon
    row, successor = addon.row_of(installed.version), addon.row_after(installed.version)
    if known := addon.break_of(installed.version, installed.workloads[0].namespace, step.goal):
        yield _broken(cluster, run, step, installed, known)
    # Nearly every release adds a minor, so an older one does not reach the newest of its successor.
    elif row is None and successor and step.goal >= (last := successor.minors[-1]):
        message = f"{installed} is older than {successor.release}, whose support ends at Kubernetes 1.{last}."
        yield _outgrown(cluster, run, step, installed, message)
    elif row is None:
        yield Note(f"The versions of Kubernetes that {installed} supports are not known.")
    elif step.goal > addon.known_through and addon.known_through in row.minors and not addon.retired:
        yield Note(f"What {installed.name} supports is known up to Kubernetes 1.{addon.known_through}.")
    elif step.goal not in row.minors:
        message = f"{installed} is supported on Kubernetes {_span(row)}, and not on 1.{step.goal}."
        yield _outgrown(cluster, run, step, installed, message) if step.goal > row.minors[-1] else Advice(message)


def _broken(cluster: Cluster, run: Run, step: Step, installed: Installed, known: Break) -> Finding:
    message = f"{installed} does not work on Kubernetes 1.{known.minor} or later: {known.why}."
    if step.crosses(known.minor):
        return _finding(BREAKS, severity(run), step, installed, message + assumption(run), set())
    pods = {pod.ref for pod in cluster.detail(PODS) if pod.workload in installed.workloads}
    return _finding(BREAKS, FAIL, step, installed, message, pods)


def _outgrown(cluster: Cluster, run: Run, step: Step, installed: Installed, message: str) -> Finding | Advice:
    """Only a move to another minor is a reason to act, and an installer may yet move its own add-ons along."""
    if run.phase == PRE:
        is_installers = installed.workloads[0].namespace == "kube-system" and cluster.installer.upgrades_addons
        is_due = step.goal > step.now and not is_installers
    else:
        was_patch = run.started_from and run.started_from.series == cluster.version.series
        is_due = stated_target(run) is not None and not was_patch
    if not is_due:
        return Advice(message)
    return _finding(UNSUPPORTED, WARN, step, installed, f"{message} It may still work.{assumption(run)}", set())


def _finding(code: Code, status: Status, step: Step, installed: Installed, message: str, pods: set[Ref]) -> Finding:
    details = {
        "release": str(installed),
        "source": installed.addon.source,
        "workloads": [*map(str, installed.workloads)],
    }
    return Finding(
        code,
        status=status,
        subject=installed.workloads[0],
        message=message,
        fix=by_hand(_move(installed, step)),
        details=details,
        affects=pods,
    )


def _span(row: Row) -> str:
    return " to ".join(dict.fromkeys(f"1.{minor}" for minor in (row.minors[0], row.minors[-1])))


def _stops(installed: Installed, goal: Row) -> str:
    old, new = installed.version, goal.release
    between = [f"{old.major}.{minor}" for minor in range(old.minor + 1, new.minor)] if old.major == new.major else []
    if not (between and installed.addon.skips_no_minor):
        return ""
    return f" It goes up one minor at a time, so stop at the latest patch of {listed(between, 12)} on the way."


def _move(installed: Installed, step: Step) -> str:
    """The release to move to must also run on the cluster as it is now, or no order of the two upgrades is safe."""
    name, addon = installed.name, installed.addon
    newer = (row for row in addon.rows if row.release.is_after(installed.version))
    fitting = sorted((row for row in newer if step.goal in row.minors), key=lambda row: row.release.release)
    if both := [row for row in fitting if step.now in row.minors]:
        first = "Before the cluster, upgrade" if step.goal > step.now else "Upgrade"
        move = f"{first} {name} to {both[0].release}, which supports Kubernetes {_span(both[0])}."
        return move + _stops(installed, both[0])
    if fitting:
        return (
            f"No release of {name} supports both 1.{step.now} and 1.{step.goal}. Upgrade it to {fitting[0].release} "
            f"as soon as the control plane is at 1.{step.goal}.{_stops(installed, fitting[0])}"
        )
    if addon.retired and step.goal > addon.known_through:
        return f"{name} is retired, and no release of it supports Kubernetes 1.{step.goal}. Move to a replacement."
    return f"Upgrade {name} to a release that its makers list for Kubernetes 1.{step.goal}."
