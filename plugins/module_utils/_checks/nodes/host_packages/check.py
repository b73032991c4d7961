"""Installed packages agree, and the target's packages and images can be had."""

from __future__ import annotations

import re
from dataclasses import replace

from ...._evidence.script import compact
from ...api import ETCD, FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, OPENSHIFT4, POST, PRE, WARN, Events, Examined
from ...api import Finding, Gap, Host, NotApplicable, NotCarried, Note, Option, Run, Version, host_check, listed
from ...api import parse_version, probes, stays_behind
from ...common.hosts.basics import each_of, is_about_to_be_upgraded, seconds_for, time_limit
from ...common.target.versions import stated_target
from .codes import IMAGE_UNAVAILABLE, MIXED_VERSIONS, NOT_UPGRADED, PACKAGE_UNAVAILABLE
from .images import image_probes, judge_images

_PARTS = ("", "-master", "-node", "-clients", "-hyperkube", "-sdn-ovs")
_OPENSHIFT = [f"{name}{part}" for name in ("atomic-openshift", "origin") for part in _PARTS]
_DPKG_STATUS = "/var/lib/dpkg/status"
_RPM = rf'rpm -q --qf "%{{NAME}} %{{VERSION}}\n" kubelet kubeadm {" ".join(_OPENSHIFT)}'
_DPKG = r'dpkg-query -W -f "\${Package} \${Version} \${Status}\n" kubelet kubeadm | grep " installed$"'
_APT = "apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= madison kubelet kubeadm"
# yum and dnf write locks, logs and caches even when told to use only the cache, so their metadata is read directly.
_YUM = compact(r"""
for id in $(awk "/^\[/ {id = substr(\$1, 2, length(\$1) - 2); on[id] = 1}
  /^enabled *= *(0|[Ff]alse|no)/ {on[id] = 0} END {for (id in on) if (on[id]) print id}" \
  "$R"/etc/yum.repos.d/*.repo); do
  seen=uncached
  for f in "$R"/var/cache/yum/*/*/"$id"/gen/primary_db.sqlite "$R"/var/cache/yum/*/*/"$id"/*primary.xml.gz \
    "$R"/var/cache/*dnf*/"$id"-????????????????/repodata/*primary.xml.*; do
    case $f in *.gz) z=gzip;; *.xz) z=xz;; *.zst) z=zstd;; *.zck) z=unzck;; *.sqlite) z=tr;; *) continue;; esac
    [ -r "$f" ] && command -v $z >/dev/null || continue
    seen=cached
    case $z in tr) tr "\000" "\n" <"$f";; unzck) unzck -c "$f";; *) $z -dc "$f";; esac |
      grep -aoE "(kubelet|kubeadm|(atomic-openshift|origin)-node)-[0-9]+\.[0-9]+\.[0-9]+-" | sort -u
  done
  echo "$seen $id"
done
""")
_VERSIONS = re.compile(r"^ *([a-z-]+?)(?: \| +| |-)(?:\d+:)?(\d+\.\d+\.\d+)", re.MULTILINE)


def _is_meant(run: Run) -> bool:
    """Nobody has set up repositories for a target that was only assumed."""
    return stated_target(run) is not None


def _probes(run: Run) -> list[str]:
    seconds = seconds_for(run)
    apt = [probes.run("installed", "dpkg-query", _DPKG, seconds)]
    yum = [probes.run("installed", "rpm", _RPM, seconds)]
    before = run.phase == PRE and _is_meant(run)
    if before and run.options["check_repositories"]:
        apt.append(probes.run("available", "apt-cache", _APT, seconds))
        yum.append(probes.run("available", "awk", _YUM, seconds))
    guard = "ug_has /etc/origin /etc/kubernetes /var/lib/kubelet && ! ug_has /etc/machine-config-daemon /etc/pivot"
    packages = "\n".join([f"if {guard}; then if ug_has {_DPKG_STATUS}; then", *apt, "else", *yum, "fi; fi"])
    return [probes.stat(_DPKG_STATUS), packages, *image_probes(run, run.target if before else None)]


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
        yield from _packages(host, replace(run, target=None))
    else:
        yield from each_of([_packages(host, run), judge_images(host)])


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
    if is_about_to_be_upgraded(host, run) and not _is_meant(run):
        yield Note("No target version was given, so its packages and images were not looked for.")
    elif run.target and host.commands("available"):
        yield from _availability(host, run.target, installed)


