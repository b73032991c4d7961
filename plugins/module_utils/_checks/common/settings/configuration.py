"""One program's settings at one place, wherever they were read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ...._formats.arguments import Flag
from ...._releases.flags import KUBELET
from ...api import Json, Version, dig

# Each item of these counts by itself, and none is secret.
_LISTS = re.compile(r"--((en|dis)able-admission-plugins|authorization-mode|controllers|feature-gates|runtime-config)")
_UNSET: tuple[object, ...] = (None, "", 0, "0s", "0", [])


@dataclass(frozen=True)
class ConfigFile:
    """A configuration file on a host, or a ConfigMap that holds one."""

    path: str
    document: Json = field(default_factory=dict, hash=False)
    # Why there is no document.
    problem: str = ""
    _: KW_ONLY
    # The flag that leads to it.
    flag: Flag = field(default=Flag("", ""), compare=False)
    missing: bool = False
    # Whether the problem is only that the path was not followed.
    unread: bool = False


@dataclass(frozen=True)
class Configuration:
    """What a program is started with. Two are equal if they give it the same, whatever their places.

    Any value may be secret: values.py says what may be shown or kept.
    """

    program: str
    flags: tuple[Flag, ...] = ()
    # In the order in which they apply. The flags win over them.
    files: tuple[ConfigFile, ...] = ()
    # What its pod gives it, by a name such as "mount /etc/audit" or "variable GOGC".
    surroundings: Mapping[str, str] = field(default_factory=dict, hash=False)
    _: KW_ONLY
    # Where it was read, as a message names that.
    origin: str = field(default="", compare=False)
    node: str = field(default="", compare=False)
    # The version that runs with it now, and whether that is seen to work.
    version: Version | None = field(default=None, compare=False)
    working: bool = field(default=False, compare=False)
    # Whether the upgrade hands it to the new program. If not, the installer writes it anew.
    lasting: bool = field(default=True, compare=False)
    # Whether kubeadm's own flags in it are kubeadm's doing, and so will suit each release.
    generated: bool = field(default=False, compare=False)

    @property
    def minor(self) -> int:
        """0 where the version is not known."""
        return self.version.minor if self.version else 0

    @property
    def loads(self) -> bool:
        return not any(file.problem for file in self.files)

    @property
    def settings(self) -> dict[str, str]:
        """Each value by a name that is fit to show. The values of a repeated flag have a space between them."""
        found = {name: value for file in self.files for name, value in _fields(file.document)}
        if self.program == KUBELET:
            return found | {field_name(flag.name): flag.value for flag in self.flags}
        for flag in self.flags:
            if _LISTS.fullmatch(flag.name):
                found |= {f"{flag.name}={item}": "" for item in flag.items}
            else:
                found[flag.name] = f"{found.get(flag.name, '')} {','.join(flag.items)}".strip()
        return {**found, **self.surroundings}

    def flag(self, name: str) -> Flag | None:
        return next((flag for flag in reversed(self.flags) if flag.name == name), None)

    def setting(self, field: str, flag: str, default: str) -> str:
        """The value that wins, in lower case. A switch with no value is on."""
        if given := self.flag(flag):
            return given.value.lower() or "true"
        values = [value for file in self.files if (value := dig(file.document, field)) not in (None, "")]
        return str(values[-1]).lower() if values else default


def field_name(flag: str) -> str:
    """The kubelet's --max-pods is maxPods, so a setting that moves from a flag to the file is not lost."""
    return re.sub(r"-(\w)", lambda letter: letter[1].upper(), flag.lstrip("-"))[:80]


def as_text(value: Any) -> str:
    """A value of a document, as a flag would give it."""
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return json.dumps(value) if isinstance(value, bool) else "" if value is None else str(value)


def _fields(document: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in document.items():
        name = f"{prefix}{key}"[:120]
        if isinstance(value, dict) and name.count(".") < 3:
            yield from _fields(value, f"{name}.")
        elif value is False or value not in _UNSET:
            yield name, as_text(value)
