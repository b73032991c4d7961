"""Whether etcd's members are ready for the minor of etcd that comes with the target."""

from __future__ import annotations

import re

from ..._evidence.installers.kubespray import Kubespray
from ..._releases.etcd import KUBEADM_NEEDS, STEPS, etcd_minor
from ..api import ETCD, FAIL, KUBERNETES, NEXT_MINOR, PRE, WARN, Advice, Area, Cluster, Code, Events, Examined, Finding
from ..api import Host, Installer, NotApplicable, NotCarried, Note, Option, Ref, Run, Version, by_hand, cluster_check
from ..api import edit_config_map, host_check, listed, parse_version
from ..common.settings.manifests import MIRROR_PODS, mirror_pods
from ..common.settings.stored_config import KUBEADM_CONFIG, pinned_etcd
from ..common.target.forecasts import etcd_minor_ahead, minor_ahead
from ..common.target.versions import assumption, severity

PATCH_TOO_OLD = Code(
    "patch_too_old",
    "A member lacks the fixes that etcd asks for before its next minor, so the cluster's membership could be damaged.",
    severity=[FAIL, WARN],
    fix="Take a snapshot, and move every member to the patch release that the message names. Then upgrade.",
)
SKIPS_A_MINOR = Code(
    "skips_a_minor",
    "The upgrade would take a member past a minor of etcd, which etcd refuses.",
    severity=[FAIL, WARN],
    fix="Take a snapshot, and move every member to the minor in between first.",
)
PINNED_TOO_OLD = Code(
    "pinned_too_old",
    "kubeadm-config holds etcd at a minor that the target's kubeadm cannot run.",
    severity=[FAIL, WARN],
    fix="Take a snapshot, and remove etcd.local.imageTag from the ConfigMap kube-system/kubeadm-config.",
)
WILL_GO_BACK = Code(
    "will_go_back",
    "Kubespray's inventory pins etcd at an older minor than the one that runs, and that minor refuses the data.",
    severity=[FAIL],
    fix="Remove etcd_version from the inventory, or set it to the running version or a later one.",
)

_ENVIRONMENT, _VARIABLE = Kubespray.etcd_environment, "etcd_version"
# Kubespray writes the version in the first line. Its `etcd` command may start a container, so that is never run.
_PROBE = f'! ug_open etcd_version {_ENVIRONMENT} || {{ read -r w <"$P"; ug_say etcd_version - "$w"; }}'


@cluster_check(
    codes=[PATCH_TOO_OLD, SKIPS_A_MINOR, PINNED_TOO_OLD, WILL_GO_BACK],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(KUBERNETES,),
    uses=[MIRROR_PODS],
    part_is_enough=[KUBEADM_CONFIG],
    platform_is_enough=[MIRROR_PODS],
    options={"pinned": Option(str, "", f"The etcd that Kubespray will install. By default {_VARIABLE}.", _VARIABLE)},
)
def etcd_version(cluster: Cluster, run: Run) -> Events:
    """Each etcd pod is new enough for the minor of etcd that kubeadm or Kubespray brings with the target."""
    ahead = etcd_minor_ahead(run, cluster.installer)
    if not ahead:
        raise NotApplicable("Applies where kubeadm or Kubespray upgrades etcd.")
    members = {pod.node: pod.version for pod in mirror_pods(cluster) if pod.program == "etcd" and pod.version}
    yield Examined(len(members))
    if not members:
        yield Note("No pod shows etcd's version. host_etcd_version reads it on Kubespray's hosts.")
        return
    if pinned := pinned_etcd(cluster):
        if pinned.minor < ahead:
            yield _held_back(run, pinned, ahead)
    elif cluster.installer.writes_from_inventory and (pinned := parse_version(run.options["pinned"])):
        newest = max(members.values(), key=lambda version: version.release)
        yield from _pinned_by_inventory(pinned, newest, ahead, Ref("etcd"))
    oldest = min(members.values(), key=lambda version: version.release)
    where = f" on {listed(sorted(node for node in members if members[node] == oldest))}"
    yield from _path(cluster.installer, run, oldest, pinned.minor if pinned else ahead, Ref("etcd"), where)


