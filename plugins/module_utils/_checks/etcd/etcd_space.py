"""The room that etcd has left in its quota. An upgrade writes much, and a full etcd refuses every write."""

from __future__ import annotations

import re

from ..api import ETCD, FAIL, MASTER, PRE, WARN, Area, Code, Events, Examined, Finding, Host, Installer, Moment
from ..api import NotApplicable, Option, Run, host_check, number_in, probes, shell_file
from ..common.hosts.repairs import free_etcd_space

NEAR_QUOTA = Code(
    "near_quota",
    "The member's database is close to its quota, at which etcd refuses every write.",
    severity=[FAIL, WARN],
    fix="Take a snapshot, delete what is not needed, compact, and defragment one member at a time.",
)

_MIB = 1 << 20
_DEFAULT_QUOTA = 2048 * _MIB
# The file grows ahead of the database by up to this much.
_PREALLOCATED = 16 * _MIB


@host_check(
    codes=[NEAR_QUOTA],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    roles=(MASTER, ETCD),
    options={
        "warn_percent": Option(int, 75, "The share of the quota from which the database's size warns."),
        "fail_percent": Option(int, 95, "The share of the quota from which it fails."),
    },
    probes=lambda run: [probes.block(shell_file(__file__, "etcd_space.sh"), MANIFESTS=Installer.manifests)],
    moments=[Moment.BEFORE_MASTER],
)
def etcd_space(host: Host, run: Run) -> Events:
    """The host's etcd member has room in its quota."""
    found = re.findall(
        r"^etcd_(\w+) (\d+(?:\.\d+)?(?:e\+\d\d)?)$", host.sent("metrics of etcd").get("", ""), re.MULTILINE
    )
    metrics, said = {name: float(value) for name, value in found}, host.said("etcd_space")
    size, file = metrics.get("mvcc_db_total_size_in_bytes"), number_in(said.get("file", ""))
    if size is None and file is not None:
        size = max(0, file - _PREALLOCATED)
    if size is None:
        host.require_access("etcd_space")
        raise NotApplicable("No etcd database was found on the host.")
    if said.get("quota", "").startswith("-"):
        raise NotApplicable("The member has no quota.")
    yield Examined(1)
    known_quota = metrics.get("server_quota_backend_bytes") or number_in(said.get("quota", ""))
    quota = known_quota or _DEFAULT_QUOTA
    percent = int(100 * size / quota)
    if percent < min(run.options["warn_percent"], run.options["fail_percent"]):
        return
    in_use = metrics.get("mvcc_db_total_size_in_use_in_bytes")
    free = "" if in_use is None else f" Defragmenting would free {(size - in_use) / _MIB:.0f} MiB."
    # A unit's command line or a drop-in may set another.
    doubt = "" if known_quota else " That quota is etcd's default, since the member's own could not be read."
    yield Finding(
        NEAR_QUOTA,
        status=FAIL if known_quota and percent >= run.options["fail_percent"] else WARN,
        subject=host.subject("etcd"),
        message=f"etcd's database has {size / _MIB:.0f} MiB, {percent}% of its quota of {quota / _MIB:.0f} MiB. At the "
        f"quota etcd refuses every write, and the upgrade stops.{free}{doubt}",
        fix=free_etcd_space(host.installer, is_mostly_free=in_use is not None and in_use < quota / 2),
        details={"nodes": [host.hostname], "percent": percent},
        shared_fault="quota",
    )
