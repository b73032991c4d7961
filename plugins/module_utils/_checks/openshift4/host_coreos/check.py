"""What the next boot of an OpenShift 4 node needs of its machine. The API shows none of it."""

from __future__ import annotations

import re

from ...._releases.openshift import System, system_of
from ...api import FAIL, MASTER, NODE, OPENSHIFT4, PRE, WARN, Code, Events, Examined, Finding, Gap, Host, Note, Place
from ...api import Run, Version, by_hand, excerpt, host_check, listed, parse_version, probes, risk, shell, shell_file
from ...api import verify
from ...common.hosts.basics import each_of, host_finding, is_about_to_be_upgraded
from ...common.signatures.openshift import PULL_SECRET, repair_pull_secret
from ...common.target.versions import is_numbered_for
from .boot_loader import NO_BOOT_CONFIG, boot_loader, boot_probes

_OS_RELEASE = "/etc/os-release"
_OF_OKD = re.compile(r"""^ID=["']?(?:centos|scos|fedora)\b""", re.MULTILINE)
_OWN_RELEASE = re.compile(r"""^OPENSHIFT_VERSION=["']?([\d.]+)""", re.MULTILINE)
# RHEL 9 needs POWER9 or z14. These machine numbers are those of the zEC12 and the z13.
_OLD_IBM = re.compile(r"POWER[78]|machine = (?:282[78]|296[45])")

CPU_TOO_OLD = Code(
    "cpu_too_old",
    "The target's operating system needs a newer CPU than the host has, so the host would not boot after its update. "
    "OpenShift needs x86-64-v2 from 4.13, and OKD needs x86-64-v3 from 4.20.",
    severity=[FAIL, WARN],
    fix="Give the virtual machine a newer CPU model, or replace the machine, before the update.",
)
BAD_PULL_SECRET = Code(
    "bad_pull_secret",
    "A login in the pull secret is not a user and a password in base64. Some releases refuse the whole secret then, "
    "and cannot fetch the node's new system image.",
    severity=[WARN],
    fix="Correct or remove that login in the Secret pull-secret of openshift-config.",
)


def _probes(run: Run) -> list[str]:
    facts = probes.block(shell_file(__file__, "probe.sh"), PULL_SECRET=PULL_SECRET)
    return [*boot_probes(), *([probes.read(_OS_RELEASE), facts] if run.phase == PRE else [])]


@host_check(
    codes=[CPU_TOO_OLD, NO_BOOT_CONFIG, BAD_PULL_SECRET], platforms=(OPENSHIFT4,), roles=(MASTER, NODE), probes=_probes
)
def host_coreos(host: Host, run: Run) -> Events:
    """The boot loader has its configuration. Beforehand, the CPU suits the target and the pull secret can be read."""
    ahead = [_cpu(host, run), _pull_secret(host)] if is_about_to_be_upgraded(host, run) else []
    yield from each_of([boot_loader(host), *ahead])


def _cpu(host: Host, run: Run) -> Events:
    os_release = host.text(_OS_RELEASE) or ""
    own = parse_version(found[1]) if (found := _OWN_RELEASE.search(os_release)) else None
    target = run.target or (own.next_minor() if own else None)
    if not target or not is_numbered_for(target, OPENSHIFT4):
        yield Note("The CPU was not judged, since the target is not known.")
        return
    system = system_of(target, is_okd=bool(_OF_OKD.search(os_release)))
    if system is None:
        return
    host.require_access("cpu")
    if (line := host.sent("coreos cpu").get("")) is None:
        yield Gap(f"There is no /proc/cpuinfo to show whether the CPU can run {system.name}.")
        return
    yield Examined(1)
    if line.startswith("flags") and (missing := sorted(system.cpu_flags - set(line.split()))):
        yield _too_old(host, run, target, system, f"{system.cpu_level}. This one lacks {listed(missing, 20)}")
    elif _OLD_IBM.search(line):
        yield _too_old(host, run, target, system, "POWER9 or z14. This one is older")


def _too_old(host: Host, run: Run, target: Version, system: System, need: str) -> Finding:
    message = (
        f"{target} runs on {system.name}, which needs a CPU of {need}, so the host would not boot after its update."
    )
    if not run.target:
        message += f" No target was given, so {target} is assumed."
    fix = risk("The machine must be powered off. Drain it first, and take the masters one at a time.")
    fix += by_hand(
        "If it is a virtual machine, its hypervisor may hide what the real CPU has: set its CPU type to host, or raise "
        "the cluster's EVC mode, and then power it off and on. Otherwise replace the machine, or stay on this minor."
    )
    fix += verify(shell("lscpu", on=Place.HOST, purpose="It shows the CPU's model and flags."))
    return host_finding(host, CPU_TOO_OLD, FAIL if run.target else WARN, "cpu", message, fix)


def _pull_secret(host: Host) -> Events:
    host.require_access("logins")
    if registries := sorted(excerpt(name, 100) for name in host.said("coreos_bad_login")):
        message = (
            f"The pull secret's login for {listed(registries)} is not a user and a password in base64. Some releases "
            "refuse the whole secret for that, and then cannot fetch the node's new system image."
        )
        yield host_finding(
            host, BAD_PULL_SECRET, WARN, PULL_SECRET, message, repair_pull_secret(listed(registries, 10))
        )