def _installed(host: Host) -> dict[str, Version]:
    # Flatcar has no package manager at all.
    if host.platform == KUBERNETES and host.said("missing").get("installed") == "rpm":
        return {}
    text = host.output("installed").text
    installed = dict(_versions(text))
    if not installed and re.search(r"^(error|dpkg-query: error)", text, re.MULTILINE):
        raise NotCarried("The package database could not be read.", "rpm -q kubelet || dpkg -s kubelet")
    return installed


def _agreement(host: Host, run: Run, installed: dict[str, Version]) -> Events:
    versions = listed((f"{name} {version}" for name, version in installed.items()), 6)
    details = {"nodes": [host.hostname], "installed": {name: str(version) for name, version in installed.items()}}
    remedy = "Run the upgrade again for this host, so that it finishes."
    behind = run.target and _is_meant(run) and any(run.target.is_after(version) for version in installed.values())
    # A bastion or a separate etcd host may have the packages too, and no upgrade touches them.
    if run.phase == POST and behind and host.roles & {MASTER, NODE}:
        message = f"The target is {run.target}, but this host has {versions}."
        if not host.roles & {MASTER, ETCD}:
            remedy += " If workers are to stay old for now, set upgrade_guard_scope=control_plane."
        yield Finding(
            NOT_UPGRADED, status=FAIL, subject=host.subject("packages"), message=message, fix=remedy, details=details
        )
        return
    if host.platform == KUBERNETES:
        # kubeadm is upgraded first, and its patch level is free.
        kubeadm, kubelet = installed.get("kubeadm"), installed.get("kubelet")
        lead = kubeadm.minor - kubelet.minor if kubeadm and kubelet else 0
        mixed = lead not in ((0, 1) if run.phase == PRE else (0,))
    else:
        mixed = len(set(installed.values())) > 1
    if mixed:
        # Before an upgrade, running it is the cure.
        stops = run.phase == POST and host.platform == OPENSHIFT3
        message = f"The host has {versions}. An upgrade stopped half way, or some were updated by hand."
        yield Finding(
            MIXED_VERSIONS,
            status=FAIL if stops else WARN,
            subject=host.subject("packages"),
            message=message,
            fix=remedy,
            details=details,
        )


def _availability(host: Host, target: Version, installed: dict[str, Version]) -> Events:
    text = host.output("available").text
    offered = [*_versions(text), *installed.items()]
    wanted = [name for name in installed if name.startswith("kube") or name.endswith("-node")]
    missing = [
        name for name in wanted if not any(name == other and target.takes(version) for other, version in offered)
    ]
    if not missing:
        return
    uncached = re.findall(r"^uncached (\S+)", text, re.MULTILINE)
    refresh = "apt-get update" if host.exists(_DPKG_STATUS) else "yum makecache"
    if uncached or not text.strip():
        which = f" for {listed(uncached)}" if uncached else ""
        yield Gap(f"No package metadata is cached{which}, so {target} could not be looked for.", refresh)
        return
    series = f"{target.major}.{target.minor}"
    message = f"The cached metadata of the enabled repositories has no {listed(missing)} {target}"
    if any(version.series == target.series for _, version in _versions(text)):
        status, remedy = WARN, refresh
        message += f", only other releases of {series}. The cache is old, or the target is wrong."
    else:
        # Changing the repository is a step of a kubeadm upgrade. openshift-ansible wants it done beforehand.
        status = FAIL if host.platform == OPENSHIFT3 else WARN
        remedy = f"# Enable the repository for {series}, then:\n{refresh}"
        message += ", so the upgrade cannot install it."
    details = {"nodes": [host.hostname], "packages": missing}
    yield Finding(
        PACKAGE_UNAVAILABLE,
        status=status,
        subject=host.subject("packages"),
        message=message,
        fix=remedy,
        details=details,
    )
