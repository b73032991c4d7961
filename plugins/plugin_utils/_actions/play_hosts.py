"""Collect each host's registered result, and account for every host that has none."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants

from ...module_utils._engine.findings import UNKNOWN, Json, row_record
from ...module_utils._formats.objects import dig
from .._report.about_run import run_finding
from .._report.joining import Joined
from .base import plain


def add_play_hosts(joined: Joined, variable: str, task_vars: Mapping[str, Any], play_id: str) -> set[str]:
    """Returns the names of the hosts' variables."""
    in_play, batch = set(task_vars["ansible_play_hosts_all"]), set(task_vars["ansible_play_batch"])
    active = set(task_vars["ansible_play_hosts"])
    names: set[str] = set()
    joined.findings += _missing_inventories(task_vars.get("ansible_inventory_sources") or ())
    for host in map(str, task_vars["groups"]["all"]):
        if host not in in_play:
            if task_vars.get("ansible_limit"):
                _not_visited(joined, host, "--limit leaves this host out.", "Run the checks without --limit.")
            continue
        hostvars = task_vars["hostvars"][host]
        names.update(hostvars)
        result = plain(hostvars.get(variable))
        # A task that Ansible itself failed, as on an undefined variable, bears no play.
        if dig(result, "observations.play") == play_id or (host in batch and dig(result, "msg")):
            joined.add_result(result, host)
        elif host in active - batch:
            _not_visited(joined, host, "This host's batch has not come yet.", "A later batch of this play checks it.")
        else:
            message = "The host has no result: it failed or was unreachable before its checks could run."
            remedy = "Look for its failure earlier in this run, and run the checks again."
            finding = run_finding("no_result", host, message, remedy, host=host)
            _without_result(joined, host, finding)
    return names


def _missing_inventories(sources: Iterable[str]) -> list[Json]:
    """Of a misspelt -i, Ansible only warns, and goes on without its hosts."""
    default = {os.path.abspath(path) for path in constants.DEFAULT_HOST_LIST}
    # A list of hosts has a comma, and a pipe is gone once it has been read.
    paths = [source for source in sources if "," not in source and not source.startswith("/dev/")]
    message = "This inventory does not exist, so its hosts were not checked."
    return [
        run_finding("bad_input", path, message, "Correct the path after -i, or leave it out.")
        for path in paths
        if not os.path.exists(path) and os.path.abspath(path) not in default
    ]


def _not_visited(joined: Joined, host: str, message: str, remedy: str) -> None:
    _without_result(joined, host, run_finding("not_visited", host, message, remedy, UNKNOWN, host))


def _without_result(joined: Joined, host: str, finding: Json) -> None:
    joined.findings.append(finding)
    joined.add_row(row_record(finding["check"], host, finding["status"], reason=finding["message"]))
