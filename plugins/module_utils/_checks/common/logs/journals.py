"""The journals of systemd units: from journalctl or, under `root`, from an sosreport's copies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...._evidence.script import compact
from ...api import Host
from ..signatures.signature import Program
from .quote import Quote, best_of
from .reading import ends_fatally, quote_log

SPEAKER = "Its journal"

# ug_messages keeps the end of a log, less the stack frames and the usage text that follow a Go program's last words.
# ug_journal UNIT SECONDS [TAG] sends that of a unit's journal. Probes that may want the same one need different tags.
FUNCTIONS = compact(r"""
ug_messages() {
  tail -n 5000 |
  grep -avE "(^|\]: | std(out|err) [FP] |^\{.log.:.)(([[:space:]]|\\\\t|#011)+(/|-|at )| {20}|--[a-z]|$)" |
  grep -avE "goroutine [0-9]+|created by [^ ]+\.|\((0x[0-9a-f]|\{0x|\.\.\.\))|\] FLAG: --" | tail -n 300
}
ug_journal() {
  if [ -n "$LIVE" ]; then timeout $2 journalctl -q -b -u $1 -n 5000 --no-pager
  else
    ug_path /sos_commands
    for f in "$P"/*/journalctl*-u*_$1 "$P"/*/journalctl*-u*_$1[._]* "$P"/logs/journalctl_--no-pager* \
      "$R"/var/log/messages "$R"/var/log/syslog; do
      case $f in *_-1*) continue;; esac
      ug_open journal "${f#"$R"}" || continue
      case ${f##*/} in *-u*_$1*) cat "$P";; *) tail -n 200000 "$P" | grep -aE " $1(\[[0-9]+\]|\.service)?:";; esac
      break
    done
  fi | ug_messages | ug_send output "$3journal $1"
}
""")

# The time and the host, then who spoke.
_ENTRY = re.compile(r"(?:\S+ [ \d]\d [\d:.]+|\d{4}-\S+) \S+ (?P<speaker>[^\s\[:]+)(?P<pid>\[\d+\])?: ")
_BEGINS = re.compile(r"Start(?:ing|ed) |.*(?:Scheduled restart job|hold-?off time over)")
_FAILED = re.compile(r"(?i)process exited|Failed at step|Failed to load environment|timed out|Dependency failed")


def journal_of(host: Host, unit: str, tag: str = "") -> str:
    return host.sent(f"{tag}journal ").get(unit, "")


def failed_run(journal: str) -> Quote:
    """From the newest run that failed, or that names a fault as it starts. Nothing if it has since been stopped."""
    for systemds, own in _runs(journal):
        if any(line.startswith("Stopping ") for line in systemds):
            break
        ending, words = (
            [line for line in systemds if _FAILED.search(line)],
            quote_log("\n".join(own), Program.ANY, SPEAKER),
        )
        if ending or words.is_cause or ends_fatally("\n".join(own)):
            of_systemd = quote_log("\n".join(systemds), Program.ANY, SPEAKER)
            known = of_systemd if of_systemd.is_cause else Quote()
            return best_of([known, words, quote_log("\n".join(ending), Program.ANY, SPEAKER)])
    return Quote()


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
        is_ready = text.startswith("Started ") and any(said.startswith("Starting ") for said in runs[-1][0])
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
