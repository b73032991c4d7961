"""A row of the table that turns a known line into its cause and its fix.

A fix may use the patterns' named groups, and {cli}, {unit} (the speaker's, or else the kubelet's) and {namespace}.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...api import PROGRAMS, Change, Fix, Installer, Part, Place, Ref, by_hand, command, risk, shell
from ..hosts.repairs import restart_unit


class Program(enum.Flag):
    """The kinds of program that print lines. A line is looked up only among those that its program can print."""

    KUBELET = enum.auto()
    RUNTIME = enum.auto()
    # Either of them, saying why one pod does not start. That is never why they died themselves.
    POD_START = enum.auto()
    # k3s and RKE2, apart from the programs that they run.
    K3S = enum.auto()
    SYSTEMD = enum.auto()
    API_SERVER = enum.auto()
    ETCD = enum.auto()
    # The controller manager and the scheduler.
    CONTROLLERS = enum.auto()
    # Any other container: an add-on, an operator or a user's program.
    POD = enum.auto()
    MACHINE_CONFIG = enum.auto()
    # While OpenShift 4 is installed: Ignition, a host's scripts, the first control plane, and a kubelet that joins it.
    IGNITION = enum.auto()
    BOOTSTRAP = enum.auto()
    BOOTSTRAP_API = enum.auto()
    JOINING = enum.auto()
    # kubeadm and Ansible.
    UPGRADER = enum.auto()

    # The kubelet passes on the runtime's errors, in its journal and in its node's status.
    NODE = KUBELET | RUNTIME
    CONTROL_PLANE = API_SERVER | ETCD | CONTROLLERS
    CONTAINER = CONTROL_PLANE | POD
    # An object's status or Event passes on the words of any of these.
    STATUS = NODE | POD_START | CONTAINER
    # These pass on the API server's refusals.
    API_CLIENT = KUBELET | POD_START | API_SERVER | CONTROLLERS | POD | MACHINE_CONFIG
    # Of a cluster that has been installed.
    ANY = STATUS | K3S | SYSTEMD | MACHINE_CONFIG

    def prints(
        self,
        name: str,
        source: str,
        pattern: str | Sequence[str],
        cause: str,
        fix: FixTemplate,
        follows: tuple[Part, ...] = (),
        symptom: bool = False,
    ) -> Signature:
        return Signature(
            self, name, source, [pattern] if isinstance(pattern, str) else pattern, cause, fix, follows, symptom
        )


@dataclass(frozen=True)
class Signature:
    printed_by: Program
    name: str
    # The project that prints the line, and where in it.
    source: str
    # Each is searched for after the one before. That takes linear time, which joining them with .* does not.
    patterns: Sequence[str]
    # It may use the patterns' named groups.
    cause: str
    fix: FixTemplate
    # The parts whose fault, if another check finds one, is the deeper cause.
    follows: tuple[Part, ...]
    # Whether the line only says that something else is broken, so that any other known line is better.
    symptom: bool


@dataclass(frozen=True)
class Speaker:
    """Who said the line, as far as the fix depends on it."""

    installer: Installer
    cli: str = "kubectl"
    part: Part | None = None
    # For a pod.
    workload: Ref | None = None
    node: str = ""
    # For a line from a journal.
    unit: str = ""
    # Whether the cluster is still being installed.
    installing: bool = False

    @property
    def names(self) -> dict[str, str]:
        unit = self.unit or self.installer.kubelet_unit
        return {"cli": self.cli, "unit": unit, "namespace": self.workload.namespace if self.workload else "default"}


FixTemplate = Callable[[Speaker, Mapping[str, str]], Fix]


def do(advice: str, *commands: str, on_node: Sequence[str] = (), restart: str = "", warning: str = "") -> FixTemplate:
    """Advice, commands for the speaker's machine and the `restart` of a unit there, then commands for a client."""

    def fix(speaker: Speaker, names: Mapping[str, str]) -> Fix:
        words = {name: command(value) for name, value in names.items()}
        there = shell(*(line.format_map(words) for line in on_node), on=speaker.installer.place, machine=speaker.node)
        if restart:
            there += restart_unit(restart.format_map(names), speaker.installer.place, speaker.node)
        here = shell(*(line.format_map(words) for line in commands))
        return risk(warning) + by_hand(advice.format_map(names)) + there + here

    return fix


def when(holds: Callable[[Speaker], bool], fix: FixTemplate, otherwise: FixTemplate) -> FixTemplate:
    return lambda speaker, names: (fix if holds(speaker) else otherwise)(speaker, names)


def reads_stored_config(speaker: Speaker) -> bool:
    return speaker.installer.reads_stored_config


def installing(speaker: Speaker) -> bool:
    return speaker.installing


def change_setting(change: str, in_file: bool = False, removes: tuple[str, str] | None = None) -> FixTemplate:
    """A change to the speaker's flags, or `in_file` to a kubelet's configuration, where the installer keeps them.

    It is made exact where all that it does is to take one item out of one flag's list, which `removes` names.
    """

    def fix(speaker: Speaker, names: Mapping[str, str]) -> Fix:
        text = change.format_map(names)
        nodes = [speaker.node] if speaker.node else []
        is_placed = bool(nodes) or speaker.installer.place is Place.HOST or speaker.part is Part.SERVICE_PROXY
        exact = Change(text, removes[0], item=removes[1].format_map(names)) if removes and is_placed else text
        if speaker.part in (*PROGRAMS, Part.SERVICE_PROXY):
            return speaker.installer.change(speaker.part, exact, in_file, nodes)
        if speaker.workload:
            return by_hand(f"{text} in {speaker.workload}, or in the chart or manifest that it comes from.")
        if speaker.part is not Part.KUBELET:
            return by_hand(f"{text} in the service's unit or configuration, and restart it.")
        return speaker.installer.change(Part.KUBELET, exact, in_file, nodes)

    return fix


def renew_certificates(speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    if speaker.workload and speaker.part not in PROGRAMS:
        return by_hand(
            "Renew the certificate of the server that the line names. If it is not yet valid, correct the clock."
        )
    return speaker.installer.renew_certificates()
