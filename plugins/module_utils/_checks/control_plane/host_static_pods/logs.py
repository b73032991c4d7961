"""Whether each static pod of the control plane has a process on its host, and its logs in /var/log/pods."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime, timezone

from ...api import Host, command, format_time, parse_time, probes, shell_file
from ...common.logs import journals
from ...common.logs.quote import Quote
from ...common.logs.reading import quote_log
from ...common.signatures.signature import Program

RUNS, NO_PROCESS = "runs", "none"
# A program that refuses its settings has died by then, even on a busy machine.
WATCH_SECONDS = 15
_PRINTERS = {"kube-apiserver": Program.API_SERVER, "etcd": Program.ETCD}
_TIME = re.compile(r'(?:^|"time":")(\d{4}-\d\d-\d\dT[\d:]+)(?:\.\d+)?(Z|[+-][\d:]+)', re.MULTILINE)


@dataclass(frozen=True)
class RunLog:
    """One run of a container."""

    path: str
    text: str
    program: Program
    # Seconds since the epoch, or 0 for a log without times.
    began: float
    ended: float

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def number(self) -> int:
        """How many runs came before it."""
        return int(re.sub(r"\D.*", "", posixpath.basename(self.path))[:9])

    @property
    def end_time(self) -> str:
        return format_time(datetime.fromtimestamp(self.ended, timezone.utc)) if self.ended else ""

    @property
    def quote(self) -> Quote:
        return quote_log(self.text, self.program)

    @property
    def command(self) -> str:
        """Each restart makes a new file."""
        return f"tail -n 30 {command(self.folder)}/*.log"


def log_probes(seconds: int) -> list[str]:
    return [
        journals.functions(),
        probes.block(shell_file(__file__, "static_pods.sh"), LIMIT_S=seconds, WATCH_S=WATCH_SECONDS),
    ]


def runs_of(host: Host, program: str) -> list[RunLog]:
    """Newest first. The folders of pods that an upgrade replaced stay for a while."""
    runs = [_run(program, path, text) for path, text in host.sent(f"static log {program} ").items() if text]
    return sorted(runs, key=lambda run: (run.ended, run.number), reverse=True)


def _run(program: str, path: str, text: str) -> RunLog:
    moments = (parse_time("".join(found)) for found in _TIME.findall(text))
    times = [moment.timestamp() for moment in moments if moment] or [0]
    # The first line is sent for its time alone.
    return RunLog(path, text.partition("\n")[2], _PRINTERS.get(program, Program.CONTROLLERS), times[0], times[-1])
