"""Did the upgrade of OpenShift 3 reach each of the platform's own workloads?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..._evidence.installers.openshift import upgrade_playbook
from ..._formats.images import parse_image
from ..api import DAEMON_SETS, DEPLOYMENT_CONFIGS, DEPLOYMENTS, FAIL, OPENSHIFT3, PODS, POST, WHOLE_CLUSTER, Area
from ..api import Cluster, Code, Effect, Events, Examined, Finding, Gap, Json, Kind, Ref, Run, Version, cluster_check
from ..api import listed, name_of, namespace_of
from ..common.pods.components import ETCD, component_of
from ..common.pods.workloads import Workload

# By namespace and name; no name stands for the whole namespace. etcd and logging have versions of their own.
_COMPONENTS = {
    DAEMON_SETS: {
        ("openshift-node", "sync"),
        ("openshift-sdn", "sdn"),
        ("openshift-sdn", "ovs"),
        ("kube-service-catalog", "apiserver"),
        ("kube-service-catalog", "controller-manager"),
        ("openshift-template-service-broker", "apiserver"),
    },
    DEPLOYMENT_CONFIGS: {
        ("default", "router"),
        ("default", "docker-registry"),
        ("openshift-ansible-service-broker", "asb"),
    },
    DEPLOYMENTS: {("openshift-web-console", ""), ("openshift-console", ""), ("openshift-metrics-server", "")},
}
_KINDS: tuple[Kind[Any], ...] = (*_COMPONENTS, PODS)
SYNC, SYNC_SINCE = Ref("DaemonSet", "openshift-node", "sync"), (3, 10)
_RELEASE_TAG = re.compile(r"v?3\.(\d{1,3})(?:\.(\d{1,6}))?(?:[-._].*)?")

_not_reached = partial(Code, explained_by=[Effect.UPGRADE_UNFINISHED], unfinished=True, area=Area.PROGRESS)
WRONG_VERSION = _not_reached(
    "wrong_version",
    "A component of the platform is not set to the target release, so the upgrade did not reach it.",
    severity=[FAIL],
    fix="Correct oreg_url and openshift_image_tag in the inventory, and run upgrade_control_plane.yml again.",
)
MISSING = _not_reached(
    "missing",
    "The node sync DaemonSet, which every cluster has from 3.10 on, does not exist.",
    severity=[FAIL],
    fix="Run openshift-ansible's upgrade_control_plane.yml again, which creates it.",
)


@dataclass(frozen=True)
class _Component:
    subject: Ref
    # Each container's image and tag.
    images: Mapping[str, tuple[str, str]]
    node: str = ""


@cluster_check(
    codes=[WRONG_VERSION, MISSING],
    phases=(POST,),
    platforms=(OPENSHIFT3,),
    needs=_KINDS,
)
def component_versions(cluster: Cluster, run: Run) -> Events:
    """The master pods, and the templates of the platform's workloads, have the images of the target release."""
    target = run.require_target()
    components = [*_static_pods(cluster), *_workloads(cluster)]
    yield Examined(len(components))
    unclear = []
    for component in components:
        releases = {name: release for name, (_, tag) in component.images.items() if (release := _release(tag))}
        if wrong := [name for name, release in releases.items() if not _is_target(release, target)]:
            yield _wrong_version(component, wrong, target)
        elif not releases:
            unclear.append(str(component.subject))
    if unclear:
        yield Gap(f"The images of {listed(unclear)} name no release.", "Compare them with the registry by hand.")
    lacks_sync = target.series >= SYNC_SINCE and all(component.subject != SYNC for component in components)
    if lacks_sync and not cluster.problems and cluster.covers(DAEMON_SETS, "openshift-node"):
        message = f"It does not exist, although every node of {target} gets its configuration from it."
        yield _finding(MISSING, SYNC, target, message, {})


def _static_pods(cluster: Cluster) -> Iterator[_Component]:
    for pod in cluster.optional(PODS) or []:
        if component_of(pod) not in (None, ETCD):
            images = {c.name: (c.image, image.tag) for c in pod.containers if (image := parse_image(c.image))}
            yield _Component(pod.ref, images, node=pod.node)


def _workloads(cluster: Cluster) -> Iterator[_Component]:
    for kind, names in _COMPONENTS.items():
        for item in cluster.optional(kind) or []:
            if names & {(namespace_of(item), name_of(item)), (namespace_of(item), "")}:
                workload = Workload(kind.kind, item)
                images = {name: (image, workload.tag_of(name, image)) for name, image in workload.images().items()}
                yield _Component(workload.subject, images)


def _release(tag: str) -> Version | None:
    match = _RELEASE_TAG.fullmatch(tag)
    return Version(3, int(match[1]), int(match[2]) if match[2] else None) if match else None


def _is_target(release: Version, target: Version) -> bool:
    """The tag v3.11 floats, so it may be any patch release."""
    return release.series == target.series and (None in (release.patch, target.patch) or release.patch == target.patch)


def _wrong_version(component: _Component, containers: list[str], target: Version) -> Finding:
    image, tag = component.images[containers[0]]
    message = f"Its container {containers[0]} is set to {tag}, not to {target}: the upgrade did not reach it."
    details = {"image": image, "nodes": [component.node] if component.node else []}
    return _finding(WRONG_VERSION, component.subject, target, message, details)


def _finding(code: Code, subject: Ref, target: Version, message: str, details: Json) -> Finding:
    # Not `oc set image`: between releases, images are renamed and their arguments change.
    purpose = f"See that oreg_url and openshift_image_tag in the inventory lead to the images of {target}."
    fix = upgrade_playbook(target, masters=True, purpose=purpose)
    return Finding(
        code, status=FAIL, subject=subject, message=message, fix=fix, details=details, depends_on={WHOLE_CLUSTER}
    )
