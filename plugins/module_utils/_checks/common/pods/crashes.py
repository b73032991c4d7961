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
# The runtime found the container gone, as after a reboot.
_LOST_REASONS = ("Unknown", "ContainerStatusUnknown")
_TERMINATED, _FOUND_DEAD = 143, 255
_MANY_AT_ONCE = 3
# What a container exits with when the kubelet stops it, as for a failed liveness probe.
_STOPPED = (0, 137, _TERMINATED)


def is_crash_looping(cluster: Cluster, pod: Pod, container: Container) -> bool:
    looping = dig(container.state, "waiting.reason") == "CrashLoopBackOff" or _between_crashes(cluster, container)
    return looping and not _only_restarted(cluster, container) and not _went_with_its_node(cluster, pod, container)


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
