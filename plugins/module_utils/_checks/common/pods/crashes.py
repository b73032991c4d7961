"""Tell a container that keeps dying from one that has only been restarted."""

from __future__ import annotations

import functools
from collections import Counter

from ...api import PODS, Cluster, Container, Json, Pod, dig

# With its back-off, the kubelet takes about a minute for the first number of restarts, and ten for the second.
LOOP_RESTARTS, CHRONIC_RESTARTS = 3, 7
# The kubelet forgets a container's crashes once it has run for this long.
BACK_OFF_RESET_SECONDS = 600
PROVING_SECONDS = 120
# The kubelet waits at most ten seconds after the first two crashes in a row, and twenty after the third.
_EARLY_BACK_OFF_SECONDS = 18
_DAY = 86400
# The runtime found the container gone, as after a reboot.
_LOST_REASONS = ("Unknown", "ContainerStatusUnknown")
_TERMINATED, _FOUND_DEAD = 143, 255
_MANY_AT_ONCE = 3
# What a container exits with when the kubelet stops it, as for a failed liveness probe.
_STOPPED = (0, 137, _TERMINATED)


def is_crash_looping(cluster: Cluster, pod: Pod, container: Container) -> bool:
    looping = (
        dig(container.state, "waiting.reason") == "CrashLoopBackOff"
        or _died_twice(cluster, container)
        or (_between_crashes(cluster, container) and not _came_straight_back(cluster, pod, container))
    )
    return looping and not _only_restarted(cluster, container) and not _went_with_its_node(cluster, pod, container)


def was_lately_restarted(cluster: Cluster, container: Container) -> bool:
    """Whether it has often been restarted, and last a short while ago. A probe can do that with no back-off."""
    if container.restarts < LOOP_RESTARTS or container.death.get("reason") in _LOST_REASONS:
        return False
    died = cluster.age(container.death.get("finishedAt"))
    return died is not None and died < BACK_OFF_RESET_SECONDS and container.death.get("exitCode") != _FOUND_DEAD


def was_stopped(container: Container) -> bool:
    return container.death.get("exitCode") in _STOPPED and container.death.get("reason") != "OOMKilled"


def _only_restarted(cluster: Cluster, container: Container) -> bool:
    """The kubelet backs off for a moment after any exit, also after a reboot or a clean stop."""
    death = container.death
    if death.get("reason") in _LOST_REASONS or (container.ready and death.get("exitCode") == _TERMINATED):
        return True
    return death.get("exitCode") == 0 and (container.restarts <= 1 or _lived(cluster, death) >= BACK_OFF_RESET_SECONDS)


def _went_with_its_node(cluster: Cluster, pod: Pod, container: Container) -> bool:
    """CRI-O and Docker record a reboot as an ordinary error. But it ends every container in the same second."""
    if container.death.get("exitCode") != _FOUND_DEAD or "running" not in container.state:
        return False
    return _found_dead(cluster)[pod.node, dig(container.death, "finishedAt", "")] >= _MANY_AT_ONCE


@functools.lru_cache(maxsize=1)
def _found_dead(cluster: Cluster) -> Counter[tuple[str, str]]:
    deaths = ((pod.node, container.death) for pod in cluster.detail(PODS) for container in pod.containers)
    return Counter(
        (node, str(end["finishedAt"]))
        for node, end in deaths
        if end.get("exitCode") == _FOUND_DEAD and end.get("finishedAt")
    )


def _died_twice(cluster: Cluster, container: Container) -> bool:
    """The status can take a quarter of a minute more to say CrashLoopBackOff."""
    if "terminated" not in container.state or "terminated" not in container.last_state:
        return False
    deaths = dig(container.state, "terminated", {}), dig(container.last_state, "terminated", {})
    return all(
        death.get("exitCode") not in (None, _FOUND_DEAD, *_STOPPED) and 0 <= _lived(cluster, death) < PROVING_SECONDS
        for death in deaths
    )


def _came_straight_back(cluster: Cluster, pod: Pod, container: Container) -> bool:
    """Restarts add up over a pod's life, but the length of the back-off tells how many came in a row."""
    died = cluster.age(container.death.get("finishedAt"))
    uptime = cluster.age(dig(container.state, "running.startedAt"))
    seldom = container.restarts < max(CHRONIC_RESTARTS, (cluster.age(pod.created) or 0) / _DAY)
    return died is not None and uptime is not None and died - uptime < _EARLY_BACK_OFF_SECONDS and seldom


def _between_crashes(cluster: Cluster, container: Container) -> bool:
    """A crash loop shows as Running or Error for a moment in each round."""
    if container.restarts < LOOP_RESTARTS:
        return False
    death = container.death
    clean_exit = not death.get("exitCode")
    if clean_exit and (container.ready or (container.init and not container.sidecar)):
        return False
    died = cluster.age(death.get("finishedAt"))
    if died is None:
        return False
    lived, uptime = _lived(cluster, death), cluster.age(dig(container.state, "running.startedAt"))
    proven = (died if uptime is None else uptime) > max(PROVING_SECONDS, min(2 * lived, lived + PROVING_SECONDS))
    return lived < BACK_OFF_RESET_SECONDS and not proven


def _lived(cluster: Cluster, death: Json) -> float:
    started, died = (cluster.age(death.get(moment)) for moment in ("startedAt", "finishedAt"))
    return 0 if started is None or died is None else started - died
