"""How a pool's kubelets differ from those that it had before the upgrade."""

from __future__ import annotations

from ...api import WARN, Advice, Code, Events, Finding, Installer, Json, Note, Part, Ref, by_hand, listed
from ...common.settings.diff import diff
from ...common.settings.values import shown
from ..host_cgroups import BACK_TO_V1
from .samples import Sample

SETTINGS_LOST = Code(
    "settings_lost",
    "A pool's kubelets no longer have a setting that the old ones were given, as when new machines replace them.",
    severity=[WARN],
    fix="Unless the change was meant, put the setting back where the pool's nodes get their settings from.",
)
# What people choose, with upstream's default. Any other value was somebody's choice.
_CHOSEN = {
    "allowedUnsafeSysctls": "",
    "cpuCFSQuota": "true",
    "cpuManagerPolicy": "none",
    "failSwapOn": "true",
    "maxPods": "110",
    "memoryManagerPolicy": "None",
    "podPidsLimit": "-1",
    "reservedSystemCPUs": "",
    "topologyManagerPolicy": "none",
}
# Providers work these out anew for each release.
_RESERVED = ("evictionHard", "kubeReserved", "systemReserved")


def record(sample: Sample) -> Json:
    """Releases add and drop the other fields, and change their defaults."""
    followed = (*_CHOSEN, *_RESERVED)
    settings = {name: value for name, value in sample.kubelet.settings.items() if name.partition(".")[0] in followed}
    return {
        "of": sample.group.title,
        "machine_type": sample.group.machine_type,
        "cgroup": sample.cgroup,
        "settings": {name: shown(name, value) for name, value in settings.items()},
    }


def changes(installer: Installer, sample: Sample, before: list[Json]) -> Events:
    now, group = record(sample), sample.group
    earlier = [one for one in before if one["of"] == now["of"]]
    if not earlier:
        yield Note(f"The baseline has no kubelet of {group.title}, so lost settings cannot be seen there.")
        return
    # A pool that was already mixed has lost nothing if any of its old nodes was like this one.
    if now in earlier:
        return
    old, subject = earlier[-1], Ref("Pool", name=group.pool) if group.pool else Ref.node(group.asked)
    details = {"nodes": group.names, "count": len(group.names)}
    if (old["cgroup"], sample.cgroup) == (2, 1):
        message = f"The kubelet of {group.title} had cgroup v2 before the upgrade, and has v1 now."
        fix = by_hand("Unless that was meant, use a node image with cgroup v2.")
        yield Finding(BACK_TO_V1, status=WARN, subject=subject, message=message, fix=fix, details=details)
    elif (old["cgroup"], sample.cgroup) == (1, 2):
        yield Advice(f"{group.title} has moved to cgroup v2, on which old runtimes such as Java's miss their limits.")
    # These follow from the machine's size.
    ignored = () if old["machine_type"] == now["machine_type"] else ("maxPods", *_RESERVED)
    found = diff(old["settings"], now["settings"], ignored)
    words = {name: f"{name} (was {was}, is {new})" for name, (was, new) in found.changed.items()}
    words |= {name: f"{name} (is gone)" for name in found.lost} | {name: f"{name} (is new)" for name in found.gained}
    chosen = [name for name in _CHOSEN if name in old["settings"] and old["settings"][name] != _CHOSEN[name]]
    if lost := [words.pop(name) for name in chosen if name in words]:
        yield Finding(
            SETTINGS_LOST,
            status=WARN,
            subject=subject,
            message=f"The kubelet of {group.title} has lost settings since the baseline: {listed(lost, 6)}.",
            fix=installer.change(Part.KUBELET, "Unless that was meant, put them back", in_file=True),
            details={**details, "settings": lost},
        )
    if words:
        yield Advice(f"Since the baseline, for the kubelet of {group.title}: {listed(words.values(), 6)}.")
