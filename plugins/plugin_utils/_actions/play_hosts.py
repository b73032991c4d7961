"""Collect each host's registered result, and account for every host that has none."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import constants

from ...module_utils._evidence.host_identity import GROUPS
from ...module_utils._formats.objects import dig
from ...module_utils._model.results import FindingRecord, Json, row_record
from ...module_utils._model.statuses import SKIP, UNKNOWN
from ...module_utils._run.gate import RUN
from .._report.about_run import BAD_INPUT, NO_RESULT, NOT_VISITED, run_finding
from .._report.joining import Joined
from .ansible_internals import AnsibleAction, parsed_inventories, registered
from .arguments import plain

TaskVars = Mapping[str, Any]
# Under these, and Mitogen's variants of them, no host waits for another.
_UNORDERED_STRATEGIES = ("free", "host_pinned")


class PlayHosts:
    """The inventory's hosts, and what each has registered in `variable`."""

    def __init__(self, action: AnsibleAction, task_vars: TaskVars, variable: str) -> None:
        self._action, self._task_vars = action, task_vars
        self._inventory = list(map(str, task_vars["groups"]["all"]))
        self._batch, self._active = set(task_vars["ansible_play_batch"]), set(task_vars["ansible_play_hosts"])
        in_play = set(task_vars["ansible_play_hosts_all"])
        self._hostvars = {host: task_vars["hostvars"][host] for host in self._inventory if host in in_play}
        self._results = {host: plain(registered(task_vars, host, variable)) for host in self._hostvars}
        self._hosts_read = Counter(dig(result, "observations.host.name") for result in self._results.values())
        self._roots_read = Counter(dig(result, "observations.local_root") for result in self._results.values())

    @property
    def variable_names(self) -> set[str]:
        return {name for variables in self._hostvars.values() for name in variables}

    def add_to(self, joined: Joined, phase: str | None) -> None:
        joined.findings += _unread_inventories(self._task_vars) + unordered_strategy(self._action, len(self._results))
        for host in self._inventory:
            if host in self._results:
                self._add(joined, host, self._results[host], phase)
            elif self._task_vars.get("ansible_limit"):
                _not_visited(joined, host, "--limit leaves this host out.", "Run the checks without --limit.")

    def _add(self, joined: Joined, host: str, result: Any, phase: str | None) -> None:
        is_of_play = dig(result, "observations.play") == self._action.play_id
        # One play may check a batch, upgrade it and check it again before it comes to the next.
        if is_of_play and phase in (None, dig(result, "phase", phase)):
            self._add_result(joined, host, result)
        # A task that Ansible itself failed, as on an undefined variable, bears no play.
        elif host in self._batch and not is_of_play and dig(result, "msg"):
            joined.add_result(result, host)
        elif host not in self._active:
            _dropped_out(joined, host)
        elif host in self._batch:
            _passed_over(joined, host, self._action, self._hostvars[host]["group_names"])
        elif is_of_play:
            joined.add_row(row_record(RUN, host, SKIP, reason="An earlier batch checked this host, and went on."))
        else:
            _not_visited(joined, host, "This host's batch has not come yet.", "A later batch of this play checks it.")

    def _add_result(self, joined: Joined, host: str, result: Any) -> None:
        read, root = dig(result, "observations.host.name", host), dig(result, "observations.local_root")
        if read != host and (self._hosts_read[read] > 1 or read in constants.LOCALHOST):
            message = f"The host was not checked: the result of {read} was taken for its own."
            _no_result(joined, host, message, "Take run_once and delegate_to off the host checks and the role.")
            return
        joined.add_result(result, host)
        # A controller that is one of the masters would pass for all of them.
        if root and self._roots_read[root] > 1 and dig(result, "observations.host.platform"):
            message = "Under connection: local, the controller's files were read in place of this host's."
            _not_visited(joined, host, message, "Take connection: local off the play, or -c local off the command.")


