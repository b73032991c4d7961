"""Split an upgrader's output into runs, and keep of each only what stopped it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from .kubeadm import BEGINS, kubeadm_error
from .lines import LINE_END, read_lines
from .task_results import TaskResult, parse_result

MAX_FAILED_HOSTS = 200
_MAX_HOSTS, _MAX_PROCESSES, _LAST_LINES = 10_000, 8, 400
# A task that only reports a failure follows within this many tasks of what it reports.
_NEARBY = 6

_EVENT = re.compile(
    r"(?P<play>PLAY \[)|(?P<recap>PLAY RECAP)|(?:TASK|RUNNING HANDLER) \[(?P<task>.{0,500})\](?: \**)?\s*$"
    r"|(?P<status>ok|changed|skipping|fatal|failed): \[(?P<host>[^\] ]{1,253})[^\]]{0,300}\]"
    r"|(?P<ignored>\.\.\.ignoring)|(?:ERROR!| ?\[ERROR\]:) (?P<error>)"
    r"|(?P<counted>\S{1,253}) +: ok=\d+ +changed=\d+ +unreachable=(?P<unreachable>\d+) +failed=(?P<failed>\d+)"
    r"|NO MORE HOSTS LEFT|FAILED - RETRYING|included: | ?\[(?:DEPRECATION )?WARNING\]"
)
_RESULT_BEGINS = re.compile(r"=>(?: (?=\{)| ?$)")
_OUR_TASK = re.compile(r"upgrade_guard\.cluster\.|Stop if the checks say so")
_OUR_MESSAGE = re.compile(r"Stopped by \d+ findings? of ")
# Ansible's errors, too, are nothing but a message.
_OWN_ERROR = re.compile(r"Task failed: |undefined|[Tt]emplat|conditional check|\bloop\b")
_SHOWS_LOG = re.compile(r"(?i)debug|journal|\blogs?\b")
# The last line that examples/upgrade/guarded adds.
_EXIT_STATUS = re.compile(r"guarded: exit status [1-9]")


@dataclass(frozen=True)
class Failure:
    # Both are empty for an error outside any task.
    host: str
    task: str
    result: TaskResult
    unreachable: bool = False
    # How many tasks and plays of the run had begun.
    tasks: int = 0
    plays: int = 0
    # For a task that only gives up: the failure that its block had rescued, and a log that was shown just before.
    rescued: Failure | None = None
    shown: str = ""

    @property
    def is_ours(self) -> bool:
        first = self.rescued or self
        return bool(_OUR_TASK.match(first.task) or _OUR_MESSAGE.search(first.result.message))


@dataclass
class AnsibleRun:
    hosts: set[str] = field(default_factory=set)
    # Local time, where the log has it.
    last_time: str = ""
    names_upgrade: bool = False
    ended: bool = False
    _task_name: str = ""
    _tasks: int = 0
    _plays: int = 0
    _has_checks: bool = False
    _changed: bool = False
    _error: Failure | None = None
    _failed: dict[str, Failure] = field(default_factory=dict)
    # The failures of the present task, which "...ignoring" may yet take back.
    _pending: dict[str, Failure] = field(default_factory=dict)
    _last_failed: str = ""
    # Failed hosts that ran further tasks: those of a rescue, or of an always.
    _went_on: set[str] = field(default_factory=set)
    _shown: dict[str, tuple[int, str]] = field(default_factory=dict)

    @property
    def failures(self) -> list[Failure]:
        stopped = {host: one for host, one in self._failed.items() if host not in self._went_on} | self._pending
        failures = [one for one in stopped.values() if not one.is_ours]
        return [*failures, self._error] if self._error else failures

    @property
    def only_checks(self) -> bool:
        """Whether it is a run of this collection, and no upgrade."""
        return self._has_checks and not self._changed and not self.failures

    def take(self, event: re.Match[str]) -> bool:
        """Returns whether the text that follows is wanted, for `take_text`."""
        if event["status"]:
            return self._take_status(event["status"], event["host"])
        if event["play"] or event["recap"] or event["task"] is not None:
            self._take_banner(event)
        elif event["ignored"]:
            self._pending.pop(self._last_failed, None)
        elif event["counted"]:
            self._take_count(event)
        return event["error"] is not None

    def take_text(self, event: re.Match[str], text: str) -> None:
        host = event["host"]
        if not host:
            # Since 2.19 the playbook's own lines follow, which may hold anything.
            message = re.split(r"\n\s*\n\d+ |\nThe offending line", text)[0]
            self._error = Failure("", self._task_name, TaskResult(" ".join(message.split())[:8000]))
            return
        begins = _RESULT_BEGINS.search(text.partition("\n")[0])
        result = parse_result(text[begins.end() :] if begins else text)
        if event["status"] == "ok":
            self._shown[host] = self._tasks, result.stdout or result.message
            return
        failure = Failure(host, self._task_name, result, "UNREACHABLE!" in text[:20], self._tasks, self._plays)
        if result.only_message and not _OWN_ERROR.search(result.message):
            earlier, (shown_at, shown) = self._failed.get(host), self._shown.get(host, (0, ""))
            if earlier and self._tasks - earlier.tasks <= _NEARBY:
                failure = replace(failure, rescued=replace(earlier, rescued=None))
            if self._tasks - shown_at <= _NEARBY:
                failure = replace(failure, shown=shown)
        self._pending[host] = failure

    def _take_banner(self, event: re.Match[str]) -> None:
        self._went_on -= self._pending.keys()
        self._failed |= self._pending
        self._pending, self._error = {}, None
        self._task_name, self.ended = event["task"] or "", bool(event["recap"])
        self._tasks += 1
        self._plays += bool(event["play"])
        if _OUR_TASK.match(self._task_name):
            self._has_checks = True
        elif "upgrad" in event.string.lower():
            self.names_upgrade = True

    def _take_status(self, status: str, host: str) -> bool:
        self._error = None
        if len(self.hosts) < _MAX_HOSTS:
            self.hosts.add(host)
        if status in ("fatal", "failed"):
            self._last_failed = host
            # A loop's first failed item says more than the summary after its last.
            has_room = host in self._failed or len(self._failed) + len(self._pending) < MAX_FAILED_HOSTS
            return has_room and host not in self._pending
        self._changed |= status == "changed"
        if host in self._failed:
            self._went_on.add(host)
            if self._failed[host].plays < self._plays:
                del self._failed[host]
        has_room = host in self._shown or len(self._shown) < MAX_FAILED_HOSTS
        return status == "ok" and has_room and bool(_SHOWS_LOG.search(self._task_name))

    def _take_count(self, event: re.Match[str]) -> None:
        """The recap has the last word, but before 2.8 it counts a rescued failure as a failure."""
        if event["failed"] == event["unreachable"] == "0":
            self._failed.pop(event["counted"], None)
        elif "rescued=" in event.string:
            self._went_on.discard(event["counted"])


@dataclass
class CommandRun:
    """Output that is not Ansible's."""

    lines: deque[str] = field(default_factory=lambda: deque(maxlen=_LAST_LINES))

    @property
    def failures(self) -> list[Failure]:
        output = "\n".join(line for line in self.lines if not _EXIT_STATUS.match(line))
        error = kubeadm_error(output)
        if error or any(map(_EXIT_STATUS.match, self.lines)):
            return [Failure(error.node if error else "", "", TaskResult(stderr=output))]
        return []


