"""The programs that Deployments and DaemonSets run. ReplicaSets are left out: they hold a workload's history."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._formats.images import parse_image, version_of
from ..api import DAEMON_SETS, DEPLOYMENTS, Cluster, Ref, Version, dig, entries, labels_of, parse_version, ref_of

WORKLOADS = (DAEMON_SETS, DEPLOYMENTS)


@dataclass(frozen=True)
class Program:
    workload: Ref
    container: str
    # The image's name, with its registry.
    repository: str
    version: Version | None


def programs(cluster: Cluster, namespace: str = "") -> Iterator[Program]:
    for kind in WORKLOADS:
        for item in cluster.optional(kind.where(namespace=namespace)) or ():
            if 0 in (dig(item, "spec.replicas"), dig(item, "status.desiredNumberScheduled")):
                continue
            for container in entries(item, "spec.template.spec.containers"):
                if image := parse_image(dig(container, "image", "")):
                    # An image that is named by its digest alone has only the label to tell.
                    label = labels_of(item).get("app.kubernetes.io/version")
                    version = version_of(str(image)) if image.tag else parse_version(label)
                    yield Program(ref_of(kind.kind, item), dig(container, "name", ""), image.name, version)
