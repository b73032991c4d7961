"""What the checks of DaemonSets, Deployments and their kin share."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...._formats.images import DIFFERENT, PINNED, SAME, compare_images, parse_image, short_names
from ...api import CONTROL_PLANE, DAEMON_SETS, DEPLOYMENT_CONFIGS, DEPLOYMENTS, KUBERNETES, NODES, STATEFUL_SETS
from ...api import BadInput, Cluster, Json, Kind, Observe, Option, Pod, Ref, Run, annotations_of, dig, entries
from ...api import is_control_plane, is_platform_namespace, name_of, namespace_of, parse_pod, ref_of
from .components import platform_of

Key = TypeVar("Key")
WORKLOAD_KINDS = (DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS)
MAX_ROLLOUTS = 200
# In a template, this asks Istio's injector to choose the image, as its gateways do.
INJECTED_IMAGE = "auto"
IMAGE_MIRRORS = Option(
    dict, {}, "Maps an image prefix to the prefix that an admission webhook puts in its place, so that both are equal."
)


@dataclass(frozen=True)
class Workload:
    kind: str
    item: Json

    @property
    def namespace(self) -> str:
        return namespace_of(self.item)

    @property
    def name(self) -> str:
        return name_of(self.item)

    @property
    def subject(self) -> Ref:
        return ref_of(self.kind, self.item)

    @property
    def observed(self) -> bool:
        return self.counter("observedGeneration") >= dig(self.item, "metadata.generation", 0)

    @property
    def on_delete(self) -> bool:
        old_api = self.item.get("apiVersion") in ("extensions/v1beta1", "apps/v1beta1")
        default = "OnDelete" if old_api and self.kind in ("DaemonSet", "StatefulSet") else ""
        return dig(self.item, "spec.updateStrategy.type", default) == "OnDelete"

    @property
    def desired(self) -> int:
        return (
            self.counter("desiredNumberScheduled") if self.kind == "DaemonSet" else dig(self.item, "spec.replicas", 1)
        )

    @property
    def ready(self) -> int:
        return self.counter("numberReady" if self.kind == "DaemonSet" else "readyReplicas")

    @property
    def is_short(self) -> bool:
        """Whether its controller still has pods to make."""
        updated = self.counter("updatedNumberScheduled" if self.kind == "DaemonSet" else "updatedReplicas")
        return updated < self.desired

    @property
    def template_pod(self) -> Pod:
        """A pod as it would make one."""
        template, owner = dig(self.item, "spec.template", {}), {"kind": self.kind, "name": self.name}
        metadata = {"namespace": self.namespace, "name": f"{self.name}-", "ownerReferences": [owner]}
        return parse_pod({**template, "metadata": {**dig(template, "metadata", {}), **metadata}})

    def counter(self, name: str) -> int:
        return dig(self.item, f"status.{name}", 0)

    def images(self, init: bool = True) -> dict[str, str]:
        """By container name. One that awaits an image trigger is empty."""
        spec = dig(self.item, "spec.template.spec", {})
        containers = entries(spec, "containers") + (entries(spec, "initContainers") if init else [])
        return {dig(container, "name", ""): dig(container, "image", "").strip() for container in containers}

    def tag_of(self, container: str, image: str) -> str:
        """The image's tag or, where a trigger pinned it by digest, the tag that the trigger follows."""
        parsed = parse_image(image)
        if parsed is None or parsed.tag:
            return parsed.tag if parsed else ""
        for trigger in entries(self.item, "spec.triggers"):
            if container in dig(trigger, "imageChangeParams.containerNames", []):
                return dig(trigger, "imageChangeParams.from.name", "").partition(":")[2]
        for trigger in self._annotated_triggers():
            if container in re.findall(r"""name==\\?["']([^"'\\]+)""", dig(trigger, "fieldPath", "")):
                return dig(trigger, "from.name", "").partition(":")[2]
        return ""

    def _annotated_triggers(self) -> list[Json]:
        try:
            triggers = json.loads(annotations_of(self.item).get("image.openshift.io/triggers", "[]"))
        except (ValueError, RecursionError):
            return []
        return entries({"triggers": triggers}, "triggers")


