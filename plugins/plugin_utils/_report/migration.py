"""All that reads a baseline of an earlier release. The rest of the code knows only today's format."""

from __future__ import annotations

from ...module_utils._formats.no_proxy import is_no_proxy
from ...module_utils._formats.objects import dig
from ...module_utils._model.results import Json


def from_format_1(old: Json) -> Json:
    """A baseline of release 1.0.0 or 1.1.0, in format 2. Keys that it does not know are kept.

    It runs at every load until the file is next written, so it must give the same result each time. The caller
    validates that result, and takes a KeyError, TypeError or AttributeError for a corrupt file.
    """
    entries = filter(None, (old["cluster"], *old["hosts"].values()))
    was_frozen = any(entry["frozen"] for entry in entries)
    return {
        **_without(old, "failed_at"),
        "unfinished_at": old.get("failed_at") or (old["created_at"] if was_frozen else None),
        "reached": was_frozen,
        "follows": None,
        "identity": {"workloads": {}, **old["identity"]},
        "format_version": 2,
        "cluster": _entry(old["cluster"]) if old["cluster"] is not None else None,
        "hosts": {name: _entry(entry) for name, entry in old["hosts"].items()},
    }


def _entry(old: Json) -> Json:
    return {**_without(old, "frozen"), "checks": {name: _check(name, check) for name, check in old["checks"].items()}}


def _check(name: str, old: Json) -> Json:
    findings: Json = {key: list(map(_finding, old[key])) for key in ("findings", "rehearsed") if key in old}
    new = {"observation": None, "rehearsed": None, "unchecked": [], **old, **findings}
    if name in _OBSERVATIONS and new["observation"] is not None:
        new["observation"] = _OBSERVATIONS[name](new["observation"])
    return new


def _finding(old: Json) -> Json:
    return {"nodes": [], "signature": None, **old}


def _without(old: Json, key: str) -> Json:
    return {name: value for name, value in old.items() if name != key}


def _manifests(old: Json) -> Json:
    """It held the names of what was added to each manifest, by program and node, and no values."""
    found = []
    for program, pods in old["pods"].items():
        for node, pod in pods.items():
            version = f"{3 if program == 'etcd' else 1}.{pod['minor']}" if pod["minor"] else None
            found.append(_configuration(program, dict.fromkeys(pod["names"]), node, version))
    return {"salt": "", "configurations": found}


def _kubelet(old: Json) -> Json:
    """It held the settings alone, with values only for numbers and switches."""
    return {"salt": "", "configurations": [_configuration("kubelet", {**old})]}


def _credentials(old: Json) -> Json:
    """Release 1.0.0 hashed NO_PROXY only as a whole, which cannot tell a gained entry from a lost one."""
    new = {**old}
    for role, record in old.items():
        if whole := [key for key in dig(record, "each", {}) if is_no_proxy(key) and "entries" not in record]:
            new[role] = {**record, "whole_only": whole}
    return new


def _configuration(program: str, settings: Json, node: str = "", version: str | None = None) -> Json:
    return {"program": program, "node": node, "version": version, "origin": "", "settings": settings}


_OBSERVATIONS = {
    "manifest_changes": _manifests,
    "static_manifests": _manifests,
    "kubelet_config": _kubelet,
    "sysconfig_credentials": _credentials,
}
