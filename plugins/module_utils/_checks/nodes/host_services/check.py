"""The services that a host's role needs, and the files that they need to start."""

from __future__ import annotations

import re
from dataclasses import replace

from ...api import ABSENT, FAIL, NODE, OPENSHIFT3, OPENSHIFT4, POST, WARN, Code, Effect, Events, Examined, Finding, Gap
from ...api import Host, Moment, Place, Run, by_hand, command, host_check, listed, parse_version, probes, shell
from ...api import shell_file, stays_behind, verify
from ...common.hosts import units
from ...common.hosts.basics import RESTART_PATIENCE, each_of, or_else, seconds_for, time_limit
from .dead_units import INACTIVE, failed_in_copies, inactive
from .states import BUNDLES, CLUSTER_UNITS, KUBELETS, OTHERS, RUNTIMES, Unit, loaded_units, state_probes

NOT_RESTARTED = Code(
    "not_restarted",
    "A new kubelet is installed, but the old one still runs because it was never restarted.",
    effects=[Effect.NOT_RESTARTED],
    severity=[FAIL, WARN],
    fix="Once the control plane is at that version, drain the node and restart the kubelet.",
)
NOT_ENABLED = Code(
    "not_enabled",
    "The kubelet runs, but its unit is disabled, so the node would not come back from a reboot.",
    severity=[WARN],
    fix="Enable the unit.",
)
NO_ENVIRONMENT_FILE = Code(
    "no_environment_file",
    "An enabled unit needs an EnvironmentFile that does not exist, so systemd will not start it again.",
    effects=[Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Restore the file or, if the unit is a leftover, disable the unit.",
)


def _probes(run: Run) -> list[str]:
    return [
        units.functions(),
        probes.block(shell_file(__file__, "environment_files.sh")),
        *state_probes(seconds_for(run)),
    ]


@host_check(
    codes=[INACTIVE, NOT_RESTARTED, NOT_ENABLED, NO_ENVIRONMENT_FILE],
    options=time_limit(30),
    probes=_probes,
    moments=[Moment.BEFORE_DRAIN, Moment.DRAINED, Moment.AFTER_NODE],
)
def host_services(host: Host, run: Run) -> Events:
    """The kubelet and the runtime are active, or else why not, and every enabled unit has its environment files."""
    unseen = Gap(
        "The host has none of a cluster's services.", "If it is no part of the cluster, leave it out of the play."
    )
    yield from or_else(each_of([_environment_files(host), _states(host), _not_restarted(host, run)]), unseen)


def _environment_files(host: Host) -> Events:
    states = host.said("environment")
    for unit, settings in units.units_sent(host, "enabled units").items():
        ours = unit.removesuffix(".service") in CLUSTER_UNITS
        # Another unit may be meant never to start here, and a capture need not hold its files.
        if not ours and (not host.running or any(key.startswith("Condition") for key, _, _ in settings)):
            continue
        yield Examined(1)
        for key, path, source in settings:
            # Specifiers and globs are systemd's to expand, and files under /run are made at boot.
            if key == "EnvironmentFile" and states.get(path) == ABSENT and not re.search(r"[%*?[]|^(/var)?/run/", path):
                yield Finding(
                    NO_ENVIRONMENT_FILE,
                    status=FAIL if ours else WARN,
                    subject=host.subject(path),
                    message=f"{unit} needs the environment file {path}, which does not exist. "
                    "The service will not start again after a restart or a reboot.",
                    fix=shell(command("systemctl", "cat", "--no-pager", "--", unit), on=Place.HOST)
                    + by_hand(f"Restore {path} or, if the unit is a leftover, disable it."),
                    details={"nodes": [host.hostname], "unit": unit, "named_in": source},
                    affects={host.subject(unit)},
                )
    if not host.running:
        host.require_access("services")


def _states(host: Host) -> Events:
    yield from failed_in_copies(host)
    loaded = loaded_units(host)
    bundles = [name for name in BUNDLES if name in loaded]
    if any(loaded[name].enabled or loaded[name].active != "inactive" for name in bundles):
        yield from _one_of(host, loaded, BUNDLES, "kubelet")
    elif NODE in host.roles or host.platform == OPENSHIFT4:
        yield from _one_of(host, loaded, KUBELETS, "kubelet")
        runtimes = ("crio",) if host.platform == OPENSHIFT4 else RUNTIMES
        yield from _one_of(host, loaded, runtimes, "container runtime")
    # OpenShift 3's nodes resolve every name through their own dnsmasq.
    for name in (*OTHERS, *(["dnsmasq"] if host.platform == OPENSHIFT3 else [])):
        if name in loaded and (loaded[name].enabled or not (loaded[name].file_state or host.running)):
            yield Examined(1)
            if not loaded[name].runs:
                yield inactive(host, name, loaded[name].state, "It is enabled, so the cluster relies on it.")


def _one_of(host: Host, loaded: dict[str, Unit], names: tuple[str, ...], what: str) -> Events:
    """Hosts keep units that they no longer use, so one active unit of a kind is enough."""
    present = [loaded[name] for name in names if name in loaded]
    if not present:
        yield Gap(f"The host has no {what} unit of a known name ({listed(names, 4)}).", f"Check the {what} by hand.")
        return
    yield Examined(1)
    running, stopped = [unit for unit in present if unit.runs], [unit for unit in present if not unit.runs]
    # docker needs a containerd, which is no runtime of the kubelet's on OpenShift 3.
    if host.platform == OPENSHIFT3 and [unit.name for unit in running] == ["containerd"]:
        running = []
    if not running:
        unit = min(stopped or present, key=lambda unit: (not unit.enabled, unit.active == "inactive"))
        # An sosreport does not show what starts a unit, and other units often start a runtime.
        disabled = unit.file_state == "disabled" and (not unit.has_starter or (what == "kubelet" and not host.running))
        yield inactive(host, unit.name, unit.state, f"Without its {what}, the node can start no pod.", disabled)
    elif what != "kubelet":
        # The one that runs may be a leftover, beside the one that the kubelet uses.
        for unit in (unit for unit in stopped if unit.enabled and unit.active != "inactive"):
            stake = f"{running[0].name}.service runs, but if the kubelet uses {unit.name}, the node can start no pod."
            yield replace(inactive(host, unit.name, unit.state, stake), status=WARN)
    elif running[0].file_state == "disabled" and not running[0].has_starter:
        yield Finding(
            NOT_ENABLED,
            status=WARN,
            subject=host.subject(f"{running[0].name}.service"),
            message=f"{running[0].name}.service runs but is disabled, so the node would not come back from a reboot.",
            fix=shell(f"systemctl enable {running[0].name}", on=Place.HOST)
            + verify(shell(f"systemctl is-enabled {running[0].name}", on=Place.HOST)),
            details={"nodes": [host.hostname]},
        )


def _not_restarted(host: Host, run: Run) -> Events:
    """The probe asks for the running kubelet's version only where its file has been replaced."""
    word = re.search(r"\bv\d+\.\d+\.\d+", host.sent("running kubelet").get("", ""))
    running, installed = parse_version(word[0]) if word else None, host.version
    if not running or not installed or running.release == installed.release:
        return
    is_goal = run.target is not None and run.target.takes(installed) and run.target.is_after(running)
    due = is_goal and run.phase == POST and not stays_behind(host, run)
    yield Finding(
        NOT_RESTARTED,
        status=FAIL if due else WARN,
        subject=host.subject("kubelet.service"),
        message=f"Kubelet {installed} is installed, but {running} still runs: it has not been restarted.",
        fix=host.installer.restart_kubelet(
            f"Once the control plane is at {installed} or later, and the node is drained."
        ),
        details={"nodes": [host.hostname], "installed": str(installed), "running": str(running)},
        patience=RESTART_PATIENCE if due else 0,
        shared_fault=str(installed),
    )
