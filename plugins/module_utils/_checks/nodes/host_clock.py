"""Time sync on each host, and skew between hosts."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from ..api import FAIL, WARN, Advice, Code, Effect, Events, Examined, Finding, Gap, Host, Moment, NotCarried, Observe
from ..api import Observed, Option, Place, Ref, Run, Unreadable, by_hand, duration, excerpt, host_check, listed, probes
from ..api import shell, verify
from ..common.hosts.basics import RESTART_PATIENCE, host_finding, seconds_for, time_limit

# Past this many seconds of doubt, a reading could hide a skew that breaks certificates.
_USELESS_WINDOW = 60
_START_SYNC = shell("timedatectl set-ntp true", on=Place.HOST)
_SOURCES = shell("chronyc -n sources", on=Place.HOST)
_SOURCES_WITHOUT_CHRONY = shell("timedatectl timesync-status || ntpq -pn", on=Place.HOST)
_SYNC = re.compile(r"(?:NTP|System clock) synchronized: (yes|no)|Leap status *: (\w+)")


SKEWED = Code(
    "skewed",
    "The host's clock differs from the other hosts', so new certificates and tokens may be refused.",
    effects=[Effect.CLOCK_WRONG],
    severity=[FAIL],
    fix="Give the host a time source that works, and step its clock.",
)
NOT_SYNCHRONIZED = Code(
    "not_synchronized",
    "The host's clock follows no time source, so it will drift from the other hosts'.",
    severity=[WARN],
    fix="Turn time sync on, and see that its servers answer.",
)


def host_time(host: Host, which: str = "first") -> tuple[float, float] | None:
    """The earliest and latest that a stamp can mean: BusyBox's date has whole seconds only."""
    stamp = re.match(r"([0-9]+)(\.[0-9]+)?", host.said("clock").get(which, ""))
    return (float(stamp[0]), float(stamp[0]) + (0 if stamp[2] else 1)) if stamp else None


def _probes(run: Run) -> list[str]:
    if not run.options["check_sync"]:
        return []
    chrony = probes.run("sync chronyc", "chronyc", "chronyc -n tracking", seconds_for(run))
    return [
        probes.run("sync timedatectl", "timedatectl", "timedatectl status", seconds_for(run)),
        f"! ug_has /etc/chrony.conf /etc/chrony || {chrony}",
    ]


@dataclass(frozen=True)
class _Clock:
    """The host's clock is ahead of the controller's by somewhere between `low` and `high` seconds."""

    host: str
    node: str
    low: float
    high: float
    synchronized: bool | None
    limit: float
    has_chrony: bool = True

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def distance(self, low: float, high: float) -> float:
        return max(self.low - high, low - self.high, 0)


def _compare(observed: Observed) -> Events:
    clocks = [_Clock(host=name, **data) for name, data in observed.hosts.items() if data]
    if not clocks:
        return

    # A clock agrees with every time from its start to its end.
    starts = sorted(clock.low - clock.limit for clock in clocks)
    ends = sorted(clock.high + clock.limit for clock in clocks)

    def standing(clock: _Clock) -> tuple[int, bool, bool]:
        agreeing = bisect_right(starts, clock.middle) - bisect_left(ends, clock.middle)
        # The controller only breaks ties: its own clock may be the wrong one.
        return agreeing, bool(clock.synchronized), clock.distance(0, 0) <= clock.limit

    reference = max(clocks, key=lambda clock: (standing(clock), clock.low - clock.high))
    odd = [clock for clock in clocks if clock.distance(reference.low, reference.high) > clock.limit]
    others = listed(clock.host for clock in clocks if clock.distance(reference.low, reference.high) <= clock.limit)
    for clock in odd:
        node = observed.node_of.get(clock.host, clock.node)
        yield _skewed(clock, node, clock.middle - reference.middle, others, standing(clock) == standing(reference))
    if reference.distance(0, 0) > reference.limit:
        yield Advice(f"This clock is {_offset(reference.middle)} the controller's, which may be wrong.", reference.host)


def _skewed(clock: _Clock, node: str, skew: float, others: str, undecided: bool) -> Finding:
    step = _SOURCES + shell("chronyc makestep", on=Place.HOST)
    return Finding(
        SKEWED,
        status=FAIL,
        subject=Ref.on_host(clock.host, "clock"),
        message=f"The clock of {clock.host} is {_offset(skew)} that of {others}. "
        "New certificates and tokens are refused as not yet valid, and etcd can fail to form."
        + (" Nothing shows which side is right." if undecided else ""),
        fix=by_hand("In a virtual machine, correct the hypervisor's clock too.")
        + (step if clock.has_chrony else _START_SYNC + verify(_SOURCES_WITHOUT_CHRONY)),
        details={"nodes": [node], "skew_seconds": round(skew, 1)},
        host=clock.host,
    )


def _offset(seconds: float) -> str:
    return f"about {duration(abs(seconds) * 1.01)} {'ahead of' if seconds > 0 else 'behind'}"


@host_check(
    codes=[SKEWED, NOT_SYNCHRONIZED],
    options={
        "max_skew_seconds": Option(float, 2, "The difference between hosts that fails, beyond the doubt in reading."),
        "check_sync": Option(bool, True, "Whether time sync must be on. Turn off where the hypervisor sets the time."),
        **time_limit(30),
    },
    probes=_probes,
    compare=_compare,
    moments=[Moment.AFTER_NODE],
)
def host_clock(host: Host, run: Run) -> Events:
    """The hosts' clocks agree, and time sync is on."""
    host.require_running()
    first, last = host_time(host), host_time(host, "last")
    if not first or not last:
        raise NotCarried("The host has no date command that works.", "Install coreutils on the host.")
    low, high = sorted((last[0] - host.answered_at, first[1] - host.asked_at))
    reading = {"node": host.hostname, "low": low, "high": high, "limit": run.options["max_skew_seconds"]}
    yield Examined(1)
    yield Observe({**reading, "synchronized": None})
    if high - low > _USELESS_WINDOW:
        yield Gap(f"The connection was so slow that the clock is known only to {duration(high - low)}.", "Run again.")
    if not run.options["check_sync"]:
        return
    synchronized = _synchronized(host)
    has_chrony = "sync chronyc" in host.commands("sync ")
    yield Observe({**reading, "synchronized": synchronized, "has_chrony": has_chrony})
    if not synchronized:
        message = "The clock is not synchronized with any time source, so it will drift from the other hosts'."
        fix = _START_SYNC + verify(_SOURCES if has_chrony else _SOURCES_WITHOUT_CHRONY)
        yield replace(host_finding(host, NOT_SYNCHRONIZED, WARN, "clock", message, fix), patience=RESTART_PATIENCE)


def _synchronized(host: Host) -> bool:
    """Either tool's yes is enough: chrony without rtcsync never tells the kernel."""
    answers: list[bool] = []
    problems: list[NotCarried | Unreadable] = []
    for name in reversed(host.commands("sync ")):
        try:
            text = host.output(name).text
        except (NotCarried, Unreadable) as problem:
            problems.append(problem)
            continue
        if found := _SYNC.search(text):
            answers.append(found[1] != "no" and found[2] != "Not")
        else:
            message = f"{name.split()[1]} could not tell the state of time sync: {excerpt(text, 200)}"
            problems.append(NotCarried(message, "Check it by hand, then set check_sync to false for host_clock."))
    if not answers:
        raise problems[0]
    return any(answers)
