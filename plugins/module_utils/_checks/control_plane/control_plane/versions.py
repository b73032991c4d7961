"""Static pods that an upgrade of Kubernetes passed over. /version shows only the API server that answered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...._formats.images import parse_image
from ...api import FAIL, FOREVER, KUBERNETES, POST, WARN, Cluster, Finding, Part, Pod, Ref, Run, Version, listed
from ...api import parse_version
from ...common.pods.components import ETCD, platform_of
from ...common.target.going_on import upgrade_nodes
from ...common.target.versions import is_numbered_for, stated_target
from .codes import POD_OUTDATED


def outdated_pods(cluster: Cluster, run: Run, static: Mapping[Part, Sequence[Pod]]) -> Iterator[Finding]:
    releases = [
        (pod.node, component, release)
        for component, pods in static.items()
        for pod in pods
        if component != ETCD and (release := _release(pod))
    ]
    if not releases or platform_of(cluster) != KUBERNETES:
        return
    goal = max((release for _node, _component, release in releases), key=lambda release: release.release)
    target = stated_target(run) if run.phase == POST else None
    if target and is_numbered_for(target, KUBERNETES) and target.is_after(goal):
        # Where the cluster as a whole has not arrived, cluster_version says so.
        goal = target if run.node or not target.is_after(cluster.kubernetes_version) else goal
    behind: dict[str, list[str]] = defaultdict(list)
    for node, component, release in releases:
        if goal.is_after(release):
            behind[node].append(f"{component.value} ({release})")
    for node, parts in behind.items():
        yield Finding(
            POD_OUTDATED,
            status=FAIL if target else WARN,
            subject=Ref.node(node),
            message=f"The upgrade to {goal} has not reached this node's {listed(sorted(parts))}.",
            fix=upgrade_nodes(cluster, [node], control_plane=True),
            details={"nodes": [node], "count": len(parts)},
            patience=FOREVER if target else 0,
        )


def _release(pod: Pod) -> Version | None:
    """Sidecars, such as a health checker, have versions of their own."""
    for container in pod.containers:
        image = parse_image(container.image) if pod.name.startswith(f"{container.name}-") else None
        if image and (version := parse_version(image.tag)) and version.major == 1:
            return Version(version.major, version.minor, version.patch)
    return None
