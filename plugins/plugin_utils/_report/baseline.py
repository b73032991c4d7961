"""The baseline file: what the pre-check saw. docs/baseline.md describes the format."""

from __future__ import annotations

import itertools
import json
import os
from pathlib import Path
from typing import Any, TypedDict

from ...module_utils._formats.objects import dig
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.results import Json
from ...module_utils._model.statuses import Status
from ...module_utils._model.versions import parse_version
from .files import write_whole
from .migration import from_format_1

try:
    import msgspec

    HAS_MSGSPEC = True
except ImportError:
    HAS_MSGSPEC = False

FORMAT_VERSION = 2


class RecordedFinding(TypedDict):
    id: str
    status: str
    subject: str
    message: str
    count: int
    # Where it showed, and the known line that explained it: these tell one fault from another of the same id.
    nodes: list[str]
    signature: str | None


class RecordedCheck(TypedDict):
    status: str
    findings: list[RecordedFinding]
    unchecked: list[str]
    observation: Any
    # What the check found when it was run as the post-check would run it. None if it was not.
    rehearsed: list[RecordedFinding] | None


class Entry(TypedDict):
    """The record of the cluster, or of one host."""

    recorded_at: str
    # The signs of an upgrade, `version` among them, as they were before it.
    state: Json
    checks: dict[str, RecordedCheck]


class RecordedIdentity(TypedDict):
    name: str | None
    ids: dict[str, str]
    workloads: dict[str, str]
    nodes: dict[str, str]
    hosts: dict[str, str]


class Baseline(TypedDict):
    format_version: int
    created_at: str
    closed_at: str | None
    # When a run last found the upgrade begun and not finished. None until one has seen a sign of it.
    unfinished_at: str | None
    # Whether a pre-check has seen the control plane at the target, so that a later version is another upgrade's.
    reached: bool
    # The archived file of the upgrade before, if no post-check closed that one.
    follows: str | None
    target: str | None
    target_assumed: bool
    identity: RecordedIdentity
    cluster: Entry | None
    hosts: dict[str, Entry]


def new_baseline(now: str) -> Baseline:
    return {
        "format_version": FORMAT_VERSION,
        "created_at": now,
        "closed_at": None,
        "unfinished_at": None,
        "reached": False,
        "follows": None,
        "target": None,
        "target_assumed": False,
        "identity": {"name": None, "ids": {}, "workloads": {}, "nodes": {}, "hosts": {}},
        "cluster": None,
        "hosts": {},
    }


def entries_of(baseline: Baseline) -> dict[str | None, Entry]:
    """By host. The cluster's entry is under None, as its rows are."""
    entries = [(None, baseline["cluster"]), *baseline["hosts"].items()]
    return {host: entry for host, entry in entries if entry}


def last_recorded(baseline: Baseline) -> str:
    return max((entry["recorded_at"] for entry in entries_of(baseline).values()), default=baseline["created_at"])


def load_baseline(path: Path, host: str | None = None) -> Baseline | None:
    # Also where there is no file yet: the pre-check is the time to learn of it.
    _require_msgspec()
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(
            f"The baseline {path} cannot be read: {error.strerror}.", "Check its owner and mode."
        ) from None
    return parse_baseline(content, path, host)


def parse_baseline(content: bytes, path: Path, host: str | None = None) -> Baseline:
    """`path` only names it in an error. With `host`, other hosts' entries are dropped unseen, to save each the work."""
    _require_msgspec()
    keep = "It was left as it is. Restore it from a copy, or move it away to start without one."
    try:
        baseline = json.loads(content)
    except (ValueError, RecursionError):
        raise Unreadable(f"The baseline {path} is corrupt: it is not valid JSON.", keep) from None
    version = baseline.get("format_version") if isinstance(baseline, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise Unreadable(
            f"The baseline {path} has format {version}, and this release reads up to {FORMAT_VERSION}.",
            "Use the release of upgrade_guard.cluster that wrote it, or a later one.",
        )
    if host and isinstance(hosts := dig(baseline, "hosts"), dict):
        baseline["hosts"] = {host: hosts[host]} if host in hosts else {}
    try:
        return _validated(baseline)
    except (msgspec.ValidationError, ValueError) as error:
        cause = str(error)
    except (KeyError, TypeError, AttributeError):
        cause = "parts of one are missing"
    raise Unreadable(f"The baseline {path} is corrupt, or is not a baseline: {cause}.", keep)


def save_baseline(path: Path, baseline: Baseline) -> None:
    write_whole({path: json.dumps(baseline, indent=1, sort_keys=True) + "\n"}, mode=0o600)


def archive_baseline(path: Path, baseline: Baseline) -> Path:
    """Copy it aside. The file itself is then replaced in one step, so there is never no baseline."""
    stamp = "".join(filter(str.isalnum, last_recorded(baseline)))[:20]
    names = (path.with_name(f"{path.stem}-{stamp}{f'-{n}' if n > 1 else ''}{path.suffix}") for n in itertools.count(1))
    archived = next(name for name in names if not os.path.lexists(name))
    save_baseline(archived, baseline)
    return archived


def _validated(content: Any) -> Baseline:
    """In today's format. It is not msgspec's copy, which lacks the keys that a later release may add."""
    baseline: Any = from_format_1(content) if content["format_version"] == 1 else content
    msgspec.convert(baseline, Baseline)
    if baseline["format_version"] != FORMAT_VERSION:
        raise ValueError("unknown format")
    if baseline["target"] is not None and parse_version(baseline["target"]) is None:
        raise ValueError("the target is no version")
    for entry in entries_of(baseline).values():
        msgspec.convert(entry["state"]["version"], str | None)
        for check in entry["checks"].values():
            records = (check, *check["findings"], *(check["rehearsed"] or ()))
            msgspec.convert([record["status"] for record in records], list[Status])
    return baseline


def _require_msgspec() -> None:
    if not HAS_MSGSPEC:
        raise Unreadable(
            "The baseline cannot be used without the Python library msgspec.",
            "Install the collection's requirements.txt with the pip of the Python that runs Ansible.",
        )
