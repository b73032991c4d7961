"""Installed packages agree, and the target's packages and images can be had."""

from __future__ import annotations

import contextlib
import re
from dataclasses import replace

from ...._evidence.installers.openshift import upgrade_playbook
from ...api import ETCD, FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, OPENSHIFT4, POST, PRE, WARN, Area, Code, Effect
from ...api import Events, Examined, Fix, Gap, Host, NotApplicable, NotCarried, Note, Option, Place, Run, Unreadable
from ...api import Version, by_hand, host_check, listed, parse_version, probes, shell, shell_file, stays_behind
from ...common.hosts.basics import each_of, host_finding, is_about_to_be_upgraded, or_else, seconds_for, time_limit
from ...common.openshift.openshift_ansible import is_on
from ...common.target.versions import stated_target
from .images import IMAGE_UNAVAILABLE, image_probes, judge_images

_PARTS = ("", "-master", "-node", "-clients", "-hyperkube", "-sdn-ovs")
_OPENSHIFT = [f"{name}{part}" for name in ("atomic-openshift", "origin") for part in _PARTS]
_DPKG_STATUS = "/var/lib/dpkg/status"
_RPM = rf'rpm -q --qf "%{{NAME}} %{{VERSION}}\n" kubelet kubeadm {" ".join(_OPENSHIFT)}'
_DPKG = r'dpkg-query -W -f "\${Package} \${Version} \${Status}\n" kubelet kubeadm | grep " installed$"'
_APT = "apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= madison kubelet kubeadm"
_VERSIONS = re.compile(r"^ *([a-z-]+?)(?: \| +| |-)(?:\d+:)?(\d+\.\d+\.\d+)", re.MULTILINE)

MIXED_VERSIONS = Code(
    "mixed_versions",
    "Packages that belong together are at different versions, because an upgrade stopped half way or some were "
    "updated by hand.",
    severity=[FAIL, WARN],
    fix="Run the upgrade again for this host, so that it finishes.",
)
NOT_UPGRADED = Code(
    "not_upgraded",
    "The host's packages, or its kubelet, are not at the target.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Upgrade this host. If workers are to stay old for now, set upgrade_guard_scope to control_plane.",
)
PACKAGE_UNAVAILABLE = Code(
    "package_unavailable",
    "No enabled repository has the target's packages, so the upgrade cannot install them.",
    severity=[FAIL, WARN],
    fix="Enable the repository of the target's minor on the host, and refresh the package cache.",
)


def _probes(run: Run) -> list[str]:
    seconds = seconds_for(run)
    apt = [probes.run("installed", "dpkg-query", _DPKG, seconds)]
    yum = [probes.run("installed", "rpm", _RPM, seconds)]
    # Nobody has set up repositories for a target that was only assumed.
    target = stated_target(run)
    before = run.phase == PRE and target
    if target and run.options["check_repositories"]:
        metadata = shell_file(__file__, "yum_metadata.sh")
        if before:
            apt.append(probes.run("available", "apt-cache", _APT, seconds))
        yum.append(probes.run("available", "awk", metadata if before else _if_behind(target, metadata), seconds))
    guard = "ug_has /etc/origin /etc/kubernetes /var/lib/kubelet && ! ug_has /etc/machine-config-daemon /etc/pivot"
    packages = "\n".join([f"if {guard}; then if ug_has {_DPKG_STATUS}; then", *apt, "else", *yum, "fi; fi"])
    return [probes.stat(_DPKG_STATUS), packages, *image_probes(run, run.target if before else None)]


def _if_behind(target: Version, script: str) -> str:
    """After an upgrade the metadata, which is large, is read only on a host that has packages of another release."""
    release = f"{target.major}.{target.minor}.{'' if target.patch is None else target.patch}"
    return f"if {_RPM} | grep -E '^[a-z-]+ [0-9]' | grep -qvF ' {release}'; then\n{script}\nfi"


