"""Keep Linux commands out of the fixes for Windows nodes. It is the runner's rule, so that no check can forget it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._evidence.cluster import Cluster
from .._model.findings import Event, Finding
from .._model.fixes import Place, Step
from .._model.text import listed


def fit_for_windows(cluster: Cluster, event: Event) -> Event:
    if not isinstance(event, Finding) or all(step.place is not Place.NODE for step in event.fix.steps):
        return event
    windows, fix = cluster.windows_nodes, event.fix
    nodes = event.details.get("nodes") or [event.subject.machine]

    def machines(step: Step) -> Sequence[str]:
        return [] if step.place is not Place.NODE else [step.machine] if step.machine else nodes

    def without_linux(steps: Sequence[Step]) -> tuple[Step, ...]:
        """What such a command was for stays, as a step by hand."""
        kept = (Step(step.text) if machines(step) and windows.issuperset(machines(step)) else step for step in steps)
        return tuple(step for step in kept if step.text or step.command)

    if not (names := sorted(windows.intersection(name for step in fix.steps for name in machines(step)))):
        return event
    note = Step(
        f"On {listed(names)}, which runs Windows, work in PowerShell: the kubelet and the runtime are services there "
        "(Get-Service, Restart-Service), and each service's command line names its configuration and its log."
    )
    steps, verify, way_back = map(without_linux, (fix.steps, fix.verify, fix.way_back))
    return replace(event, fix=replace(fix, steps=(*steps, note), verify=verify, way_back=way_back))
