"""kubeadm's preflight Job. It is soon deleted, so only its Events show why an upgrade never began."""

from __future__ import annotations

import re

from ..api import FAIL, FOREVER, KUBERNETES, POST, Area, Cluster, Code, Effect, Events, Examined, Finding, NotApplicable
from ..api import Ref, Run, by_hand, cluster_check, command, duration, shell
from ..common.logs.quote import best_of, quote_line
from ..common.pods.events import EVENTS, STALE_SECONDS, Event
from ..common.signatures.signature import Program, Speaker

_JOB = "upgrade-health-check"
# kubeadm, phases/upgrade/health.go.
_TIMEOUT_SECONDS = 15
_PLACED = re.compile(r"Successfully assigned \S+ to (\S+)")

TOO_SLOW = Code(
    "too_slow",
    "kubeadm's last preflight Job did not finish in time, and the control plane is not at the target.",
    effects=[Effect.UPGRADE_UNFINISHED],
    severity=[FAIL],
    fix="Let the Job's pod start at once, as by pulling the pause image ahead, and run the upgrade again.",
)


@cluster_check(
    codes=[TOO_SLOW], area=Area.CONTROL_PLANE, phases=(POST,), platforms=(KUBERNETES,), part_is_enough=[EVENTS]
)
def health_job(cluster: Cluster, run: Run) -> Events:
    """Where the upgrade has not reached the control plane, kubeadm's preflight Job is not what kept it back."""
    if not (run.target and cluster.version and run.target.is_after(cluster.version)):
        raise NotApplicable("The control plane is not behind a target.")
    events = _of_last_job(cluster)
    if not events:
        raise NotApplicable("No recent Event is about kubeadm's preflight Job.")
    yield Examined(1)
    began = _age(cluster, events[0])
    completed = next((event for event in events if event.reason == "Completed"), None)
    warnings = [event for event in events if event.warning]
    # Without a Completed Event, silence proves nothing: kubeadm may have deleted the Job first.
    took = began if warnings and not completed else began - _age(cluster, completed or events[-1])
    if took <= _TIMEOUT_SECONDS:
        return
    node = next((placed[1] for event in events if (placed := _PLACED.match(event.message))), "")
    telling = warnings[::-1] or [event for event in events if event.message.startswith("Successfully pulled")]
    quote = best_of(quote_line(event.message, Program.STATUS, "An Event") for event in telling)
    message = (
        f"kubeadm's preflight Job {f'took {duration(took)}' if completed else 'did not finish'}"
        f"{f' on {node}' if node else ''}. kubeadm waits {_TIMEOUT_SECONDS} seconds for it, and then stops with "
        "the error CreateJob before it changes anything."
    )
    advice = (
        "Run the upgrade again once its pod can start at once: pull the pause image ahead, or cordon the slow node. "
        f"If pods do start in this cluster, {cluster.installer.ignore_preflight('CreateJob')}."
    )
    look = shell(f"{command(cluster.cli, 'get', 'events', '-n', 'kube-system')} | grep {_JOB}")
    yield Finding(
        TOO_SLOW,
        status=FAIL,
        subject=Ref("Job", "kube-system", _JOB),
        message=quote.added_to(message),
        fix=quote.fix(Speaker(cluster.installer, cluster.cli, node=node)) + look + by_hand(advice),
        details=quote.details,
        patience=FOREVER,
    )


def _of_last_job(cluster: Cluster) -> list[Event]:
    """Those of the Job and of its pod, the oldest first. Before 1.30 every run's Job has the same name."""
    events = [
        event
        for event in cluster.detail(EVENTS.where(namespace="kube-system"))
        if event.about.name.startswith(_JOB) and _age(cluster, event) < STALE_SECONDS
    ]
    events.sort(key=lambda event: (-_age(cluster, event), event.about.kind))
    starts = [n for n, event in enumerate(events) if event.reason in ("SuccessfulCreate", "FailedCreate")]
    if not starts:
        return []
    job = events[starts[-1]].about.name
    return [event for event in events[starts[-1] :] if event.about.name.startswith(job)]


def _age(cluster: Cluster, event: Event) -> float:
    return cluster.age(event.time) or 0
