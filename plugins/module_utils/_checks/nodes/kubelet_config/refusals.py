"""The flags and feature gates on a host that its kubelet, or the next one, refuses."""

from __future__ import annotations

import re

from ...._releases.flags import DOCKERSHIM, KUBELET
from ...._releases.known import KNOWN_THROUGH
from ...._releases.kubeadm import STRIPPED_KUBELET_FLAGS
from ...api import Advice, Events, Finding, Gap, Host, Part, Run, by_hand
from ...common.hosts.basics import is_about_to_be_upgraded
from ...common.settings.refusals import REMOVED_FLAG, Refusal, flags_of_config, gates_in, refusals
from ..kubelet.files import Kubelet
from ..kubelet.release import Release, releases
from ..node_runtime import DOCKER

KUBEADM_FLAGS, KUBESPRAY_FLAGS = "/var/lib/kubelet/kubeadm-flags.env", "/etc/kubernetes/kubelet.env"
_KUBESPRAY_CUSTOM_FLAGS = ("kubelet_custom_flags", "kubelet_node_custom_flags")


def refused_settings(host: Host, run: Run, kubelet: Kubelet) -> Events:
    known, upgrading = releases(host, run), is_about_to_be_upgraded(host, run)
    seen: set[tuple[str, str]] = set()
    for release in known:
        for refusal in _refusals(kubelet, release.version.minor):
            if (refusal.name, refusal.source) in seen or (upgrading and _kubeadm_strips(run, refusal)):
                continue
            seen.add((refusal.name, refusal.source))
            if release.replaced:
                yield Advice(f"See that the new nodes do not get {refusal.what}. {refusal.reason}.")
            elif not release.installed and refusal.source == KUBESPRAY_FLAGS and refusal.code is REMOVED_FLAG:
                yield from _kubesprays_flag(host, refusal, release)
            else:
                yield _finding(host, kubelet, refusal, release)
    if not known and not host.installer.managed:
        for refusal in refusals(KUBELET, kubelet.given, KNOWN_THROUGH[1]):
            if not (upgrading and refusal.source == KUBEADM_FLAGS and refusal.name in STRIPPED_KUBELET_FLAGS):
                yield Gap(
                    f"The kubelet has {refusal.what}, which 1.{refusal.since} refuses. Its next version is not known.",
                    "Set upgrade_guard_target_version, in quotes.",
                )


def _refusals(kubelet: Kubelet, minor: int) -> list[Refusal]:
    """The kubelet loads its main file alone first, so no drop-in or flag can undo a locked gate in it."""
    main = (file for file in kubelet.files if file.flag.name == "--config")
    gates = [flag for file in main for flag in flags_of_config(file.document, file.path) if gates_in([flag])]
    return [*refusals(KUBELET, kubelet.given, minor), *refusals(KUBELET, gates, minor)]


def _kubeadm_strips(run: Run, refusal: Refusal) -> bool:
    minor = STRIPPED_KUBELET_FLAGS.get(refusal.name)
    return refusal.source == KUBEADM_FLAGS and run.target is not None and run.target.minor == minor


def _finding(host: Host, kubelet: Kubelet, refusal: Refusal, release: Release) -> Finding:
    subject = host.subject(f"{refusal.source}:{refusal.name}")
    of_dockershim = refusal.name[2:] in DOCKERSHIM.split()
    return Finding(
        refusal.code,
        status=release.status,
        subject=subject,
        message=f"{refusal.source} gives the kubelet {refusal.what}. {refusal.reason}, so kubelet {release.version} "
        "will not start.",
        fix=_remedy(host, kubelet, refusal),
        details={"nodes": [host.hostname], "flag": refusal.name, "removed_in": f"1.{refusal.since}"},
        affects=release.affects(host, subject),
        depends_on={DOCKER if of_dockershim else refusal.setting},
        shared_fault="dockershim" if of_dockershim else refusal.name,
    )


def _remedy(host: Host, kubelet: Kubelet, refusal: Refusal) -> str:
    file = next((file for file in kubelet.files if file.path == refusal.source), None)
    if file and file.flag.name == "--config" and host.installer.rewrites_manifests:
        return host.installer.change(Part.KUBELET, refusal.change, in_file=True)
    if not file and host.installer.rewrites_manifests and not host.installer.reads_stored_config:
        return host.installer.change(Part.KUBELET, refusal.change)
    return by_hand(f"{refusal.change} from {refusal.source}.") + host.installer.restart_kubelet()


def _kubesprays_flag(host: Host, refusal: Refusal, release: Release) -> Events:
    """Kubespray writes its file anew for the target, so only what the inventory adds to it stays."""
    name, version = refusal.name, release.version
    for variable in _KUBESPRAY_CUSTOM_FLAGS:
        if name in re.findall(r"--[\w-]+", str(host.inventory.variable(variable) or "")):
            yield Finding(
                REMOVED_FLAG,
                status=release.status,
                subject=host.subject(f"{variable}:{name}"),
                message=f"{variable} gives the kubelet {refusal.what}. {refusal.reason}, so kubelet {version} will not start.",
                fix=f"{refusal.change} from {variable} in Kubespray's inventory.",
                details={"nodes": [host.hostname], "flag": name},
                affects={host.subject(name)},
                shared_fault=name,
            )
            return
    yield Advice(f"{name} is in {refusal.source}, which Kubespray writes anew for {version}.")
