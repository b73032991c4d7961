"""Find the line of a log that says why a program died, or does not work."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...api import Cluster, Container, Pod, dig, format_time
from ..signatures.signature import Program
from ..signatures.table import recognise
from .quote import Quote, best_of, quote_line
from .times import seconds_between, time_of

# Most of those read may be stack frames.
LINES_READ, LINES_SEARCHED = 5000, 400
MAX_LOGS = 20
# A client tries again at least once a minute, so a refusal that still holds is among a log's last lines.
_LAST_LINES, _REPEATED, _CURRENT_SECONDS = 10, 3, 120
_OVER_SECONDS = 600
# The exit codes from here on are those of signals.
_KILLED = 128

_RUNTIME_TIMESTAMP = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) (?:std(?:out|err) [FP] )?")
_DOCKER_RECORD = re.compile(r'\{ ?"log": ?"')
_DECORATION = re.compile(r'\x1b\[[\d;]*m|,"stacktrace":"[^"]*"')
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)")
# How klog writes a value that has line breaks.
_MULTILINE_VALUE = re.compile(r"=<\n((?:(?:\t| {2}).*\n){1,40}) >")
# Rust gives the reason on a line of its own.
_PANIC_PLACE = re.compile(r"(panicked at \S+:)\n")
# Blank lines, stack frames, a program's usage, a shell's trace, and bare tokens such as a line of base64.
_NO_MESSAGE = re.compile(
    r"\s*(?:[\w+/=-]+\s*)?$|\s+(?:at |/|File \")|goroutine \d+ |created by |(?=.*\)$)[\w/-]+\.[\w./*()-]+\("
    r"|\s+-{1,2}\w|--[\w-]+ .*\s{3}|\s{20}|\++ |Flag --\S+ has been deprecated|.{0,60}\] FLAG: --"
)
_FATAL = re.compile(
    r"""^F\d{4} |^panic: |^fatal error: |\bFATAL?\b|\blevel"?[=:] ?"?(?:fatal|panic)\b| C \| |"command failed\""""
    r"|^Error: |^flag provided but not defined|^Caused by: |^Exception in thread |^thread '.{1,80} panicked at "
)
_ERRORS = [
    re.compile(
        r"""^E\d{4} |\bERROR\b|\blevel"?[=:] ?"?error\b|^[Ee]rror\b|^[\w.]+(?:Error|Exception)\b"""
        r"|\[(?:emerg|alert|crit|error|EMERG|ALERT|CRIT)\]"
    ),
    re.compile(r"(?i)\b(?:error|fatal|failed|cannot|unable to|denied|refused|no such file|not found)\b"),
]

# Last words that say only that something else went wrong before.
_AFTERMATH = re.compile(
    r"(?i)(?:context cancell?ed|exit(?:ed with)? (?:status|code):? \d+|timed out waiting for the condition"
    r"|shutting down|exiting|see (?:the )?(?:errors?|logs?) above|giving up|aborting)\W{0,4}$"
    r"|\b(?:process|worker|child) \S{1,20} (?:exited|died)\b|\bstill (?:could not|cannot)\b"
)
# The field in which a structured log gives the reason.
_OWN_REASON = re.compile(r'\berr(?:or)?(?:=|": ?)"')
_NUMBER_OR_ID = re.compile(r"\b[0-9a-f]{8,}\b|\d+")
_FAILS_OPEN = re.compile(r"Failed calling webhook, failing open ([\w.-]+)")
_WEBHOOK_CALL = re.compile(r"failed calling (?:admission )?webhook \W{0,3}([\w.-]+)")
# What a program is told when it asks for something that it cannot work without.
_REFUSAL = re.compile(
    r"(?:[Ff]ailed to (?:list|watch)|[Ee]rror retrieving resource lock).{0,600}?"
    r"(?:is forbidden|Unauthorized|could not find the requested resource)"
)
_NO_ANSWER = re.compile(r"[Ff]ailed to (?:list|watch|retrieve node info)")
_STARTING = re.compile(r"Waiting for caches to sync|Failed to retrieve node info")
_SYNCED = [re.compile(rf"Caches are synced.{{0,30}}{kind}") for kind in ("service config", "endpoint")]


