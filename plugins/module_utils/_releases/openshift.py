"""What each minor of OpenShift 4 removes, and what its operating system needs.

From OpenShift's release notes, the machine-config operator's pkg/osimagestream, and the x86-64 psABI for the levels.
"""

from __future__ import annotations

from dataclasses import dataclass

from .._model.versions import Version

REMOVED_NETWORKS = {"OpenShiftSDN": Version(4, 17), "Kuryr": Version(4, 15)}
WITHOUT_RHEL_WORKERS = WITHOUT_CGROUP_V1 = Version(4, 19)
# The first whose cluster-version operator accepts 5.0.
LEADS_TO_5 = Version(4, 22)


@dataclass(frozen=True)
class System:
    """The Enterprise Linux that a release's CoreOS is built on."""

    name: str
    cpu_level: str
    # As /proc/cpuinfo names them: pni is SSE3, and abm is LZCNT.
    cpu_flags: frozenset[str]
    has_runc: bool


_V2 = frozenset(("cx16", "lahf_lm", "pni", "popcnt", "sse4_1", "sse4_2", "ssse3"))
_V3 = _V2 | {"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"}
RHEL_9 = System("RHEL 9", "x86-64-v2", _V2, has_runc=True)
CENTOS_9 = System("CentOS Stream 9", "x86-64-v2", _V2, has_runc=True)
CENTOS_10 = System("CentOS Stream 10", "x86-64-v3", _V3, has_runc=False)


def system_of(release: Version, is_okd: bool) -> System | None:
    """None for RHEL 8 and Fedora, which run on any x86-64. A cluster that is updated to 5 stays on RHEL 9."""
    if not is_okd and "okd" not in release.suffix:
        return RHEL_9 if release.series >= (4, 13) else None
    if release.series >= (4, 20):
        return CENTOS_10
    return CENTOS_9 if release.series >= (4, 16) or "scos" in release.suffix else None