@host_check(
    codes=[MIXED_VERSIONS, NOT_UPGRADED, PACKAGE_UNAVAILABLE, IMAGE_UNAVAILABLE],
    options={
        "check_repositories": Option(bool, True, "Whether the target's packages must be in the cached metadata."),
        "check_images": Option(bool, True, "Whether to look for the target's images."),
        "images": Option(list, (), "Further images that must be on the host or in their registry."),
        **time_limit(30),
    },
    probes=_probes,
)
def host_packages(host: Host, run: Run) -> Events:
    """Installed packages agree, and the target's packages and images are obtainable. Nothing is installed or pulled."""
    if host.platform == OPENSHIFT4 and not run.options["images"]:
        raise NotApplicable("OpenShift 4 brings its packages in the release image.")
    if host.platform is None and not run.options["images"]:
        raise NotApplicable("The host has no packages of OpenShift or Kubernetes.")
    host.require_running()
    if stays_behind(host, run):
        yield Note("This worker was not held to the target, since the scope is control_plane.")
        events = _packages(host, replace(run, target=None))
    else:
        events = each_of([_packages(host, run), judge_images(host)])
    unseen = Gap("Neither a package nor a kubelet says which version the host has.", "Check its version by hand.")
    yield from or_else(events, unseen)


def _versions(text: str) -> list[tuple[str, Version]]:
    return [(name, version) for name, word in _VERSIONS.findall(text) if (version := parse_version(word))]


def _packages(host: Host, run: Run) -> Events:
    if not host.commands("installed"):
        return
    installed = _installed(host)
    if not installed:
        yield Note("The cluster's programs were not installed from packages here.")
        if host.platform == KUBERNETES and host.version:
            yield Examined(1)
            yield from _agreement(host, run, {"kubelet": host.version})
        return
    yield Examined(len(installed))
    yield from _agreement(host, run, installed)
    if is_about_to_be_upgraded(host, run) and not stated_target(run):
        yield Note("No target version was given, so its packages and images were not looked for.")
    elif run.target and host.commands("available"):
        if run.phase == PRE:
            yield from _availability(host, run.target, installed, has_run=False)
        # Elsewhere the repository is changed only when the host's turn comes.
        elif host.platform == OPENSHIFT3 and _is_behind(host, run, installed):
            yield from _why_behind(host, run.target, installed)


def _is_behind(host: Host, run: Run, installed: dict[str, Version]) -> bool:
    # A bastion or a separate etcd host may have the packages too, and no upgrade touches them.
    target = stated_target(run)
    return bool(target and any(map(target.is_after, installed.values())) and host.roles & {MASTER, NODE})


def _why_behind(host: Host, target: Version, installed: dict[str, Version]) -> Events:
    """It only adds to a host that has failed already, so what cannot be seen goes unsaid."""
    with contextlib.suppress(NotCarried, Unreadable):
        events = _availability(host, target, installed, has_run=True)
        yield from (event for event in events if not isinstance(event, Gap))


def _installed(host: Host) -> dict[str, Version]:
    # Flatcar has no package manager at all.
    if host.platform == KUBERNETES and host.said("missing").get("installed") == "rpm":
        return {}
    text = host.output("installed").text
    installed = dict(_versions(text))
    if not installed and re.search(r"^(error|dpkg-query: error)", text, re.MULTILINE):
        look = shell("rpm -q kubelet || dpkg -s kubelet", on=Place.HOST)
        raise NotCarried("The package database could not be read.", look)
    return installed


