"""A machine-config daemon's log, as a row of attempts to update its node.

The daemon tries again for ever, and calls its node Working during each attempt. Where a step fails it often falls back
on another, and gives up with the error of the last.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

_GAVE_UP = re.compile(r"Marking (?:Degraded|Unreconcilable) due to: *(.+)")
_BEGAN = re.compile(r"Starting update from \S+ to (?P<config>[\w.-]+)")
_SUCCEEDED = re.compile(r"(?i)initiating reboot|In desired (?:config|state)|completing (?:pending config|update)")
# What went wrong before one of these lines was overcome, or belongs to an earlier process.
_FRESH_START = re.compile(r"(?i)drain complete|successfully drained|start\.go:\d+\] Version: ")
_KLOG = re.compile(r"\b(?P<level>[IWEF])\d{4} [\d:.]+ +\d+ \S+\] (?P<text>.+)")
# The output of the programs that it runs has no header.
_PROGRAM_ERROR = re.compile(r"(?:\S+(?:Z|[+-]\d\d:\d\d) )?(?P<text>(?:[Ee]rror|fatal): .+)")
_FAILURE = re.compile(r"(?i)error|fail")
# Its watches and its probe of the kubelet run beside the update, and a drain warns of every DaemonSet.
_BESIDE_THE_POINT = re.compile(r"reflector\.go|streamwatcher\.go|(?i:kubelet health)|WARNING: ")


@dataclass(frozen=True)
class Failure:
    """An attempt that the daemon gave up."""

    reason: str
    # Empty where the reason is the first error, or the log does not reach back to the attempt's beginning.
    first_error: str


@dataclass(frozen=True)
class DaemonLog:
    # Since the last success, and the last change of the configuration that it aims at. Oldest first.
    failures: tuple[Failure, ...] = ()
    # Whether it has begun another attempt since.
    retrying: bool = False
    # The configuration that it last said it aims at.
    config: str = ""
    last_error: str = ""

    @property
    def keeps_failing(self) -> bool:
        """One failure is not held against an attempt that is still running."""
        reasons = [without_numbers(failure.reason) for failure in self.failures[-2:]]
        if not self.retrying:
            return bool(reasons)
        return len(reasons) == 2 and reasons[0] == reasons[1]


def parse_daemon_log(text: str) -> DaemonLog:
    failures: list[Failure] = []
    retrying, config, last_error = False, "", ""
    # None until an attempt is seen to begin.
    errors: list[str] | None = None
    for line in (line[:4000] for line in text.splitlines()):
        if gave_up := _GAVE_UP.search(line):
            first = errors[0] if errors and errors[0] not in gave_up[1] and gave_up[1] not in errors[0] else ""
            failures.append(Failure(gave_up[1], first))
            retrying, errors = False, []
        elif began := _BEGAN.search(line):
            if config not in ("", began["config"]):
                failures = []
            retrying, config, errors = True, began["config"], []
        elif error := _error_in(line):
            last_error = error
            if errors is not None:
                errors.append(error)
        elif _SUCCEEDED.search(line):
            failures, errors = [], []
        elif _FRESH_START.search(line):
            errors = []
    return DaemonLog(tuple(failures), retrying, config, last_error)


def without_numbers(reason: str) -> str:
    """Each attempt has temporary folders and times of its own."""
    return re.sub(r"\d+", "", reason)


def _error_in(line: str) -> str:
    if _BESIDE_THE_POINT.search(line):
        return ""
    if logged := _KLOG.search(line):
        is_error = logged["level"] in "EF" or (logged["level"] == "W" and _FAILURE.search(logged["text"]))
        return logged["text"] if is_error else ""
    printed = _PROGRAM_ERROR.match(line)
    return printed["text"] if printed else ""
