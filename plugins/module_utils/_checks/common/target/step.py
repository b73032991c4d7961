"""The step between Kubernetes minors that a run is about, on any platform."""

from __future__ import annotations

from dataclasses import dataclass

from ...api import PRE, Cluster, Run, kubernetes_series
from .versions import is_numbered_for


@dataclass(frozen=True)
class Step:
    now: int
    # After an upgrade, the same as `now`: what counts then is what the cluster runs.
    goal: int

    def crosses(self, minor: int) -> bool:
        return self.now < minor <= self.goal


def step_of(cluster: Cluster, run: Run) -> Step:
    now = cluster.kubernetes_version.minor
    if run.phase == PRE and run.target and is_numbered_for(run.target, cluster.platform):
        goal = max(now, kubernetes_series(run.target)[1])
        run.forecasts.add(goal)
        return Step(now, goal)
    return Step(now, now)
