"""Pods that share a volume under different SELinux labels, which works only while volumes are labelled file by file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..._releases.behaviour import SELINUX_MOUNT
from ..api import CLAIMS, KUBERNETES, OPENSHIFT4, PODS, PRE, WARN, Cluster, Code, Events, Examined, Finding, Json
from ..api import NotApplicable, Note, Ref, Run, by_hand, cluster_check, dig, entries, listed, name_of, parse_pod, risk
from ..common.coverage import gap_in
from ..common.target.step import step_of
from ..common.target.versions import assumption
from .volumes import CSI_DRIVERS, VOLUMES

LABELS_CLASH = Code(
    "labels_clash",
    "Pods share a volume under different SELinux labels, or a privileged pod shares one with a confined pod. The "
    "target mounts a volume with one label, so on a node with SELinux the later pod does not start.",
    severity=[WARN],
    fix="Give the pods one label, or set spec.securityContext.seLinuxChangePolicy to Recursive in each that has one.",
)
_UNLABELLED = ""


@dataclass(frozen=True, slots=True)
class _Mount:
    claim: tuple[str, str]
    workload: Ref
    label: str


def _parse_mounts(item: Json) -> Sequence[_Mount]:
    claims = {
        dig(volume, "name", ""): claim
        for volume in entries(item, "spec.volumes")
        if (claim := dig(volume, "persistentVolumeClaim.claimName", ""))
    }
    if not claims or (pod := parse_pod(item)).finished:
        return ()
    return [
        _Mount((pod.namespace, claim), pod.workload, _label(item, container))
        for container in entries(item, "spec.containers")
        for mount in entries(container, "volumeMounts")
        if (claim := claims.get(dig(mount, "name", "")))
    ]


def _label(pod: Json, container: Json) -> str:
    """The level with which the kubelet would mount the container's volumes."""
    of_pod, own = dig(pod, "spec.securityContext", {}), dig(container, "securityContext", {})
    options = dig(own, "seLinuxOptions", {}) or dig(of_pod, "seLinuxOptions", {})
    if own.get("privileged") or of_pod.get("seLinuxChangePolicy") == "Recursive" or not options.get("level"):
        return _UNLABELLED
    return str(options["level"])


def _parse_driver(item: Json) -> str:
    return name_of(item) if dig(item, "spec.seLinuxMount") is True else ""


def _parse_volume(item: Json) -> tuple[tuple[str, str], str | None]:
    """Its claim, and its CSI driver. That is None for iSCSI and Fibre Channel, which always take a label."""
    claim = dig(item, "spec.claimRef.namespace", ""), dig(item, "spec.claimRef.name", "")
    return claim, None if dig(item, "spec.iscsi") or dig(item, "spec.fc") else dig(item, "spec.csi.driver", "")


_MOUNTS, _DRIVERS, _VOLUMES = PODS.view(_parse_mounts), CSI_DRIVERS.view(_parse_driver), VOLUMES.view(_parse_volume)


@cluster_check(
    codes=[LABELS_CLASH], phases=[PRE], platforms=[KUBERNETES, OPENSHIFT4], part_is_enough=[_MOUNTS, _DRIVERS, _VOLUMES]
)
def volume_labels(cluster: Cluster, run: Run) -> Events:
    """Pods that share a volume have one SELinux label, as they must from Kubernetes 1.37 on."""
    if not step_of(cluster, run).crosses(SELINUX_MOUNT):
        raise NotApplicable(f"Applies to the upgrade that brings Kubernetes 1.{SELINUX_MOUNT}.")
    pods = cluster.objects(_MOUNTS)
    yield Examined(len(pods))
    by_claim: dict[tuple[str, str], set[_Mount]] = defaultdict(set)
    for mount in (mount for mounts in pods for mount in mounts):
        by_claim[mount.claim].add(mount)
    mixed = {claim: mounts for claim, mounts in by_claim.items() if len({mount.label for mount in mounts}) > 1}
    if not mixed:
        return
    labelling = set(filter(None, cluster.optional(_DRIVERS) or ()))
    for claim, driver in cluster.optional(_VOLUMES) or ():
        if claim in mixed and (driver is None or driver in labelling):
            yield _finding(run, claim, mixed[claim])
    if gap := gap_in(cluster, _DRIVERS) or gap_in(cluster, _VOLUMES):
        yield Note(gap)


def _finding(run: Run, claim: tuple[str, str], mounts: set[_Mount]) -> Finding:
    everyone = sorted({str(mount.workload) for mount in mounts})
    labelled = sorted({str(mount.workload) for mount in mounts if mount.label != _UNLABELLED})
    message = (
        f"The pods of {listed(everyone)} use this claim under different SELinux labels, or with and without one. From "
        f"1.{SELINUX_MOUNT} on, where two of them meet on a node with SELinux, the later stays in ContainerCreating."
    )
    fix = risk("The change replaces the pods.") + by_hand(
        f"Set securityContext.seLinuxChangePolicy to Recursive in the pod template of {', '.join(labelled)}, which "
        "keeps things as they are. Or give all of these pods the same seLinuxOptions.level."
    )
    return Finding(
        LABELS_CLASH,
        status=WARN,
        subject=Ref(CLAIMS.kind, *claim),
        message=message + assumption(run),
        fix=fix,
        details={"workloads": everyone},
    )