def add_forgotten_hosts(joined: Joined, task_vars: TaskVars, speaks_for_batch: bool) -> None:
    """For results that are given as a list. One that is made of ansible_play_hosts lacks just the hosts that failed."""
    in_play = set(task_vars["ansible_play_hosts_all"])
    if joined.one_host or in_play.isdisjoint(joined.hosts):
        return
    active, batch = set(task_vars["ansible_play_hosts"]), set(task_vars["ansible_play_batch"])
    for host in map(str, task_vars["groups"]["all"]):
        if host not in in_play or host in joined.hosts:
            continue
        if host not in active:
            _dropped_out(joined, host)
        elif host in batch and speaks_for_batch and host not in constants.LOCALHOST:
            message = "The host is in the play, but its result is not among those that the report was given."
            remedy = "Give the report host_results: the name of the variable in which each host registers its result."
            _no_result(joined, host, message, remedy)


def selection_of_batch(variable: str, task_vars: TaskVars, only: list[str], skip: list[str]) -> Json:
    """The cluster's task has the first host's `only` and `skip`, but runs whatever any host asks for."""
    for host in task_vars["ansible_play_batch"] if only or skip else ():
        if wanted := dig(registered(task_vars, host, variable), "plan"):
            wanted = plain(wanted)
            only = list(dict.fromkeys([*only, *wanted["only"]])) if only and wanted["only"] else []
            skip = [name for name in skip if name in wanted["skip"]]
    return {"only": only, "skip": skip}


def unordered_strategy(action: AnsibleAction, hosts: int) -> list[FindingRecord]:
    strategy = str(action.task.get_play().strategy)
    if hosts < 2 or not strategy.endswith(_UNORDERED_STRATEGIES):
        return []
    message = f"Under the strategy {strategy}, one host would go on before the others have been checked."
    return [run_finding(BAD_INPUT, "strategy", message, "Give the checks a play of their own, with strategy: linear.")]


def _unread_inventories(task_vars: TaskVars) -> list[FindingRecord]:
    """Of an -i that is misspelt or cannot be parsed, Ansible only warns, and goes on without its hosts."""
    default = {os.path.realpath(path) for path in constants.DEFAULT_HOST_LIST}
    parsed = parsed_inventories(task_vars)
    findings = []
    for path in map(str, task_vars.get("ansible_inventory_sources") or ()):
        # A list of hosts has a comma, and a pipe is gone once it has been read.
        if "," in path or path.startswith("/dev/"):
            continue
        if not os.path.exists(path) and os.path.realpath(path) not in default:
            message = "This inventory does not exist, so its hosts were not checked."
            findings.append(run_finding(BAD_INPUT, path, message, "Correct the path after -i, or leave it out."))
        elif _holds_a_file(Path(path)) and not any(Path(file).is_relative_to(os.path.abspath(path)) for file in parsed):
            message = "Ansible could not parse this inventory, so its hosts may not have been checked."
            findings.append(run_finding(BAD_INPUT, path, message, "Fix what the warnings atop this run name."))
    return findings


def _holds_a_file(path: Path) -> bool:
    return path.is_file() or (path.is_dir() and any(entry.is_file() for entry in path.glob("[!.]*")))


def _passed_over(joined: Joined, host: str, action: AnsibleAction, groups: list[str]) -> None:
    """The host is in the batch and has not failed, yet the host checks did not run on it."""
    message = "A condition on the role or its tasks leaves this host out."
    if action.is_included_once:
        message = "The host was not checked: run_once on an include brings the role to one host alone."
        _no_result(joined, host, message, "Take run_once off the include and the play, or use import_role.")
    elif any(group in groups for names in GROUPS.values() for group in names):
        _not_visited(joined, host, message, "Let the role run on every master, node and etcd host.")
    else:
        joined.add_row(row_record(RUN, host, SKIP, reason=message, unchecked=[message]))


def _dropped_out(joined: Joined, host: str) -> None:
    message = "The host has no result: it failed or was unreachable earlier in the play."
    _no_result(joined, host, message, "Look for its failure earlier in this run, and run the checks again.")


def _no_result(joined: Joined, host: str, message: str, remedy: str) -> None:
    joined.add_about_host(host, run_finding(NO_RESULT, host, message, remedy, host=host))


def _not_visited(joined: Joined, host: str, message: str, remedy: str) -> None:
    joined.add_about_host(host, run_finding(NOT_VISITED, host, message, remedy, UNKNOWN, host))
