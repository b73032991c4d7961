"""Every use of a private name of Ansible's, so that a release which changes one breaks only this file."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
import traceback
from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any

from ansible.errors import AnsibleError
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import vars_loader
from ansible.plugins.lookup import LookupBase

from ...module_utils._formats.objects import dig
from ...module_utils._model.results import Json


class OutOfTime(BaseException):
    """A command did not end within its limit. It is no Exception, since connections catch those and try again."""


class AnsibleAction(ActionBase):
    # A connection is opened only by an action that has something to read through it.
    _requires_connection = False

    @property
    def task(self) -> Any:
        return self._task

    @property
    def templar(self) -> Any:
        return self._templar

    @property
    def display(self) -> Any:
        return self._display

    @property
    def connection(self) -> Any:
        return self._connection

    @property
    def play_id(self) -> str:
        return str(self._task.get_play()._uuid)

    @property
    def is_included_once(self) -> bool:
        """Whether an include above this task has run_once, and so brought it to one host alone."""
        parent = self._task._parent
        while parent is not None:
            if getattr(parent, "statically_loaded", True) is False and parent.run_once:
                return True
            parent = parent._parent
        return False

    def environment(self) -> Json:
        """The task's `environment` keyword, with all that it inherits."""
        wanted: Json = {}
        self._compute_environment_string(wanted)
        return wanted

    def run_command(self, command: str, seconds: float) -> Json:
        """A connection has no limit of its own for a command. SIGALRM is taken: it is the task's `timeout`."""
        timer = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR2))
        handler = signal.signal(signal.SIGUSR2, _give_up)
        timer.start()
        try:
            return self._low_level_execute_command(command)
        finally:
            timer.cancel()
            timer.join()
            signal.signal(signal.SIGUSR2, handler)

    def run_module(self, name: str, args: Json, task_vars: Json) -> Json:
        result = self._execute_module(name, args, task_vars=task_vars)
        self._remove_tmp_path(self._connection._shell.tmpdir)
        # From 2.19 on these are objects of Ansible's own, and a module that crashed has no `msg`.
        if event := getattr(result.get("exception"), "event", None):
            result.setdefault("msg", event.msg)
        for warning in result.pop("warnings", None) or ():
            self._display.warning(warning if isinstance(warning, str) else warning.event.msg)
        return {key: value for key, value in result.items() if key not in ("exception", "deprecations")}

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        """Connections print what they receive: ssh at -vvv unless no_log is set, others at -vvvvv or in debug."""
        context, display = self._connection._play_context, self._display
        no_log, verbosity = context.no_log, display.verbosity
        context.no_log, display.verbosity = True, 0
        display.debug = lambda *_args, **_kwargs: None
        try:
            yield
        finally:
            context.no_log, display.verbosity = no_log, verbosity
            del display.debug

    @contextlib.contextmanager
    def output_open_to_threads(self) -> Iterator[None]:
        """A worker inherits the lock on standard output and error held, so any other thread that logs would hang."""
        lock = self._display._lock
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(RuntimeError):
                lock.release()
                stack.callback(lock.acquire)
            yield


def _give_up(_signal: int, frame: FrameType | None) -> None:
    """A connection keeps its ssh, or its shell, in a local variable, and would leave it running."""
    for caller, _line in traceback.walk_stack(frame):
        for process in caller.f_locals.values():
            if type(process) is subprocess.Popen:
                with contextlib.suppress(PermissionError):
                    process.kill()
    raise OutOfTime


def parsed_inventories(task_vars: Mapping[str, Any]) -> list[str]:
    """No variable tells which files were parsed. A folder leaves a None among them."""
    return list(filter(None, task_vars["hostvars"]._inventory._inventory.processed_sources))


def registered(task_vars: Mapping[str, Any], host: str, variable: str) -> Any:
    """A host's variable. A result of ours holds no template, and Ansible is slow to search all of it for one."""
    hostvars = task_vars["hostvars"]
    value = hostvars.raw_get(host).get(variable)
    return value if dig(value, "observations.play") else hostvars[host].get(variable)


def templar_of(lookup: LookupBase) -> Any:
    return lookup._templar


def can_load_variables(lookup: LookupBase, play_vars: Mapping[str, Any]) -> bool:
    """Whether the files in group_vars and host_vars open. No variable leads to them until a play has begun."""
    groups, loader = play_vars["groups"], lookup._loader
    entities = [*(Group(name) for name, hosts in groups.items() if hosts or name == "all"), *map(Host, groups["all"])]
    sources = filter(os.path.exists, play_vars.get("ansible_inventory_sources") or ())
    folders = [source if os.path.isdir(source) else os.path.dirname(source) for source in sources]
    try:
        for folder in (*folders, loader.get_basedir()):
            vars_loader.get("ansible.builtin.host_group_vars").get_vars(loader, folder, entities)
    except AnsibleError:
        return False
    return True


def first_error(validation: Any) -> str:
    """Of an ArgumentSpecValidator's result, without the values of options that are no_log."""
    message: str = validation.error_messages[0]
    for secret in sorted(validation._no_log_values, key=len, reverse=True):
        message = message.replace(secret, "********")
    return message
