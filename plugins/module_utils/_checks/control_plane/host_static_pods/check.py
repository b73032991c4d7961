"""The control plane's static pods as their host sees them, which takes no API server."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...api import FAIL, PROGRAMS, Advice, Area, Code, Effect, Events, Examined, Finding, Gap, Host, Moment
from ...api import NotApplicable, Part, Place, Ref, Run, by_hand, host_check, listed, shell
from ...common.explanation.parts import explain_part
from ...common.hosts.basics import RESTART_PATIENCE, seconds_for, time_limit
from ...common.logs.journals import journal_of, last_run
from ...common.logs.quote import Quote, best_of
from ...common.logs.reading import ends_fatally, quote_log
from ...common.pods.crashes import LOOP_RESTARTS, PROVING_SECONDS
from ...common.signatures.signature import Program, Speaker
from .logs import NO_PROCESS, RUNS, WATCH_SECONDS, RunLog, log_probes, runs_of

DOWN = Code(
    "down",
    "A static pod of the control plane does not run on its host, or keeps dying.",
    effects=[Effect.CANNOT_START, Effect.COMPONENT_DOWN],
    explained_by=[Effect.CERTIFICATE_REFUSED, Effect.CANNOT_START, Effect.COMPONENT_DOWN],
    severity=[FAIL],
    fix="Mend what its log or the kubelet's journal complains of. The kubelet then starts it again.",
)
# The longest pause that the kubelet makes between two runs.
BACK_OFF_SECONDS = 300
_KUBELET_ERROR = re.compile(r"E\d{4} ")
# The kubelet often reads a file while it is being written. One that stays broken is named again at each listing.
_FIRST_READING = "Unable to process watch event"


@host_check(
    codes=[DOWN],
    area=Area.CONTROL_PLANE,
    options=time_limit(30),
    probes=lambda run: log_probes(seconds_for(run)),
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def host_static_pods(host: Host, run: Run) -> Events:
    """The control plane's static pods run on their host, or else what their logs say."""
    states = host.said("static-pod")
    if not states:
        raise NotApplicable("The host has no static pod of the control plane.")
    unseen = []
    for part, program in PROGRAMS.items():
        if program not in states:
            continue
        runs = runs_of(host, program)
        if runs or states[program] in (RUNS, NO_PROCESS):
            yield from _judge(host, part, states[program], runs)
        else:
            unseen.append(program)
    if unseen:
        yield Gap(f"Neither a process nor a log in /var/log/pods shows the state of {listed(unseen, 4)}.")


def _judge(host: Host, part: Part, state: str, runs: Sequence[RunLog]) -> Events:
    yield Examined(1)
    if state == RUNS:
        if len(runs) > 1 and _is_between_crashes(host, runs[0], runs[1]):
            yield _finding(host, part, "keeps dying", runs[1].quote, runs[1])
    elif last := _last_death(host, runs):
        quote = last.quote
        # To lose the API server or etcd once is part of their restart.
        if {Part.API_SERVER, Part.ETCD} & set(quote.follows) and _is_only_restarting(host, last):
            yield Advice(f"{PROGRAMS[part]} is restarting.")
        else:
            yield _finding(host, part, "has died", quote, last)
    elif state == NO_PROCESS:
        yield from _without_last_words(host, part, runs[0] if runs else None)


def _last_death(host: Host, runs: Sequence[RunLog]) -> RunLog | None:
    """The kubelet makes no pause after a first death, so the next run may have begun its log already."""
    if runs and ends_fatally(runs[0].text):
        return runs[0]
    has_just_ended = len(runs) > 1 and host.running and host.answered_at - runs[1].ended < WATCH_SECONDS
    return runs[1] if has_just_ended and runs[0].folder == runs[1].folder and ends_fatally(runs[1].text) else None


def _is_only_restarting(host: Host, last: RunLog) -> bool:
    return host.running and last.number < LOOP_RESTARTS and host.answered_at - last.ended < PROVING_SECONDS


def _is_between_crashes(host: Host, current: RunLog, previous: RunLog) -> bool:
    """Some take a minute to die. Restarts add up over a pod's life, so only a cause of its own counts."""
    looping = current.folder == previous.folder and current.number >= LOOP_RESTARTS
    recent = host.answered_at - previous.ended < BACK_OFF_SECONDS and host.answered_at - current.began < PROVING_SECONDS
    return looping and recent and ends_fatally(previous.text) and previous.quote.is_cause


def _without_last_words(host: Host, part: Part, last: RunLog | None) -> Events:
    """It never started, or was stopped. The kubelet knows why."""
    program = PROGRAMS[part]
    lines = [line for line in last_run(journal_of(host, "kubelet", "static-")) if _KUBELET_ERROR.match(line)]
    pod_or_manifest = re.compile(rf"kube-system/{program}-|/{program}\.yaml(?![\w.~-])")
    about_it = [line for line in lines if pod_or_manifest.search(line) and _FIRST_READING not in line]
    kubelets = quote_log("\n".join(about_it), Program.STATUS, "The kubelet's journal")
    own = last.quote if last else Quote()
    quote = best_of([kubelets if kubelets.is_cause else Quote(), own if own.signature else Quote()])
    if not quote.is_cause and last and _is_only_restarting(host, last):
        yield Advice(f"{program} is restarting.")
    else:
        yield _finding(host, part, "is not running", quote or own, last)


def _finding(host: Host, part: Part, predicate: str, quote: Quote, last: RunLog | None) -> Finding:
    program = PROGRAMS[part]
    journal = f"{host.installer.kubelet_journal} -n 500 --no-pager | grep {program}"
    advice = by_hand("Correct what it complains of; the kubelet then starts it again.")
    explanation = explain_part(
        host.subject(program),
        f"The static pod {program} {predicate}.",
        quote,
        Speaker(host.installer, part=part),
        machine=host.name,
        look=advice + shell(last.command if last else "", journal, on=Place.HOST),
        rests_on=(Part.KUBELET, Part.RUNTIME),
        since=last.end_time if last else "",
    )
    return Finding(
        DOWN,
        status=FAIL,
        subject=explanation.subject,
        message=explanation.message,
        fix=explanation.fix,
        details={"nodes": [host.hostname], "component": part.value, **explanation.details},
        patience=RESTART_PATIENCE,
        affects={Ref.part(part), Ref.part(part, host.name)},
        depends_on=explanation.needs,
        shared_fault=f"{program} {quote.cause}" if quote.is_cause else "",
    )
