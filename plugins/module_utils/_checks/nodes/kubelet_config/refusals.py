"""The flags and feature gates on a host that its kubelet, or the next one, refuses."""

from __future__ import annotations

import re
from dataclasses import replace

from ...._evidence.installers.kubeadm import Kubeadm
from ...._evidence.installers.kubespray import Kubespray
from ...._releases.flags import DOCKERSHIM
from ...._releases.known import KNOWN_THROUGH
from ...._releases.kubeadm import STRIPPED_KUBELET_FLAGS
from ...api import Advice, Change, Events, Finding, Fix, Gap, Host, Part, Run, by_hand
from ...common.hosts.basics import is_about_to_be_upgraded
from ...common.settings.configuration import Configuration
from ...common.settings.refusals import REMOVED_FLAG, Refusal, build_on, refusals
from ..kubelet.release import Release, releases
from ..node_runtime import DOCKER

_KUBESPRAY_CUSTOM_FLAGS = ("kubelet_custom_flags", "kubelet_node_custom_flags")


def refused_settings(host: Host, run: Run, kubelet: Configuration) -> Events:
    known, upgrading = releases(host, run), is_about_to_be_upgraded(host, run)
    installed = next((release.version for release in known if release.installed), None)
    ahead = known[-1].version.minor if known else KNOWN_THROUGH[1]
    for refusal in refusals(replace(kubelet, version=installed), ahead, host.installer, build_on(host)):
        stripped_by = STRIPPED_KUBELET_FLAGS.get(refusal.name) if refusal.source == Kubeadm.kubelet_flags else None
        if upgrading and stripped_by and (not known or (run.target and run.target.minor == stripped_by)):
            continue
        # Every stock node has that flag, and a kubelet that has died of it says so to host_services.
        if run.diagnosing and stripped_by and not known:
            continue
        if known:
            yield from _judge(host, kubelet, refusal, known[0 if refusal.already else -1])
        elif not host.installer.managed:
            yield Gap(
                f"The kubelet has {refusal.what}, which 1.{refusal.since} refuses. Its next version is not known.",
                "Set upgrade_guard_target_version, in quotes.",
            )


def _judge(host: Host, kubelet: Configuration, refusal: Refusal, release: Release) -> Events:
    if release.replaced:
        yield Advice(f"See that the new nodes do not get {refusal.what}. {refusal.reason}.")
    elif not release.installed and refusal.source == Kubespray.kubelet_flags and refusal.code is REMOVED_FLAG:
        yield from _inventorys_flag(host, refusal, release)
    else:
        yield _finding(host, kubelet, refusal, release)


def _finding(host: Host, kubelet: Configuration, refusal: Refusal, release: Release) -> Finding:
    subject = host.subject(f"{refusal.source}:{refusal.name}")
    of_dockershim = refusal.name[2:] in DOCKERSHIM.split()
    return Finding(
        refusal.code,
        status=release.status,
        subject=subject,
        message=f"{refusal.source} gives the kubelet {refusal.what}. {refusal.reason}, so kubelet {release.version} "
        f"will not start.{release.assumption}",
        fix=_fix(host, kubelet, refusal),
        details={"nodes": [host.hostname], "flag": refusal.name, "removed_in": f"1.{refusal.since}"},
        affects=release.affects(host, subject),
        depends_on={DOCKER if of_dockershim else refusal.setting},
        shared_fault="dockershim" if of_dockershim else refusal.name,
    )


def _fix(host: Host, kubelet: Configuration, refusal: Refusal) -> Fix:
    file = next((file for file in kubelet.files if file.path == refusal.source), None)
    if host.installer.reads_stored_config and isinstance(refusal.edit, Change):
        return host.installer.change(Part.KUBELET, refusal.edit, in_file=file is not None)
    if file and file.flag.name == "--config" and host.installer.rewrites_manifests:
        return host.installer.change(Part.KUBELET, refusal.change, in_file=True)
    if not file and host.installer.rewrites_manifests and not host.installer.reads_stored_config:
        return host.installer.change(Part.KUBELET, refusal.change)
    return by_hand(f"{refusal.change} from {refusal.source}.") + host.installer.restart_kubelet()


def _inventorys_flag(host: Host, refusal: Refusal, release: Release) -> Events:
    """Kubespray writes its file anew for the target, so only what the inventory adds to it stays."""
    name, version = refusal.name, release.version
    for variable in _KUBESPRAY_CUSTOM_FLAGS:
        if name in re.findall(r"--[\w-]+", str(host.inventory.variable(variable) or "")):
            yield Finding(
                REMOVED_FLAG,
                status=release.status,
                subject=host.subject(f"{variable}:{name}"),
                message=f"{variable} gives the kubelet {refusal.what}. {refusal.reason}, so kubelet {version} will "
                f"not start.{release.assumption}",
                fix=by_hand(f"{refusal.change} from {variable} in Kubespray's inventory."),
                details={"nodes": [host.hostname], "flag": name},
                affects={host.subject(name)},
                shared_fault=name,
            )
            return
    yield Advice(f"{name} is in {refusal.source}, which Kubespray writes anew for {version}.")
