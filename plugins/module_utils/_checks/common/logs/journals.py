"""The journals of systemd units: from journalctl or, under `root`, from an sosreport's copies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...api import Host, shell_file
from ..signatures.signature import Program
from .quote import Quote, best_of
from .reading import ends_fatally, quote_log, repeated_error

_SOURCE = "Its journal"


# The time and the host, then who spoke.
_ENTRY = re.compile(r"(?:\S+ [ \d]\d [\d:.]+|\d{4}-\S+) \S+ (?P<speaker>[^\s\[:]+)(?P<pid>\[\d+\])?: ")
_BEGINS = re.compile(r"Start(?:ing|ed) |.*(?:Scheduled restart job|hold-?off time over)")
_FAILED = re.compile(r"(?i)process exited|Failed at step|Failed to load environment|timed out|Dependency failed")
_EXITED = re.compile(r"(?i)main process exited, code=exited")


def functions() -> str:
    return shell_file(__file__, "journals.sh")


def journal_of(host: Host, unit: str, tag: str = "") -> str:
    return host.sent(f"{tag}journal ").get(unit, "")


def failed_run(journal: str, program: Program) -> Quote:
    """From the newest run that failed, or that names a fault as it starts. Nothing if it has since been stopped."""
    for systemds, own in _runs(journal):
        if any(line.startswith("Stopping ") for line in systemds):
            break
        ending = [line for line in systemds if _FAILED.search(line)]
        words = quote_log("\n".join(own), program, _SOURCE, exited=any(map(_EXITED.search, ending)))
        if ending or words.is_cause or ends_fatally("\n".join(own)):
            of_systemd = quote_log("\n".join(systemds), Program.SYSTEMD, _SOURCE)
            known = of_systemd if of_systemd.is_cause else Quote()
            return best_of([known, words, quote_log("\n".join(ending), Program.SYSTEMD, _SOURCE)])
    return Quote()


def stuck_run(journal: str, program: Program) -> Quote:
    """Of a unit that is still starting: the error that this run repeats, or else why an earlier one failed."""
    _systemds, own = next(_runs(journal))
    return best_of([repeated_error("\n".join(own), program, _SOURCE), failed_run(journal, program)])


def ends_in_failure(journal: str) -> bool:
    """For a copy that comes without the unit's state."""
    for systemds, own in _runs(journal):
        if any(line.startswith("Stopping ") for line in systemds):
            return False
        if any(map(_FAILED.search, systemds)):
            return True
        if own:
            return ends_fatally("\n".join(own))
    return False


def last_run(journal: str) -> list[str]:
    """The program's own lines."""
    return next((own for _systemds, own in _runs(journal) if own), [])


def _runs(journal: str) -> Iterator[tuple[list[str], list[str]]]:
    """Newest first: what systemd said of each run, and what the program said."""
    runs: list[tuple[list[str], list[str]]] = [([], [])]
    pid = None
    for line in journal.splitlines():
        entry = _ENTRY.match(line)
        text = line[entry.end() :] if entry else line
        by_systemd = entry is not None and (entry["speaker"] == "systemd" or entry["speaker"].startswith("("))
        # A unit that tells systemd when it is ready has both lines in one run.
        is_ready = text.startswith("Started ") and any(each.startswith("Starting ") for each in runs[-1][0])
        begins = by_systemd and _BEGINS.match(text) is not None and not is_ready
        if entry and not by_systemd:
            # What was picked out of a syslog lacks systemd's first line, which does not name the unit.
            begins = entry["pid"] != pid and bool(runs[-1][1]) and any(map(_FAILED.search, runs[-1][0]))
            pid = entry["pid"]
        if begins or line.startswith("-- "):
            runs.append(([], []))
        if not line.startswith("-- "):
            runs[-1][0 if by_systemd else 1].append(text)
    return reversed(runs)
