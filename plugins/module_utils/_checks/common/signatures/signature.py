"""A row of the table that turns a known line into its cause and its fix.

Texts may use the pattern's named groups, and {cli}, {unit} (the speaker's, or else the kubelet's) and {namespace}.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...api import PROGRAMS, Installer, Part, Ref, command
from .. import remedies


@dataclass(frozen=True)
class Place:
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


Fix = Callable[[Place, Mapping[str, str]], str]


@dataclass(frozen=True)
class Signature:
    name: str
    # The project that prints the line, and where in it.
    source: str
    pattern: str
    cause: str
    fix: Fix
    # The parts whose fault, if another check finds one, is the deeper cause.
    follows: tuple[Part, ...] = ()
    # Whether the line only says that something else is broken, so that any other known line is better.
    symptom: bool = False


def do(advice: str, *commands: str) -> Fix:
    """The same fix under every installer."""

    def fix(_place: Place, names: Mapping[str, str]) -> str:
        words = {name: command(value) for name, value in names.items()}
        return remedies.steps(advice.format_map(names), *(line.format_map(words) for line in commands))

    return fix


def change_flags(change: str) -> Fix:
    """A change to the arguments of the program that printed the line, made where the installer keeps them."""
    return lambda place, names: _change(place, change.format_map(names), in_file=False)


def change_config(change: str) -> Fix:
    """The same, but for a kubelet it is in the configuration file."""
    return lambda place, names: _change(place, change.format_map(names), in_file=True)


def by_installer(default: Fix, **fixes: Fix) -> Fix:
    """The keywords are installers' names, in lower case and without blanks."""
    return lambda place, names: fixes.get(place.installer.name.lower().replace(" ", ""), default)(place, names)


def renew_certificates(place: Place, _names: Mapping[str, str]) -> str:
    if place.workload and place.part not in PROGRAMS:
        return "Renew the certificate of the server that the line names. If it is not yet valid, correct the clock."
    return str(place.installer.renew_certificates())


def _change(place: Place, change: str, in_file: bool) -> str:
    if place.part in (*PROGRAMS, Part.SERVICE_PROXY):
        return str(place.installer.change(place.part, change))
    if place.workload:
        return f"{change} in {place.workload}, or in the chart or manifest that it comes from."
    if place.part is not Part.KUBELET:
        return f"{change} in the service's unit or configuration, and restart it."
    return str(place.installer.change(Part.KUBELET, change, in_file))
