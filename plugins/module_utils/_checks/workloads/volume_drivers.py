"""Volumes that nothing can mount, now or at the target."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..._releases.volumes import IN_TREE_PROVISIONERS, IN_TREE_VOLUMES, InTreeVolume
from ..api import CLAIMS, FAIL, NODES, OPENSHIFT4, PODS, WARN, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ..api import Gap, Note, Ref, Run, Status, by_hand, cluster_check, dig, listed, ref_of, risk, shell
from ..common.coverage import gap_in
from ..common.pods.faults import RETRY_PATIENCE, pods_details
from ..common.target.step import Step, step_of
from ..common.target.versions import assumption, severity
from . import volumes
from .volumes import CSI_DRIVERS, CSI_NODES, STORAGE_CLASSES, VOLUMES, Use, Volume, is_installed, retain

_MOST_VOLUMES = 20
_UNAVAILABLE = [Effect.VOLUME_UNAVAILABLE]
TYPE_REMOVED = Code(
    "type_removed",
    "A volume is of a type that the release cannot mount.",
    _UNAVAILABLE,
    severity=[FAIL, WARN],
    fix="Set the volume's reclaim policy to Retain, and define it anew for a CSI driver or copy its data to a new "
    "claim.",
)
NO_DRIVER = Code(
    "no_driver",
    "A volume needs a CSI driver that is not installed.",
    _UNAVAILABLE,
    severity=[FAIL, WARN],
    fix="Install the CSI driver. The volumes and their claims can stay as they are.",
)
VOLUME_DELETED = Code(
    "volume_deleted",
    "A CSI volume was deleted while a pod uses it. Kubernetes attaches such a volume to no other node.",
    _UNAVAILABLE,
    severity=[WARN],
    fix="Set its reclaim policy to Retain first. Then create the volume and its claim again.",
)


@cluster_check(
    codes=[TYPE_REMOVED, NO_DRIVER, VOLUME_DELETED],
    part_is_enough=[PODS, NODES, CLAIMS, VOLUMES, STORAGE_CLASSES, CSI_DRIVERS, CSI_NODES],
)
def volume_drivers(cluster: Cluster, run: Run) -> Events:
    """The target can mount each volume in use: its type has not been removed, and its CSI driver is installed."""
    step, bound = step_of(cluster, run), volumes.bound_volumes(cluster)
    yield Examined(len(bound))
    in_tree = volumes.in_tree_uses(cluster, bound)
    for name, use in sorted(in_tree.items()):
        yield from _in_tree(cluster, run, step, name, use)
    for driver, use in sorted(volumes.uses_by(lambda volume: volume.driver, bound).items()):
        if use.pods and not is_installed(cluster, driver):
            yield from _unregistered(cluster, driver, use)
    for volume, pods in bound.items():
        if volume.deleted and volume.driver and any(not pod.deleted for pod in pods):
            yield _deleted(cluster, volume, Use([volume], pods))
    yield from _classes(cluster, step, reported=in_tree)
    yield from _unseen(cluster, step)


def _classes(cluster: Cluster, step: Step, reported: Collection[str]) -> Events:
    """A class that has made no volume yet will not make one after this upgrade."""
    for item in cluster.detail(STORAGE_CLASSES) if cluster.platform != OPENSHIFT4 else ():
        provisioner = dig(item, "provisioner", "")
        name = IN_TREE_PROVISIONERS.get(provisioner, "")
        row = IN_TREE_VOLUMES.get(name) if name not in reported else None
        if row and step.crosses(row.since) and not (row.driver and is_installed(cluster, row.driver)):
            lack = f" without the CSI driver {row.driver}" if row.driver else ""
            message = f"From 1.{row.since} on, {provisioner} makes no volumes{lack}, so new claims would stay Pending."
            advice = f"Install the CSI driver {row.driver}." if row.driver else f"Make a class for {row.successor}."
            code, subject = NO_DRIVER if row.driver else TYPE_REMOVED, ref_of(STORAGE_CLASSES.kind, item)
            yield Finding(code, status=WARN, subject=subject, message=message, fix=by_hand(advice))


def _unseen(cluster: Cluster, step: Step) -> Events:
    """What the source lacks stands in the way of a pass only where this upgrade takes a type away."""
    if volumes.may_have_volumes(cluster) and (gap := gap_in(cluster, VOLUMES)):
        yield Gap(gap) if any(step.crosses(row.since) for row in IN_TREE_VOLUMES.values()) else Note(gap)
    elif gap := gap_in(cluster, PODS):
        yield Note(gap)


def _in_tree(cluster: Cluster, run: Run, step: Step, name: str, use: Use) -> Events:
    row = IN_TREE_VOLUMES[name]
    is_new = step.crosses(row.since) or step.crosses(row.final)
    if step.goal < row.since or not (is_new or use.pods):
        return
    # OpenShift installs the driver of its own cloud as it updates.
    if row.driver and (cluster.platform == OPENSHIFT4 or is_installed(cluster, row.driver)):
        return
    # Between the two releases, a feature gate may be what keeps these pods running.
    is_certain = is_new or step.goal >= row.final or any(pod.phase == "Pending" for pod in use.pods)
    is_shown = not row.driver or not gap_in(cluster, CSI_DRIVERS) or not gap_in(cluster, CSI_NODES)
    status = (severity(run) if is_new else FAIL) if use.pods and is_certain and is_shown else WARN
    code, subject = (
        (NO_DRIVER, Ref("CSIDriver", name=row.driver)) if row.driver else (TYPE_REMOVED, Ref("Volume", name=name))
    )
    lack = f" without the CSI driver {row.driver}, and there is no sign of that" if row.driver else ""
    message = f"From 1.{row.since} on, Kubernetes cannot mount {name} volumes{lack}. {_users(use)}"
    message += assumption(run) if is_new else ""
    yield _finding(code, status, subject, message, _replacement(cluster, row, use), use, is_ahead=is_new)


def _replacement(cluster: Cluster, row: InTreeVolume, use: Use) -> Fix:
    if row.driver:
        return by_hand(f"Install the CSI driver {row.driver}. The volumes and their claims can stay as they are.")
    gate = f" Before 1.{row.final}, a feature gate of the kubelet puts this off." if row.final > row.since else ""
    if not use.volumes:
        return by_hand(f"In the template of these pods, replace the volume with {row.successor}.{gate}")
    keep = shell(*(retain(cluster, volume.name) for volume in use.volumes[:_MOST_VOLUMES]), purpose="Keep their data.")
    rest = " Do the same for the other volumes." if len(use.volumes) > _MOST_VOLUMES else ""
    advice = f"Nothing converts them: define each anew for {row.successor}, or copy its data to a new claim."
    return risk(f"Unless a volume is retained, its data goes with its claim.{rest}") + keep + by_hand(advice)


def _unregistered(cluster: Cluster, driver: str, use: Use) -> Events:
    is_certain = cluster.optional(CSI_NODES) and not gap_in(cluster, CSI_NODES)
    if not is_certain and (gap_in(cluster, CSI_DRIVERS) or gap_in(cluster, NODES)):
        yield Note(f"The source does not show whether the CSI driver {driver} is installed.")
        return
    message = f"No node has the CSI driver {driver}, so its volumes can be neither mounted nor released. {_users(use)}"
    fix = shell(f"{cluster.cli} get csidrivers,csinodes", purpose="Install the driver again, or bring its pods back.")
    finding = _finding(NO_DRIVER, FAIL if is_certain else WARN, Ref("CSIDriver", name=driver), message, fix, use)
    # A driver registers anew after each restart of a node.
    yield replace(finding, patience=RETRY_PATIENCE)


def _deleted(cluster: Cluster, volume: Volume, use: Use) -> Finding:
    message = (
        "It has been deleted, and lives on only for its claim. Kubernetes attaches such a volume to no other node, "
        f"so {listed(pod.name for pod in use.pods)} may not start after a drain."
    )
    fix = risk("Unless the volume is retained, its data goes with its claim.") + shell(retain(cluster, volume.name))
    fix += by_hand("Then save the volume and its claim, stop the pods, delete the claim, and create both again.")
    return _finding(VOLUME_DELETED, WARN, Ref(VOLUMES.kind, name=volume.name), message, fix, use)


def _users(use: Use) -> str:
    names = listed(f"{volume.name} (claim {'/'.join(volume.claim)})" for volume in use.volumes)
    pods = listed(f"{pod.namespace}/{pod.name}" for pod in use.pods)
    stranded = f"Without them, {pods} cannot start." if pods else "No pod is seen to use them."
    return f"This cluster has {names}. {stranded}" if names else stranded


def _finding(
    code: Code, status: Status, subject: Ref, message: str, fix: Fix, use: Use, is_ahead: bool = False
) -> Finding:
    """What is yet to break explains nothing that is broken now."""
    details = pods_details(use.pods) | {"volumes": [volume.name for volume in use.volumes]}
    affects = set() if is_ahead else {pod.ref for pod in use.pods}
    return Finding(code, status=status, subject=subject, message=message, fix=fix, details=details, affects=affects)