def quote_log(text: str, program: Program, source: str = "Its log", about: str = "", exited: bool = False) -> Quote:
    """The last fatal line, unless it only follows from another. Else a known cause, an error or the last line.

    Where the program is known to have `exited` by itself, an error on its last line is what it exited with.
    """
    lines = [line for line in _without_harmless(_messages(text)) if about in line]
    parting = lines[0] if exited and lines and _is_error(lines[0]) and not _AFTERMATH.search(lines[0]) else ""
    fatal = quote_line(
        next(filter(_FATAL.search, lines), parting if _OWN_REASON.search(parting) else ""), program, source
    )
    if fatal and (fatal.is_cause or not (fatal.signature or _AFTERMATH.search(fatal.line))):
        return fatal
    # Lines that differ only in their numbers are looked up once.
    distinct = {re.sub(r"\d+", "", line): line for line in reversed(lines)}
    known = [(line, found[0]) for line in lines if line in distinct.values() and (found := recognise(line, program))]
    errors = list(filter(_ERRORS[0].search, lines))
    causes = (line for line, signature in known if not signature.symptom and not _is_over(line, errors))
    if cause := next(causes, None):
        return quote_line(cause, program, source)
    if fatal.signature:
        return fatal
    first = parting or _first_error(lines, program)
    symptoms = (line for line, signature in known if signature.symptom)
    others = itertools.chain(errors, symptoms, filter(_ERRORS[1].search, lines), lines)
    return quote_line(first, program, source) or fatal or quote_line(next(others, ""), program, source)


def repeated_error(text: str, program: Program, source: str) -> Quote:
    """From a program that neither dies nor comes up. An error that it logs only once may be part of every start."""
    errors = list(filter(_is_error, _messages(text)))
    counts = Counter(_NUMBER_OR_ID.sub("", line) for line in errors)
    repeated = [line for line in reversed(errors) if counts[_NUMBER_OR_ID.sub("", line)] >= _REPEATED]
    return quote_log("\n".join(repeated), program, source)


def _first_error(lines: Sequence[str], program: Program) -> str:
    """The one that began the log's last run of errors, unless the last of them is a known line."""
    closing = itertools.dropwhile(lambda line: not _is_error(line), lines[:_LAST_LINES])
    run = [line for line in itertools.takewhile(_is_error, closing) if not _AFTERMATH.search(line)]
    if not run or recognise(run[0], program):
        return run[0] if run else ""
    return next(line for line in reversed(run) if not _is_over(line, run))


def _is_error(line: str) -> bool:
    return bool(_FATAL.search(line) or _ERRORS[0].search(line))


def _is_over(line: str, errors: Sequence[str]) -> bool:
    """Whether the program went on for long after that line, and then failed in another way."""
    return bool(errors) and seconds_between(line, errors[0]) > _OVER_SECONDS


def _without_harmless(lines: Sequence[str]) -> list[str]:
    """The API server logs a webhook that fails open as an error too, although it refused nothing."""
    harmless = {found[1] for line in lines if (found := _FAILS_OPEN.search(line))}
    return [line for line in lines if not ((called := _WEBHOOK_CALL.search(line)) and called[1] in harmless)]


def ends_fatally(text: str) -> bool:
    """A few lines about shutting down may follow the last words."""
    return any(map(_FATAL.search, _messages(text)[:3]))


def _messages(text: str) -> list[str]:
    """Newest first."""
    lines = (_as_written(line)[:4000] for line in text.splitlines()[-LINES_READ:])
    # A key's body lines do not look secret once they are parted from its first line.
    whole = _PRIVATE_KEY.sub("", _DECORATION.sub("", "\n".join(lines)))
    whole = _MULTILINE_VALUE.sub(lambda value: f"={' '.join(value[1].split())}", whole)
    whole = _PANIC_PLACE.sub(r"\1 ", whole)
    return [line for line in reversed(whole.split("\n")) if not _NO_MESSAGE.match(line)][:LINES_SEARCHED]


def _as_written(line: str) -> str:
    """Without what a container runtime puts around it."""
    if _DOCKER_RECORD.match(line):
        with contextlib.suppress(ValueError, RecursionError):
            return dig(json.loads(line), "log", "").rstrip()
    return _RUNTIME_TIMESTAMP.sub("", line)


