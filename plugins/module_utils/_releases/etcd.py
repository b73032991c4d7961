"""etcd's upgrade path, and which etcd an installer brings with a Kubernetes release.

The path and the flags follow etcd's upgrade guides (https://etcd.io/docs/, "Upgrading"). The installers' rows follow
`kubeadm config images list`, Kubernetes' release notes, and Kubespray's `etcd_supported_versions`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._model.versions import Version

KNOWN_THROUGH = (1, 37)

# The first Kubernetes minor that comes with each minor of etcd 3.
WITH_KUBEADM = {4: 17, 5: 22, 6: 34, 7: 37}
WITH_KUBESPRAY = {4: 19, 5: 22, 6: 35}
# The first whose kubeadm gives etcd flags that no older minor takes.
KUBEADM_NEEDS = {6: 36}


@dataclass(frozen=True)
class Step:
    """What every member should run before it moves to the next minor."""

    safe: Version
    recommended: Version
    # What can happen below `safe`.
    risk: str


# By the minor of etcd 3 that the step leads to.
STEPS = {
    6: Step(
        Version(3, 5, 26),
        Version(3, 5, 32),
        "members that were removed can come back, and voting members can turn into learners again",
    ),
    7: Step(Version(3, 6, 11), Version(3, 6, 11), "old and new members may not work together"),
}
REMOVED_FLAGS = {
    6: "enable-v2 experimental-enable-v2v3 proxy proxy-dial-timeout proxy-failure-wait proxy-read-timeout "
    "proxy-refresh-interval proxy-write-timeout",
}
# From this minor, no flag starts with --experimental-.
NO_EXPERIMENTAL_FLAGS = 7


def etcd_minor(first_with: Mapping[int, int], kubernetes_minor: int) -> int:
    return max((minor for minor, since in first_with.items() if since <= kubernetes_minor), default=0)
