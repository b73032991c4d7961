"""Run the collecting script over the task's connection, without its output reaching the screen or the log."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ...module_utils._evidence.checkout import Checkout
from ...module_utils._evidence.host import Inventory
from ...module_utils._evidence.host_identity import GROUPS
from ...module_utils._evidence.script import is_whole
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.fixes import Place, shell
from ...module_utils._model.text import excerpt, sentence
from ...module_utils._run.host import HostAccess
from .._upgrader.checkout import open_checkout
from .ansible_internals import AnsibleAction, OutOfTime
from .arguments import plain
from .bastion import route_through_bastion

# What a host gets beyond the time that its probes allow themselves.
HOST_SECONDS = 90


class _Addresses(Mapping[str, str]):
    """Looked up one by one: most callers only count the hosts, and Ansible works out all of a host's variables."""

    def __init__(self, hosts: Iterable[str], hostvars: Mapping[str, Any]) -> None:
        self._hosts, self._hostvars = dict.fromkeys(map(str, hosts)), hostvars

    def __getitem__(self, host: str) -> str:
        if host not in self._hosts:
            raise KeyError(host)
        return str(self._hostvars[host].get("ansible_host") or host)

    def __iter__(self) -> Iterator[str]:
        return iter(self._hosts)

    def __len__(self) -> int:
        return len(self._hosts)


def host_access(action: AnsibleAction, task_vars: Mapping[str, Any], probe_seconds: int = 0) -> HostAccess:
    name = str(action.task.delegate_to or task_vars["inventory_hostname"])
    hostvars = task_vars["hostvars"]

    def variable(key: str) -> Any:
        try:
            return plain(
                action.templar.template(task_vars.get(key)) if not action.task.delegate_to else hostvars[name].get(key)
            )
        except AnsibleError:
            return None

    def members(role: str) -> Mapping[str, str]:
        return _Addresses((host for group in GROUPS[role] for host in task_vars["groups"].get(group, ())), hostvars)

    def names() -> set[str]:
        return set(hostvars[name] if action.task.delegate_to else task_vars)

    def checkout(folder: str) -> Checkout | None:
        return open_checkout(folder, action.templar, hostvars[name] if action.task.delegate_to else task_vars)

    groups = hostvars[name].get("group_names", ()) if action.task.delegate_to else task_vars.get("group_names", ())
    inventory = Inventory(plain(list(groups)), variable, members, names, checkout)
    route_through_bastion(action.connection, name, task_vars)
    seconds = HOST_SECONDS + probe_seconds
    return HostAccess(name, lambda script, marker: _execute(action, script, marker, seconds), inventory)


def host_root(action: AnsibleAction, root: str) -> str:
    """A local connection starts in the playbook's folder, which for ours is inside the collection."""
    return os.path.abspath(os.path.expanduser(root)) if action.connection.transport == "local" else root


def _execute(action: AnsibleAction, script: str, marker: str, seconds: int) -> str:
    with action.silenced():
        try:
            output = str(_run(action, f"sh -c {shlex.quote(script)}", seconds)["stdout"])
        except AnsibleError as error:
            # Silence hides most reasons, but not these, and asking again would only wait as long again.
            if "Timeout" in str(error) or "Missing sudo password" in str(error):
                raise _unreachable(error) from None
            output = ""
    if is_whole(output, marker):
        return output
    raise _find_reason(action)


def _run(action: AnsibleAction, command: str, seconds: int) -> Mapping[str, Any]:
    try:
        return action.run_command(command, seconds)
    except OutOfTime:
        raise Unreadable(
            f"The host did not finish answering within {seconds} seconds, so it was not checked.",
            shell("ps -eo stat,pid,wchan,comm | grep ^D", on=Place.HOST, purpose="See what waits for a dead mount."),
        ) from None


def _find_reason(action: AnsibleAction) -> Unreadable:
    """The failure was censored with the output, so a harmless command is run in the open."""
    try:
        result = _run(action, "true", HOST_SECONDS)
    except AnsibleError as error:
        return _unreachable(error)
    if result["rc"] != 0:
        reason = excerpt(result["stderr"] or result["stdout"]) or f"exit status {result['rc']}"
        return Unreadable(sentence(f"No command can be run on the host: {reason}"), "Check its shell, and become.")
    return Unreadable("The host's answer was cut short.", "Run the checks again.", transient=True)


def _unreachable(error: AnsibleError) -> Unreadable:
    # At -vvv, ssh's reason comes after pages of its own debugging.
    lines = [line for line in str(error.message).splitlines() if line.strip() and not line.startswith("debug")]
    reason = excerpt(" ".join(lines[-2:]))
    if isinstance(error, AnsibleConnectionFailure):
        remedy = "Check that it is up, and the inventory's address, user and key for it."
        return Unreadable(sentence(f"The host is unreachable: {reason}"), remedy, transient=True)
    return Unreadable(
        sentence(f"No command can be run on the host: {reason}"), "Check its connection and become settings."
    )