@host_check(
    codes=[PATCH_TOO_OLD, SKIPS_A_MINOR, WILL_GO_BACK],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    roles=(ETCD,),
    probes=lambda run: [_PROBE],
)
def host_etcd_version(host: Host, run: Run) -> Events:
    """An etcd that Kubespray runs outside a pod is new enough for the minor of etcd that comes with the target."""
    host.require_access("etcd_version")
    if not host.installer.writes_from_inventory or not host.said("etcd_version"):
        raise NotApplicable(f"Applies where Kubespray has written {_ENVIRONMENT}.")
    found = re.search(r"\betcd v?(3)\.(\d{1,2})\.(\d{1,3})", " ".join(host.said("etcd_version")))
    if not found:
        raise NotCarried(f"The first line of {_ENVIRONMENT} does not give etcd's version.", "Run etcd --version there.")
    run.require_target()
    yield Examined(1)
    version = Version(int(found[1]), int(found[2]), int(found[3]))
    pinned = parse_version(str(host.inventory.variable(_VARIABLE) or ""))
    ahead = etcd_minor_ahead(run, host.installer)
    if pinned:
        yield from _pinned_by_inventory(pinned, version, ahead, host.subject("etcd"))
    yield from _path(host.installer, run, version, pinned.minor if pinned else ahead, host.subject("etcd"), "")


def _pinned_by_inventory(pinned: Version, running: Version, ahead: int, subject: Ref) -> Events:
    if pinned.series < running.series:
        message = f"etcd is {running}, and {_VARIABLE} would take it back to {pinned}, which refuses the newer data."
        fix = by_hand(f"Remove {_VARIABLE} from Kubespray's inventory, or set it to {running} or later.")
        yield Finding(WILL_GO_BACK, status=FAIL, subject=subject, message=message, fix=fix, shared_fault="etcd")
    elif pinned.minor < ahead:
        yield Advice(f"{_VARIABLE} holds etcd at {pinned}, while the target comes with 3.{ahead}.")


def _held_back(run: Run, pinned: Version, ahead: int) -> Finding | Advice:
    state = f"etcd.local.imageTag in kubeadm-config holds etcd at {pinned}, while the target comes with 3.{ahead}."
    if pinned.minor >= etcd_minor(KUBEADM_NEEDS, minor_ahead(run)):
        return Advice(state)
    message = f"{state} Its kubeadm gives etcd flags that 3.{pinned.minor} does not start with.{assumption(run)}"
    purpose = "Take a snapshot of etcd. Then remove etcd.local.imageTag, so that kubeadm chooses the version."
    unpin = r"/^etcd:/,/^[a-z]/{/^ +imageTag:/d}"
    fix = edit_config_map("kubectl", "kube-system", "kubeadm-config", "ClusterConfiguration", unpin, purpose=purpose)
    return Finding(PINNED_TOO_OLD, status=severity(run), subject=Ref("etcd"), message=message, fix=fix)


def _path(installer: Installer, run: Run, version: Version, ahead: int, subject: Ref, where: str) -> Events:
    if version.major != 3 or version.minor >= ahead:
        return
    state = f"etcd is {version}{where}, and the upgrade to {run.target} brings etcd 3.{ahead}."
    if version.minor + 1 < ahead:
        message = f"{state} etcd moves only one minor at a time.{assumption(run)}"
        fix = installer.upgrade_etcd(f"the last 3.{version.minor + 1}")
        yield Finding(
            SKIPS_A_MINOR, status=severity(run), subject=subject, message=message, fix=fix, shared_fault="etcd"
        )
    elif (step := STEPS.get(ahead)) and step.recommended.is_after(version):
        unsafe = step.safe.is_after(version)
        stops = unsafe and subject.machine != ""
        # Most clusters are below it, so a mere risk waits until the target is meant.
        if stops or (unsafe and run.target_origin != NEXT_MINOR):
            message = f"{state} From below {step.safe}, {step.risk}."
            message += f" Kubespray stops there.{assumption(run)}" if stops else ""
            # Kubespray asks for no more, and may have no checksum for a later one.
            wanted = step.safe if installer.writes_from_inventory else step.recommended
            fix = installer.upgrade_etcd(f"{wanted} or a later 3.{version.minor}")
            status = severity(run) if stops else WARN
            yield Finding(PATCH_TOO_OLD, status=status, subject=subject, message=message, fix=fix, shared_fault="etcd")
        else:
            yield Advice(f"{state} etcd's makers ask for {step.recommended} or later first.")
