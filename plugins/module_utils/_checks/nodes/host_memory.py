"""Memory for the host's role."""

from __future__ import annotations

from ..api import ETCD, FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, OPENSHIFT4, WARN, Code, Effect, Events, Examined
from ..api import Host, Moment, Option, Place, Run, Unreadable, by_hand, host_check, shell
from ..common.hosts.basics import host_finding, installer_ignores, is_about_to_be_upgraded, is_openshift3, number_in

GIB = 2**30
# OpenShift 4's installer takes Google's machines of 15 and 7.5 GiB.
# kubeadm refuses a control-plane host with under 1700 MiB, and asks nothing of a worker.
_MINIMUM_GIB: dict[str, dict[str, float]] = {
    OPENSHIFT3: {MASTER: 16, NODE: 8, ETCD: 8},
    OPENSHIFT4: {MASTER: 15, NODE: 7.5},
    KUBERNETES: {MASTER: 1700 / 1024},
}
_PROBE = (
    '[ -z "$LIVE" ] || while read -r k v _; do case $k in Mem*) ug_say memory $v $k;; esac; done <"$R/proc/meminfo"'
)


TOO_SMALL = Code(
    "too_small",
    "The host has less memory than its role needs, so it may run out during the upgrade.",
    severity=[FAIL, WARN],
    fix="Give the host more memory, or set min_total_gib if its size is meant.",
)
EXHAUSTED = Code(
    "exhausted",
    "Almost none of the host's memory is available, so it cannot take the pods of a drained node.",
    effects=[Effect.RESOURCE_SHORT],
    severity=[WARN],
    fix="Stop or move what takes the memory, or add more.",
)


@host_check(
    codes=[TOO_SMALL, EXHAUSTED],
    options={
        "min_total_gib": Option(float, None, "GiB that the host must have. By default, by platform and role."),
        "min_available_mib": Option(int, 100, "Warn when less than this is available."),
    },
    probes=lambda run: [_PROBE],
    moments=[Moment.AFTER_NODE],
)
def host_memory(host: Host, run: Run) -> Events:
    """The host has enough memory for its role, and has not run out."""
    host.require_running()
    sizes = {key: int(value) * 1024 for key, value in host.said("memory").items() if value.isdecimal()}
    if "MemTotal:" not in sizes:
        raise Unreadable("/proc/meminfo could not be read.", "Check that /proc is mounted on the host.")
    yield Examined(1)
    total, available = sizes["MemTotal:"], sizes.get("MemAvailable:")
    wanted = _wanted_gib(host, run)
    # The kernel keeps some for itself, so a machine with 16 GiB shows less.
    slack = 1 if is_openshift3(host) or host.platform == OPENSHIFT4 else 0
    if total < (wanted - slack) * GIB:
        # Only openshift-ansible refuses to upgrade a small host.
        asked = is_about_to_be_upgraded(host, run) and not installer_ignores(host, "memory_availability")
        refused = asked and is_openshift3(host)
        status = FAIL if refused or run.options["min_total_gib"] else WARN
        message = f"The host has {total / GIB:.1f} GiB of memory, and its role needs {wanted:.3g} GiB. "
        message += "openshift-ansible will refuse to upgrade it." if refused else "It may run out during an upgrade."
        fix = by_hand("Give the host more memory, or set min_total_gib for host_memory in upgrade_guard_check_options.")
        yield host_finding(host, TOO_SMALL, status, "memory", message, fix, total_bytes=total)
    if available is not None and available < run.options["min_available_mib"] * 2**20:
        message = (
            f"Only {available >> 20} MiB of memory is available. The kubelet evicts pods below 100 MiB by default, "
            "and the host cannot take pods from a drained node."
        )
        fix = shell("ps -eo rss,pid,comm --sort=-rss | head", on=Place.HOST, purpose="See what takes the memory.")
        fix += by_hand("Stop that, move its pods to another node, or give the host more memory.")
        yield host_finding(host, EXHAUSTED, WARN, "memory", message, fix, available_bytes=available)


def _wanted_gib(host: Host, run: Run) -> float:
    if run.options["min_total_gib"] is not None:
        return run.options["min_total_gib"]
    platform = OPENSHIFT3 if is_openshift3(host) else host.platform
    if platform == OPENSHIFT3 and (size := number_in(host.inventory.variable("openshift_check_min_host_memory_gb"))):
        return size
    return max((_MINIMUM_GIB.get(platform or "", {}).get(role, 0) for role in host.roles), default=0)