def _agreement(host: Host, run: Run, installed: dict[str, Version]) -> Events:
    versions = listed((f"{name} {version}" for name, version in installed.items()), 6)
    shown = {name: str(version) for name, version in installed.items()}
    fix = _finish_upgrade(host, run)
    if run.phase == POST and _is_behind(host, run, installed):
        message = f"The target is {run.target}, but this host has {versions}."
        if not host.roles & {MASTER, ETCD}:
            fix += by_hand("If workers are to stay old for now, set upgrade_guard_scope=control_plane.")
        yield host_finding(host, NOT_UPGRADED, FAIL, "packages", message, fix, installed=shown)
        return
    if host.platform == KUBERNETES:
        # kubeadm is upgraded first, and its patch level is free.
        kubeadm, kubelet = installed.get("kubeadm"), installed.get("kubelet")
        lead = kubeadm.minor - kubelet.minor if kubeadm and kubelet else 0
        mixed = lead not in ((0, 1) if run.phase == PRE else (0,))
    else:
        mixed = len(set(installed.values())) > 1
    if mixed:
        # Before an upgrade it only warns, since that installs all of them anew.
        stops = run.phase == POST and host.platform == OPENSHIFT3
        message = f"The host has {versions}. An upgrade stopped half way, or some were updated by hand."
        yield host_finding(host, MIXED_VERSIONS, FAIL if stops else WARN, "packages", message, fix, installed=shown)


def _finish_upgrade(host: Host, run: Run) -> Fix:
    if run.phase == PRE:
        return by_hand(
            "If an earlier upgrade stopped on this host, finish that one first. Otherwise install the version that the "
            "cluster runs now of each of these."
        )
    purpose = "Run the upgrade again for this host, so that it finishes."
    if host.platform == OPENSHIFT3:
        return upgrade_playbook(stated_target(run), MASTER in host.roles, purpose)
    return by_hand(purpose) + host.installer.upgrade_node()


def _availability(host: Host, target: Version, installed: dict[str, Version], has_run: bool) -> Events:
    """Once the upgrade `has_run`, the repositories that openshift-ansible adds are among the host's."""
    text = host.output("available").text
    offered = [*_versions(text), *installed.items()]
    wanted = [name for name in installed if name.startswith("kube") or name.endswith("-node")]
    missing = [
        name for name in wanted if not any(name == other and target.takes(version) for other, version in offered)
    ]
    if not missing:
        return
    if not has_run and "origin-node" in missing and is_on(host, "openshift_enable_origin_repo", default=True):
        yield Note(f"No repository here has {target} yet. openshift-ansible adds CentOS's own when it starts.")
        return
    uncached = re.findall(r"^uncached (\S+)", text, re.MULTILINE)
    refresh = shell("apt-get update" if host.exists(_DPKG_STATUS) else "yum makecache", on=Place.HOST)
    if uncached or not text.strip():
        which = f" for {listed(uncached)}" if uncached else ""
        yield Gap(f"No package metadata is cached{which}, so {target} could not be looked for.", refresh)
        return
    series = f"{target.major}.{target.minor}"
    message = f"The cached metadata of the enabled repositories has no {listed(missing)} {target}"
    if any(version.series == target.series for _, version in _versions(text)):
        status, fix = WARN, refresh
        message += f", only other releases of {series}. The cache is old, or the target is wrong."
    else:
        # Changing the repository is a step of a kubeadm upgrade. openshift-ansible wants it done beforehand.
        may_be_added = not has_run and bool(host.inventory.variable("openshift_additional_repos"))
        status = FAIL if host.platform == OPENSHIFT3 and not may_be_added else WARN
        fix = by_hand(f"Enable the repository for {series}. {_repository(host, missing[0], series)}") + refresh
        message += ", so the upgrade cannot install it"
        message += " unless one of openshift_additional_repos has it." if may_be_added else "."
    yield host_finding(host, PACKAGE_UNAVAILABLE, status, "packages", message, fix, packages=missing)


def _repository(host: Host, package: str, series: str) -> str:
    if package.startswith("atomic-openshift"):
        return f"Red Hat's is rhel-7-server-ose-{series}-rpms. Disable that of the old release."
    if package.startswith("origin"):
        return "Add your mirror of it to /etc/yum.repos.d, or set openshift_enable_origin_repo=true."
    folder = "/etc/apt/sources.list.d" if host.exists(_DPKG_STATUS) else "/etc/yum.repos.d"
    return f"pkgs.k8s.io has one for each minor: write v{series} into its address, in its file in {folder}."
