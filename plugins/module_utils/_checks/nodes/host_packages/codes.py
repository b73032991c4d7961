"""The codes of host_packages."""

from __future__ import annotations

from ...api import Area, Code, Effect

MIXED_VERSIONS = Code("mixed_versions", "Packages that belong together are at different versions.")
NOT_UPGRADED = Code(
    "not_upgraded",
    "The host's packages, or its kubelet, are not at the target.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    area=Area.PROGRESS,
)
PACKAGE_UNAVAILABLE = Code("package_unavailable", "No enabled repository has the target's packages.")
IMAGE_UNAVAILABLE = Code("image_unavailable", "An image of the target is neither on the host nor in its registry.")
