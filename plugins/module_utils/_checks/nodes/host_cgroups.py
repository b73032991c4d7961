"""The host's cgroup version, which the API does not show. The report names a change of it beside what broke."""

from __future__ import annotations

from ..api import MASTER, NODE, POST, WARN, Code, Events, Examined, Finding, Host, Moment, NotApplicable, Observe, Place
from ..api import Run, by_hand, dig, host_check, probes, shell, verify

BACK_TO_V1 = Code(
    "back_to_v1",
    "A host that had cgroup v2 before the upgrade now has v1, on which the kubelet does not start from 1.35.",
    severity=[WARN],
    fix="Unless that was meant, boot the host with systemd.unified_cgroup_hierarchy=1.",
)

# Only the unified hierarchy has the first at its root, and only v1 has a folder for each controller.
_SIGNS = {"v2": "/sys/fs/cgroup/cgroup.controllers", "v1": "/sys/fs/cgroup/memory"}


@host_check(
    codes=[BACK_TO_V1],
    roles=(MASTER, NODE),
    probes=lambda run: [probes.stat(path) for path in _SIGNS.values()],
    remember=True,
    moments=[Moment.AFTER_NODE],
)
def host_cgroups(host: Host, run: Run) -> Events:
    """The host has not gone back from cgroup v2 to v1."""
    version = next((version for version, path in _SIGNS.items() if host.exists(path)), None)
    if version is None:
        raise NotApplicable("/sys/fs/cgroup does not show the cgroup version.")
    yield Examined(1)
    yield Observe({"version": version})
    if run.phase == POST and (dig(run.before, "version"), version) == ("v2", "v1"):
        yield Finding(
            BACK_TO_V1,
            status=WARN,
            subject=host.subject("cgroup"),
            message="The host had cgroup v2 before the upgrade, and has v1 now, which Kubernetes is giving up.",
            fix=by_hand(
                "Unless that was meant, drain the node and boot it with systemd.unified_cgroup_hierarchy=1: take any "
                "other value out of GRUB_CMDLINE_LINUX in /etc/default/grub, or of what writes the kernel's arguments."
            )
            + verify(shell(f"test -e {_SIGNS['v2']}", on=Place.HOST)),
        )
