"""A host's environment files, and which of their variables matter."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...._evidence.installers.openshift import FLAVOURS, NODE_SYSCONFIGS, master_sysconfig
from ...._formats.env_systemd import read_systemd
from ...._formats.no_proxy import hosts_in, is_no_proxy
from ...api import PRE, BadInput, Host, Run, Unreadable, listed, probes
from ...common.openshift.openshift_ansible import node_sysconfig

# They describe one process or one release, so they differ by design.
EXPECTED_TO_DIFFER = frozenset(
    ("OPTIONS", "CONFIG_FILE", "IMAGE_VERSION", "OPENSHIFT_DEFAULT_REGISTRY", "DEBUG_LOGLEVEL", "BOOTSTRAP_CONFIG_NAME")
)
_VITAL = re.compile(r"^(https?|no)_proxy$|secret|passw(or)?d|credential|(^|_)(token|key|key_id)$", re.IGNORECASE)
_UNITS = ("api", "controllers", "api.backup")


@dataclass(frozen=True)
class EnvFile:
    path: str
    text: str
    # As systemd reads them, through `comparable`.
    variables: Mapping[str, str]


@dataclass(frozen=True)
class SysconfigFiles:
    api: EnvFile | None
    controllers: EnvFile | None
    # What the upgrade to 3.10 renames the -api file to.
    backup: EnvFile | None
    node: EnvFile | None

    @property
    def in_use(self) -> list[EnvFile]:
        """The files of a master before 3.10."""
        return [file for file in (self.api, self.controllers) if file]

    @property
    def master_variables(self) -> dict[str, str]:
        """The controllers' value wins: it is they that cannot start without the cloud."""
        return {key: value for file in self.in_use for key, value in file.variables.items()}


def is_vital(key: str) -> bool:
    """Whether the key holds a credential or a proxy setting."""
    return bool(_VITAL.search(key))


def split_vital(keys: Iterable[str]) -> tuple[list[str], list[str]]:
    ordered = sorted(keys)
    return [key for key in ordered if is_vital(key)], [key for key in ordered if not is_vital(key)]


def named(keys: Sequence[str]) -> str:
    return listed(keys, most=6)


def is_compared(key: str, run: Run) -> bool:
    ignored = any(fnmatch.fnmatchcase(key, pattern) for pattern in run.options["ignore_keys"])
    return not ignored and key not in EXPECTED_TO_DIFFER


def comparable(variables: Mapping[str, str | None], run: Run) -> dict[str, str]:
    """Empty counts as unset. That also keeps a stray line of base64, with its padding, from being named as a key."""
    return {
        key: ",".join(sorted(hosts_in(value))) if is_no_proxy(key) else value
        for key, value in variables.items()
        if value and value.strip("=") and is_compared(key, run)
    }


def sysconfig_probes(run: Run) -> list[str]:
    given = run.options["sysconfig"]
    for path in (*given, run.options["master_env"]):
        if not path.startswith("/") or "\n" in path:
            raise BadInput(f"sysconfig and master_env take absolute paths, not {path!r}.")
    found = [master_sysconfig(flavour, unit) for flavour in FLAVOURS for unit in _UNITS]
    masters = [*given, *(f"{path}.backup" for path in given)] if given else found
    return [probes.read(path) for path in (*masters, *NODE_SYSCONFIGS, run.options["master_env"])]


def read_sysconfig(host: Host, run: Run) -> SysconfigFiles:
    """Dated backups and the unsuffixed -master file are leftovers, and are never read."""
    paths = _given_paths(host, run) if run.options["sysconfig"] else _found_paths(host)

    def read(path: str | None) -> EnvFile | None:
        text = host.text(path) if path else None
        return EnvFile(path, text, comparable(read_systemd(text), run)) if path and text is not None else None

    api, controllers, backup = (read(paths.get(unit)) for unit in _UNITS)
    return SysconfigFiles(api, controllers, backup, read(paths.get("node") or node_sysconfig(host)))


def _found_paths(host: Host) -> dict[str, str]:
    flavours = ({unit: master_sysconfig(flavour, unit) for unit in _UNITS} for flavour in FLAVOURS)
    return next((paths for paths in flavours if any(host.file(path) is not None for path in paths.values())), {})


def _given_paths(host: Host, run: Run) -> dict[str, str]:
    paths: dict[str, str] = {}
    for path in run.options["sysconfig"]:
        if run.phase == PRE and host.file(path) is None and host.file(f"{path}.backup") is None:
            raise Unreadable(f"{path}, which the sysconfig option names, is not a file.", "Correct the option.")
        unit = _unit_of(path)
        if unit in paths and host.file(paths[unit]) is not None and host.file(path) is not None:
            raise BadInput(
                f"sysconfig names both {paths[unit]} and {path} as the {unit} file.",
                "Name one -api, one -controllers and one -node file at most.",
            )
        if unit not in paths or host.file(path) is not None:
            paths[unit] = path
    if "api" in paths:
        paths.setdefault("api.backup", f"{paths['api']}.backup")
    return paths


def _unit_of(path: str) -> str:
    name = path.rpartition("/")[2]
    if "controllers" in name:
        return "controllers"
    if name.endswith("-node"):
        return "node"
    return "api.backup" if name.endswith(".backup") else "api"
