"""The values of settings: which may be shown, and how the baseline keeps them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TypedDict

from ...._formats.fingerprints import fingerprint, is_fingerprint, new_salt
from ...._releases.kubeadm import OWN_FLAGS, OWN_VALUES
from ...api import dig, excerpt
from .configuration import Configuration

# By name. A value is in the clear, a fingerprint, or None where only the name is known.
Settings = Mapping[str, str | None]

_DURATION = re.compile(r"(\d{1,12}(?:\.\d{1,9})?)(ns|us|µs|ms|s|m|h)")
_NANOSECONDS = {"ns": 1, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9}
_SWITCH_OR_PATH = re.compile(r"true|false|(unix://)?/(etc|var|run|usr|opt|srv|home|mnt|data)/[\w./-]*|")
_NUMBER_OR_ADDRESS = re.compile(
    rf"([\w./-]+[=<])?(true|false|-?\d[\d.]{{0,11}}[a-zA-Z%]{{0,2}}|({_DURATION.pattern})+)"
    r"|(https?://)?(\d+(\.\d+){3}|\[?[\da-f]*:[\da-f]*:[\da-f:]*\]?)([:/]\d+)?"
)
_MAY_BE_SECRET = re.compile(r"^variable |passw|secret|token|credential|key|URLHeader", re.IGNORECASE)
# Settings whose value is a word of Kubernetes' own, or a public name.
_TAKES_A_WORD = re.compile(
    r"(apiVersion|kind|driver|policy|mode|strategy|scope|behavior|format|domain|cgroups?|image|hostname-?Override"
    r"|cipher-?Suites|min-?Version|Allocatable|cloud-?Provider)$",
    re.IGNORECASE,
)
_KUBEADMS = {f"--{name}" for names in OWN_FLAGS.values() for name in names.split()}.union(*OWN_VALUES.values())


class Record(TypedDict):
    """A Configuration as the baseline keeps it."""

    program: str
    node: str
    version: str | None
    origin: str
    settings: Settings


class Records(TypedDict):
    salt: str
    configurations: list[Record]


def records(configurations: Iterable[Configuration], before: object) -> Records:
    """With the salt of the earlier records, if there are any: only then can their fingerprints be compared."""
    salt = dig(before, "salt", "") or new_salt()
    return {"salt": salt, "configurations": [_record(one, salt) for one in configurations]}


def shown(name: str, value: str | None) -> str | None:
    """The value, if it is known to be no secret."""
    if value is None or len(value) > 1000 or is_fingerprint(value):
        return None
    if name in _KUBEADMS or (_TAKES_A_WORD.search(name) and not _MAY_BE_SECRET.search(name)):
        return value if re.fullmatch(r"[\w.,:/=\[\] -]*", value) else None
    items = [item for item in re.split("[ ,]", value) if not _SWITCH_OR_PATH.fullmatch(item)]
    if any(_MAY_BE_SECRET.search(f"{name} {item}") or not _NUMBER_OR_ADDRESS.fullmatch(item) for item in items):
        return None
    return value


def spelled_alike(name: str, value: str) -> str:
    """One spelling for all that mean the same. kubeadm writes 5m as 5m0s, and sorts the values of a repeated flag."""
    if re.fullmatch(f"({_DURATION.pattern})+", value):
        return f"{sum(float(number) * _NANOSECONDS[unit] for number, unit in _DURATION.findall(value)):.0f}ns"
    # A switch with no value is on.
    items = re.split("[ ,]", value or "true")
    # A pod asks its name servers in their order.
    return ",".join(items if name.lower() == "clusterdns" else sorted(set(items)))


def _record(one: Configuration, salt: str) -> Record:
    settings = {}
    for name, value in one.settings.items():
        key, is_public = excerpt(name, 120), shown(name, value) is not None
        settings[key] = value if is_public else fingerprint(key.lower(), spelled_alike(name, value), salt)
    version = str(one.version) if one.version else None
    return {"program": one.program, "node": one.node, "version": version, "origin": one.origin, "settings": settings}