class LogReader:
    """Reads at most MAX_LOGS containers' logs. The check declares POD_LOGS."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._seen: set[tuple[str, str, str]] = set()

    def prefetch(self, containers: Iterable[tuple[Pod, Container]]) -> None:
        """Side by side, so that a dead node holds up no other."""
        self._cluster.prefetch_logs(
            (pod.namespace, pod.name, container.name, False)
            for pod, container in itertools.islice(containers, MAX_LOGS - len(self._seen))
        )

    def last_words(self, pod: Pod, container: Container) -> Quote:
        """From the run that died."""
        # While a container waits to restart, its current log is that of the run that died.
        text = self._read(pod, container, (True,) if "running" in container.state else (False, True))
        exited = 0 < dig(container.death, "exitCode", 0) < _KILLED
        return best_of([quote_log(text, Program.CONTAINER, exited=exited), death_message(container)])

    def complaint(self, pod: Pod, container: Container, about: str = "") -> Quote:
        """From a container that still runs: a known line or an error that holds `about`, or else nothing."""
        found = quote_log(self._read(pod, container, (False,)), Program.CONTAINER, about=about)
        return found if found.signature or any(sign.search(found.line) for sign in (_FATAL, *_ERRORS)) else Quote()

    def refusal(self, pod: Pod, container: Container) -> Quote:
        """From a container that still runs: what it is being refused now."""
        text = self._read(pod, container, (False,))
        lines = _messages(text)
        line = next(filter(_is_refusal, lines[:_LAST_LINES]), "")
        if not line:
            return Quote()
        # A message that was joined from several lines is none of the log's, and has only its own time.
        repeats = _repeats(line, text.splitlines()[-LINES_READ:][::-1]) or _repeats(line, lines) or [line]
        quote = quote_line(line, Program.CONTAINER, "Its log")
        # An API server that is starting refuses everyone for a moment.
        if pod.ready and _REFUSAL.search(line) and not _persists(repeats):
            return Quote()
        if moment := time_of(repeats[0], self._cluster.now):
            is_current = (self._cluster.now - moment).total_seconds() < _CURRENT_SECONDS
            return replace(quote, time=format_time(moment)) if is_current else Quote()
        return quote

    def never_answered(self, pod: Pod, container: Container) -> Quote:
        """From kube-proxy: why it has had no Services since its start. One that had them recovers in silence."""
        text = self._read(pod, container, (False,))
        if not _STARTING.search(text) or all(sign.search(text) for sign in _SYNCED):
            return Quote()
        failures = list(filter(_NO_ANSWER.search, _messages(text)))
        return quote_line(failures[0], Program.CONTAINER, "Its log") if len(failures) >= _REPEATED else Quote()

    def _read(self, pod: Pod, container: Container, runs: tuple[bool, ...]) -> str:
        name = pod.namespace, pod.name, container.name
        if name not in self._seen and len(self._seen) >= MAX_LOGS:
            return ""
        self._seen.add(name)
        texts = (self._cluster.log_tail(*name, previous) for previous in runs)
        return next((text for text in texts if text and not text.startswith("unable to retrieve container logs")), "")


def _is_refusal(line: str) -> bool:
    """kube-proxy also stays Ready while it fails to write its rules."""
    known = recognise(line, Program.CONTAINER)
    return bool(_REFUSAL.search(line)) or (known is not None and known[0].name in ("iptables", "ipset"))


def _repeats(message: str, lines: Iterable[str]) -> list[str]:
    """The lines that say this but for their numbers. They keep the runtime's time, which comes before their own."""
    words = re.sub(r"\d+", "", message)
    return [line for line in lines if re.sub(r"\d+", "", _DECORATION.sub("", _as_written(line)[:4000])) == words]


def _persists(repeats: Sequence[str]) -> bool:
    return sum(seconds_between(other, repeats[0]) <= 2 * _CURRENT_SECONDS for other in repeats) >= _REPEATED


def death_message(container: Container) -> Quote:
    """What the kubelet kept of the container's end: its own words, or the runtime's."""
    return quote_log(dig(container.death, "message", ""), Program.STATUS)
