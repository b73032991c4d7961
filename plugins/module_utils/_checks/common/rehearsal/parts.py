"""What the two checks of the rehearsal hand to the report, which runs the programs. None of it is secret."""

from __future__ import annotations

from dataclasses import replace
from typing import NoReturn, TypedDict

from ...._releases.kubeadm import OWN_FLAGS, is_own
from ...api import FAIL, WARN, Code, Effect, Installer, Json, NotApplicable, Run
from ..settings.configuration import Configuration
from ..settings.refusals import is_refused
from .secrets import public_document, public_value

ENABLED_BY = "target_programs"
NO_PROGRAMS = "Runs in a pre-check that has upgrade_guard_target_programs."
REFUSED = Code(
    "refused",
    "A program of the target refuses the settings that it will get, so it would not start after the upgrade.",
    [Effect.SETTING_REFUSED],
    severity=[FAIL, WARN],
    fix="Correct the setting that the program's own words name, at the place that the finding gives.",
)
WILL_CHANGE = Code(
    "will_change",
    "The target's kubeadm gives a program another file than the one that it runs with, so it may behave differently.",
    severity=[WARN],
    fix="See that the other file is meant. If it is not, correct the path in the ConfigMap kubeadm-config.",
)


class Given(TypedDict):
    """A Configuration, with stand-ins for its secrets."""

    program: str
    # Each with its name, its value and where it is written.
    flags: list[list[str]]
    # By path, in the order in which they apply.
    documents: dict[str, Json]
    surroundings: dict[str, str]
    origin: str
    node: str


class NamedFile(TypedDict):
    """A file that a flag names."""

    on_host: str
    # None if the host has no such file.
    text: str | None


class HostPart(TypedDict):
    installer: str
    kubelet: Given | None
    pods: list[Given]
    # By the program, and by the path that it sees.
    files: dict[str, dict[str, NamedFile]]
    # The text of kubeadm's patches, by their files' names.
    patches: dict[str, str]


class ClusterPart(TypedDict):
    installer: str
    pods: list[Given]
    # These two only where the upgrade writes the nodes' files from them.
    kubeadm: Json | None
    kubelet: Json | None
    proxy: Given | None
    corefile: str | None


def is_wanted(run: Run) -> bool:
    return ENABLED_BY in run.enabled and not run.diagnosing


def require_rehearsal(run: Run, installer: Installer) -> None:
    if installer.bundled or installer.managed:
        raise NotApplicable(f"{installer.name} brings programs and settings of its own.")
    if not is_wanted(run):
        raise NotApplicable(NO_PROGRAMS)


def leave_to_report() -> NoReturn:
    """Until the programs have answered, the check must not pass."""
    raise NotApplicable("The report runs the programs, if it has target_programs too.")


def given(configuration: Configuration) -> Given:
    return {
        "program": configuration.program,
        "flags": [[flag.name, public_value(flag.name, flag.value), flag.source] for flag in configuration.flags],
        "documents": {file.path: public_document(file.document) for file in configuration.files},
        "surroundings": {name: public_value("env.value", value) for name, value in configuration.surroundings.items()},
        "origin": configuration.origin,
        "node": configuration.node,
    }


def given_pod(pod: Configuration, run: Run, installer: Installer) -> Given:
    """Without the flags that the installer wrote itself, and will no longer write for the target."""

    def is_dropped(name: str, value: str) -> bool:
        if pod.program not in OWN_FLAGS or not installer.runs_kubeadm or not run.target:
            return False
        is_installers = is_own(pod.program, name, value) or name in installer.own_api_server_flags
        return is_installers and is_refused(pod.program, name, value, run.target.minor)

    return given(replace(pod, flags=tuple(flag for flag in pod.flags if not is_dropped(flag.name, flag.value))))
