"""The innermost error of a failure: kubeadm's inside a task's stderr, or the fatal line inside a journal."""

from __future__ import annotations

import re

from ...module_utils._checks.common.logs.quote import Quote, quote_line
from ...module_utils._checks.common.logs.reading import quote_log
from ...module_utils._checks.common.signatures.signature import Program
from .kubeadm import KubeadmError, kubeadm_error
from .runs import Failure
from .task_results import TaskResult

# An upgrader passes on the words of whatever it ran.
_ANYONE = Program.ANY | Program.UPGRADER
_SOURCE = "Its output"
_JOURNAL_PREFIX = re.compile(r"^\w{3} [ \d]\d \d\d:\d\d:\d\d \S+ ([\w@.-]+)\[\d+\]: ")
_SAYS_NOTHING = re.compile(
    r"(?im)^(?:(?:the command exited with a )?non-zero return code\.?|MODULE FAILURE.*|See stdout/stderr for.*"
    r"|All items completed|One or more items failed|(?:Shared c|C)onnection to \S+ closed\.\s*)$"
)
_LAYERS = re.compile(r"^(?:Task failed: |Module failed: |Action failed: )+")


def kubeadm_in(failure: Failure) -> KubeadmError | None:
    result = (failure.rescued or failure).result
    return kubeadm_error(f"{result.stdout}\n[stderr] \n{result.stderr}")


def innermost(failure: Failure) -> Quote:
    if error := kubeadm_in(failure):
        return quote_line(error.text, _ANYONE, _SOURCE)
    result = (failure.rescued or failure).result
    journals = (_from_journal(text) for text in (result.stderr, result.stdout, result.message, failure.shown))
    return next(filter(None, journals), Quote()) or _from_result(result)


def _from_journal(text: str) -> Quote:
    """What systemd says of a unit that died is never why it did."""
    entries = ((_JOURNAL_PREFIX.match(line), line) for line in text.splitlines())
    lines = [line[prefix.end() :] for prefix, line in entries if prefix and prefix[1] != "systemd"]
    return quote_log("\n".join(lines), _ANYONE, "The journal in its output")


def _from_result(result: TaskResult) -> Quote:
    message, stderr = (_SAYS_NOTHING.sub("", text).strip() for text in (result.message, result.stderr))
    of_stderr = quote_log(stderr, _ANYONE, _SOURCE)
    if of_stderr.is_cause:
        return of_stderr
    if message:
        both = message if stderr in message else f"{message} {of_stderr.line}"
        return quote_line(_LAYERS.sub("", both), _ANYONE, _SOURCE)
    last_resort = stderr or result.stdout or result.message
    return of_stderr or quote_log(result.stdout, _ANYONE, _SOURCE) or quote_line(last_resort, _ANYONE, _SOURCE)