def last_run(stream: BinaryIO, counts: Callable[[AnsibleRun], bool] = lambda run: True) -> AnsibleRun | CommandRun:
    """The last of kubeadm's runs, and of those of Ansible that count."""
    # By process, the latest last. A hook's run writes to the same log as the run that started it.
    runs: dict[str, AnsibleRun] = {}
    earlier: AnsibleRun | None = None
    command, command_is_last = CommandRun(), True
    wanted: tuple[AnsibleRun, re.Match[str]] | None = None
    text: list[str] = []
    size, process = 0, ""

    def latest(*candidates: AnsibleRun | None) -> AnsibleRun | None:
        return next((run for run in reversed(candidates) if run and not run.only_checks and counts(run)), None)

    for line, writer, time in read_lines(stream):
        event = _EVENT.match(line)
        if wanted and (event or writer):
            wanted[0].take_text(wanted[1], "\n".join(text))
            wanted = None
        if not event:
            if BEGINS.match(line) and (process not in runs or runs[process].ended):
                command, command_is_last = CommandRun(), True
            if wanted and size < 4 * LINE_END:
                text.append(line)
                size += len(line) + 50
            command.lines.append(line[:4000])
            continue
        process = writer or process
        begins = bool(event["play"] or event["task"] or event["status"]) or event["error"] is not None
        if not begins and process not in runs:
            continue
        run = runs.pop(process, None)
        if run is None or (run.ended and begins):
            earlier, run = latest(earlier, run), AnsibleRun()
        runs[process], run.last_time = run, time or run.last_time
        command_is_last &= not begins
        if len(runs) > _MAX_PROCESSES:
            earlier = latest(earlier, runs.pop(next(iter(runs))))
        if run.take(event):
            wanted, text, size = (run, event), [line[event.end() :]], len(line)
    if wanted:
        wanted[0].take_text(wanted[1], "\n".join(text))
    return command if command_is_last else latest(earlier, *runs.values()) or CommandRun()