@dataclass(frozen=True)
class Mismatch:
    """A container whose image is not spelt as in the template."""

    verdict: str
    container: str
    actual: str
    wanted: str

    @property
    def words(self) -> str:
        actual, wanted = short_names(self.actual or "no such container", self.wanted)
        return f"{actual}, but the template says {wanted}"

    @property
    def details(self) -> Json:
        return {"container": self.container, "pod_image": self.actual, "template_image": self.wanted}


def image_mismatch(pod: Pod, template: Mapping[str, str], mirrors: Mapping[str, str]) -> Mismatch | None:
    """The gravest one. Containers that only the pod has were injected, and do not count."""
    running = {container.name: container.image for container in pod.containers}
    found = [
        Mismatch(verdict, name, running.get(name, ""), wanted)
        for name, wanted in template.items()
        if wanted not in ("", INJECTED_IMAGE)
        and (verdict := compare_images(wanted, running.get(name, ""), mirrors)) != SAME
    ]
    return min(found, key=lambda m: (m.verdict != DIFFERENT, m.verdict == PINNED)) if found else None


def mirrors_of(run: Run) -> dict[str, str]:
    mirrors = run.options["image_mirrors"]
    for source, mirror in mirrors.items():
        if not (source.strip() and isinstance(mirror, str) and mirror.strip()):
            raise BadInput(
                f"image_mirrors must map a prefix to one prefix, and its entry '{source[:80]}' does not.",
                "Write, for example, {docker.io: mirror.example.com/hub}.",
            )
    return dict(mirrors)


def pods_by(key: Callable[[Pod], Key], pods: Iterable[Pod]) -> dict[Key, list[Pod]]:
    groups = defaultdict(list)
    for pod in pods:
        groups[key(pod)].append(pod)
    return groups


def pods_by_workload(cluster: Cluster, kind: Kind[Pod]) -> dict[Ref, list[Pod]]:
    """Those that have not finished. A saved source need not hold any."""
    pods = cluster.objects(kind) if cluster.live else cluster.optional(kind) or []
    return pods_by(lambda pod: pod.workload, (pod for pod in pods if not pod.finished))


def in_scope(cluster: Cluster, run: Run, pods: Sequence[Pod]) -> list[Pod]:
    """Of pods that stay old until their node is upgraded, those whose turn has come."""
    if run.scope != CONTROL_PLANE or run.node or not pods:
        return list(pods)
    workers = {name_of(node) for node in cluster.optional(NODES) or [] if not is_control_plane(node)}
    return [pod for pod in pods if pod.node not in workers]


def replicated_kinds(cluster: Cluster) -> tuple[Kind[Json], ...]:
    return (DEPLOYMENTS, STATEFUL_SETS, *([] if platform_of(cluster) == KUBERNETES else [DEPLOYMENT_CONFIGS]))


def lacking_pods(cluster: Cluster, namespace: str = "") -> list[Ref]:
    """The workloads whose controller has pods to make, the platform's first. It only adds to a fix."""
    kinds = (kind.where(namespace=namespace) for kind in WORKLOAD_KINDS)
    workloads = (Workload(kind.kind, item) for kind in kinds for item in cluster.detail(kind))
    lacking = (workload.subject for workload in workloads if workload.is_short and not workload.on_delete)
    return sorted(lacking, key=lambda ref: (not is_platform_namespace(ref.namespace), ref))


def progress(rollouts: Iterable[Json]) -> Observe:
    def order(rollout: Json) -> tuple[bool, str]:
        return min(rollout["updated"], rollout["ready"]) >= rollout["desired"], rollout["subject"]

    return Observe({"rollouts": sorted(rollouts, key=order)[:MAX_ROLLOUTS]})
