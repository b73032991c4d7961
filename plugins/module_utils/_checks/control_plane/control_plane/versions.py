"""Static pods that an upgrade of Kubernetes passed over. /version shows only the API server that answered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...._formats.images import parse_image
from ...api import FAIL, FOREVER, KUBERNETES, POST, WARN, Cluster, Finding, Fix, Part, Place, Pod, Ref, Run, Version
from ...api import by_hand, command, dig, listed, parse_version, risk, shell, verify
from ...common.pods.components import ETCD, platform_of
from ...common.settings.stored_config import KUBEADM_CONFIG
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
            fix=_go_on(cluster, node, [(one, release) for one, _component, release in releases]),
            details={"nodes": [node], "count": len(parts)},
            patience=FOREVER if target else 0,
        )


def _go_on(cluster: Cluster, node: str, releases: Sequence[tuple[str, Version]]) -> Fix:
    """kubeadm stores the new version only at the end of `upgrade apply`, and `upgrade node` installs the stored one."""
    installer = cluster.installer.on(control_plane=True)
    configs = cluster.detail(KUBEADM_CONFIG) if installer.reads_stored_config else []
    stored = parse_version(dig(configs[0].document, "kubernetesVersion", "")) if configs else None
    begun = sorted((one, str(release)) for one, release in releases if stored and release.is_after(stored))
    if not begun:
        return installer.upgrade_node(node)
    first, version = begun[0]
    if all(one != node for one, _version in begun):
        return by_hand(f"First finish kubeadm upgrade apply on {first}.") + installer.upgrade_node(node)
    warning = (
        f"kubeadm upgrade apply did not finish, so kubeadm-config still says {stored}, and kubeadm upgrade node would "
        "take this node back to that. Going back is not supported once the new API server has written to etcd."
    )
    again = shell(
        command("kubeadm", "upgrade", "apply", "--yes", f"v{version}"),
        on=Place.NODE,
        machine=node,
        purpose="Run it again, with any --patches or --config that it had. It goes on where it stopped.",
    )
    images = "kubectl get pods -n kube-system -l tier=control-plane -o custom-columns=:metadata.name,:spec..image"
    return risk(warning) + again + verify(shell(images))


def _release(pod: Pod) -> Version | None:
    """Sidecars, such as a health checker, have versions of their own."""
    for container in pod.containers:
        image = parse_image(container.image) if pod.name.startswith(f"{container.name}-") else None
        if image and (version := parse_version(image.tag)) and version.major == 1:
            return Version(version.major, version.minor, version.patch)
    return None
