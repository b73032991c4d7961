"""How far a rolling upgrade has come, and what the checks saw just before each node went down.

It is a file beside the baseline, which it never changes, and it lasts for one upgrade.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict

from ...module_utils._formats.paths import as_path
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.plan import PRE
from ...module_utils._model.results import Json
from ...module_utils._model.versions import parse_version
from ...module_utils._run.target import Recorded
from .baseline import load_baseline
from .files import locked, write_whole
from .shape import NodesSummary

# Without it, load_baseline says what to install.
with contextlib.suppress(ImportError):
    import msgspec


class Before(TypedDict):
    """What each check observed, by its id."""

    host: dict[str, Any]
    cluster: dict[str, Any]


class HostRecord(TypedDict):
    node: str | None
    state: Literal["under_way", "failed", "done"]
    # The play whose gate last judged it.
    play: str
    # From when a gate first lets it go down, until it is done.
    before: Before | None
    begun_in: str | None


class Progress(TypedDict):
    # These tell one upgrade from the next: when its baseline was made, and the target, if one was given.
    baseline: str | None
    target: str | None
    # By inventory name, in the order of their latest gates.
    hosts: dict[str, HostRecord]


@dataclass(frozen=True)
class ProgressFile:
    baseline: Path
    target: object = None

    @property
    def path(self) -> Path:
        return self.baseline.with_name(f"{self.baseline.stem}.nodes.json")

    def read(self) -> Progress:
        baseline, target = load_baseline(self.baseline), parse_version(str(self.target or ""))
        made = baseline["created_at"] if baseline and not baseline["closed_at"] else None
        fresh: Progress = {"baseline": made, "target": str(target) if target else None, "hosts": {}}
        kept = self._load()
        if kept is None or kept["baseline"] != made:
            return fresh
        earlier = parse_version(kept["target"])
        if target and earlier and not (target.takes(earlier) or earlier.takes(target)):
            return fresh
        # A minor takes each of its releases, so it must not replace one.
        is_plainer = target and (earlier is None or target.patch is not None)
        return {**kept, "target": fresh["target"]} if is_plainer else kept

    @contextlib.contextmanager
    def changed(self) -> Iterator[Progress]:
        """The hosts of a batch come at once."""
        try:
            with locked(self.path):
                progress = self.read()
                yield progress
                write_whole({self.path: json.dumps(progress) + "\n"}, mode=0o600)
        except OSError as error:
            message = f"The nodes' progress cannot be written to {self.path}: {error.strerror}."
            raise Unreadable(message, "Free space there, or set upgrade_guard_report_dir to another place.") from None

    def _load(self) -> Progress | None:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=Progress)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, msgspec.DecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Unreadable(
                f"The nodes' progress in {self.path} cannot be read: {cause}.",
                "Restore the file, or move it away. Every node then counts as untouched.",
            ) from None


def recall_gate(params: Json, host: str, place: Literal["host", "cluster"]) -> Recorded:
    """What a check module is told at a gate. Of a file that cannot be read, the report tells."""
    if not (params.get("moments") and params.get("baseline")):
        return {}
    try:
        hosts = ProgressFile(as_path(params["baseline"]), params["target_version"]).read()["hosts"]
    except Unreadable:
        return {}
    before = hosts[host]["before"] if host in hosts else None
    done = [one["node"] or name for name, one in hosts.items() if one["state"] == "done" and name != host]
    return {"before_node": before[place] if before else {}, "done_nodes": done}


def has_begun(progress: Progress, host: str) -> bool:
    """Whether a gate has let the host go down, and none has seen it come back."""
    return host in progress["hosts"] and progress["hosts"][host]["before"] is not None


@dataclass(frozen=True)
class Passage:
    """One host at one gate."""

    host: str
    node: str | None
    phase: str
    play: str
    batch: Collection[str]
    observed: Before


def note(progress: Progress, passage: Passage, blocked: bool) -> None:
    hosts = progress["hosts"]
    earlier = hosts.pop(passage.host, None)
    record: HostRecord = {
        "node": passage.node or (earlier["node"] if earlier else None),
        "state": "failed" if blocked else "under_way" if passage.phase == PRE else "done",
        "play": passage.play,
        "before": earlier["before"] if earlier else None,
        "begun_in": earlier["begun_in"] if earlier else None,
    }
    if record["state"] == "done":
        record["before"] = record["begun_in"] = None
    elif record["state"] == "under_way":
        kept, now = record["before"] or Before(host={}, cluster={}), passage.observed
        record["before"] = {"host": now["host"] | kept["host"], "cluster": now["cluster"] | kept["cluster"]}
        record["begun_in"] = record["begun_in"] or passage.play
    hosts[passage.host] = record
    if passage.phase == PRE:
        _call_off_refused_batch(hosts, passage)


def _call_off_refused_batch(hosts: dict[str, HostRecord], passage: Passage) -> None:
    """If one host of a batch may not go down, none does."""
    batch = {name: one for name, one in hosts.items() if name in passage.batch and one["play"] == passage.play}
    if any(one["state"] == "failed" for one in batch.values()):
        for name, one in batch.items():
            if one["state"] == "under_way" and one["begun_in"] == passage.play:
                del hosts[name]


def summary_of(progress: Progress, machines: Sequence[str]) -> NodesSummary:
    """`machines` are the hosts that the upgrade is expected to reach."""

    def at(state: str) -> list[str]:
        return [name for name, one in progress["hosts"].items() if one["state"] == state]

    untouched = [name for name in machines if name not in progress["hosts"]]
    return {"done": at("done"), "failed": at("failed"), "under_way": at("under_way"), "untouched": untouched}
