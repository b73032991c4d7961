"""A row of the table that turns a known line into its cause and its fix.

Texts may use the pattern's named groups, and {cli}, {unit} (the speaker's, or else the kubelet's) and {namespace}.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...api import PROGRAMS, Fix, Installer, Part, Place, Ref, by_hand, command, shell


class Program(enum.Flag):
    """The kinds of program that print lines. A line is looked up only among those that its program can print."""

    KUBELET = enum.auto()
    RUNTIME = enum.auto()
    API_SERVER = enum.auto()
    ETCD = enum.auto()
    # The controller manager and the scheduler.
    CONTROLLERS = enum.auto()
    # Any other container: an add-on, an operator or a user's program.
    POD = enum.auto()
    SYSTEMD = enum.auto()
    # OpenShift 4's machine config daemon, and the tools that it runs.
    MACHINE_CONFIG = enum.auto()
    IGNITION = enum.auto()
    # The installer's scripts on OpenShift 4's bootstrap host.
    BOOTSTRAP = enum.auto()

    # The kubelet passes on the runtime's errors, in its journal and in its node's status.
    NODE = KUBELET | RUNTIME
    CONTROL_PLANE = API_SERVER | ETCD | CONTROLLERS
    CONTAINER = CONTROL_PLANE | POD
    # An object's status or Event passes on the words of any of these.
    STATUS = NODE | CONTAINER
    ANY = STATUS | SYSTEMD | MACHINE_CONFIG | IGNITION | BOOTSTRAP


@dataclass(frozen=True)
class Speaker:
    """Who said the line, as far as the fix depends on it."""

    installer: Installer
    cli: str = "kubectl"
    part: Part | None = None
    # For a pod.
    workload: Ref | None = None
    # For a line from a journal.
    unit: str = ""

    @property
    def names(self) -> dict[str, str]:
        unit = self.unit or self.installer.kubelet_unit
        return {"cli": self.cli, "unit": unit, "namespace": self.workload.namespace if self.workload else "default"}


FixTemplate = Callable[[Speaker, Mapping[str, str]], Fix]


@dataclass(frozen=True)
class Signature:
    name: str
    # The project that prints the line, and where in it.
    source: str
    pattern: str
    cause: str
    fix: FixTemplate
    # The parts whose fault, if another check finds one, is the deeper cause.
    follows: tuple[Part, ...] = ()
    # Whether the line only says that something else is broken, so that any other known line is better.
    symptom: bool = False
    printed_by: Program = Program.ANY


def do(advice: str, *commands: str) -> FixTemplate:
    """The same fix under every installer."""

    def fix(_speaker: Speaker, names: Mapping[str, str]) -> Fix:
        words = {name: command(value) for name, value in names.items()}
        steps = (shell(line.format_map(words), on=Place.CLIENT if "{cli}" in line else Place.HOST) for line in commands)
        return sum(steps, by_hand(advice.format_map(names)))

    return fix


def change_flags(change: str) -> FixTemplate:
    """A change to the arguments of the program that printed the line, made where the installer keeps them."""
    return lambda speaker, names: _change(speaker, change.format_map(names), in_file=False)


def change_config(change: str) -> FixTemplate:
    """The same, but for a kubelet it is in the configuration file."""
    return lambda speaker, names: _change(speaker, change.format_map(names), in_file=True)


def by_installer(default: FixTemplate, **fixes: FixTemplate) -> FixTemplate:
    """The keywords are installers' names, in lower case and without blanks."""
    return lambda speaker, names: fixes.get(speaker.installer.name.lower().replace(" ", ""), default)(speaker, names)


def renew_certificates(speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    if speaker.workload and speaker.part not in PROGRAMS:
        return by_hand(
            "Renew the certificate of the server that the line names. If it is not yet valid, correct the clock."
        )
    return speaker.installer.renew_certificates()


def _change(speaker: Speaker, change: str, in_file: bool) -> Fix:
    if speaker.part in (*PROGRAMS, Part.SERVICE_PROXY):
        return speaker.installer.change(speaker.part, change)
    if speaker.workload:
        return by_hand(f"{change} in {speaker.workload}, or in the chart or manifest that it comes from.")
    if speaker.part is not Part.KUBELET:
        return by_hand(f"{change} in the service's unit or configuration, and restart it.")
    return speaker.installer.change(Part.KUBELET, change, in_file)
