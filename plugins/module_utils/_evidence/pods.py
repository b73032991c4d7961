"""Pods, cut down to what checks read. A large cluster has too many to keep whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._formats.objects import Json, condition, dig, entries, text_map
from .._formats.scheduling import Placement, placement_of
from .._model.refs import Ref

MIRROR_ANNOTATION = "kubernetes.io/config.mirror"
_USUAL_VOLUME_KEYS = {"name", "configMap", "emptyDir", "hostPath", "persistentVolumeClaim", "projected", "secret"}


@dataclass(frozen=True, slots=True)
class Container:
    name: str
    # From the spec. The status may name another tag of the same image.
    image: str
    init: bool
    # An init container that keeps running beside the others.
    sidecar: bool
    requests: Json
    ready: bool
    restarts: int
    # The status's `state` and `lastState`: one of waiting, running or terminated.
    state: Json
    last_state: Json

    @property
    def death(self) -> Json:
        """How its latest run that ended did so."""
        return dig(self.state, "terminated", {}) or dig(self.last_state, "terminated", {})


@dataclass(frozen=True, slots=True)
class Owner:
    kind: str
    name: str
    uid: str
    # Any object can own a pod, but only a controller replaces it.
    controls: bool


@dataclass(frozen=True, slots=True)
class Pod:
    namespace: str
    name: str
    # As its Events may have it. The kubelet knows a static pod by another uid than its mirror has.
    uids: tuple[str, ...]
    labels: dict[str, str]
    owner: Owner | None
    mirror: bool
    node: str
    created: str
    # When its grace period ends, if it is terminating.
    deleted: str
    phase: str
    reason: str
    ready: bool
    ready_changed: str
    # The scheduler's message, if it cannot place the pod.
    unschedulable: str
    # Empty for the default one.
    scheduler: str
    host_network: bool
    restart_policy: str
    placement: Placement
    # The scheduling gates that still hold it back.
    gates: tuple[str, ...]
    # Requests of the pod as a whole, and what its runtime class adds. Most pods have neither.
    requests: Json | None
    overhead: Json | None
    claims: tuple[str, ...]
    config_maps: tuple[str, ...]
    # The types of its volumes, such as `rbd`, besides those that every cluster can mount.
    volume_types: tuple[str, ...]
    containers: tuple[Container, ...]
    # The checks of one pass share the Pod, so what one has worked out about it serves the others.
    explanations: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def runs(self) -> bool:
        return any("running" in container.state for container in self.containers)

    @property
    def awaits_scheduler(self) -> bool:
        """Whether no scheduler has tried to place it."""
        return not (self.node or self.unschedulable or self.gates or self.deleted or self.finished)

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def controller(self) -> str:
        """The kind of what replaces this pod. Empty if nothing does."""
        return self.owner.kind if self.owner and self.owner.controls else ""

    @property
    def ref(self) -> Ref:
        return Ref("Pod", self.namespace, self.name)

    @property
    def workload(self) -> Ref:
        """The subject under which findings about this pod are grouped."""
        kind, name = (self.owner.kind, self.owner.name) if self.owner and not self.mirror else ("Pod", self.name)
        template_hash = self.labels.get("pod-template-hash")
        if kind == "ReplicaSet" and template_hash:
            kind, name = "Deployment", name.rpartition("-")[0] or name
        elif kind == "ReplicationController" and "deploymentconfig" in self.labels:
            kind, name = "DeploymentConfig", self.labels["deploymentconfig"]
        return Ref(kind, self.namespace, name)


def parse_pod(item: Json) -> Pod:
    metadata, spec, status = dig(item, "metadata", {}), dig(item, "spec", {}), dig(item, "status", {})
    ready, scheduled = condition(item, "Ready"), condition(item, "PodScheduled")
    unplaced = str(scheduled.get("status")) == "False"
    volumes, annotations = entries(spec, "volumes"), dig(metadata, "annotations", {})
    claims = (_claim(metadata, volume) for volume in volumes)
    return Pod(
        namespace=str(metadata.get("namespace") or ""),
        name=str(metadata.get("name") or ""),
        uids=tuple(str(uid) for uid in (metadata.get("uid"), annotations.get(MIRROR_ANNOTATION)) if uid),
        labels=text_map(dig(metadata, "labels", {})),
        owner=_owner(metadata),
        mirror=MIRROR_ANNOTATION in annotations,
        node=dig(spec, "nodeName", ""),
        created=dig(metadata, "creationTimestamp", ""),
        deleted=dig(metadata, "deletionTimestamp", ""),
        phase=dig(status, "phase", ""),
        reason=dig(status, "reason", ""),
        ready=str(ready.get("status")) == "True",
        ready_changed=dig(ready, "lastTransitionTime", ""),
        unschedulable=(dig(scheduled, "message", "") or dig(scheduled, "reason", "")) if unplaced else "",
        scheduler=dig(spec, "schedulerName", "").removeprefix("default-scheduler"),
        host_network=spec.get("hostNetwork") is True,
        restart_policy=dig(spec, "restartPolicy", "Always"),
        placement=placement_of(spec),
        gates=tuple(dig(gate, "name", "") for gate in entries(spec, "schedulingGates")),
        requests=dig(spec, "resources.requests", {}) or None,
        overhead=dig(spec, "overhead", {}) or None,
        claims=tuple(filter(None, claims)),
        config_maps=tuple(dig(volume, "configMap.name", "") for volume in volumes if volume.get("configMap")),
        volume_types=tuple(key for volume in volumes for key in volume if key not in _USUAL_VOLUME_KEYS),
        containers=(
            *_containers(entries(spec, "initContainers"), entries(status, "initContainerStatuses"), init=True),
            *_containers(entries(spec, "containers"), entries(status, "containerStatuses"), init=False),
        ),
    )


def _claim(metadata: Json, volume: Json) -> str:
    if volume.get("ephemeral"):
        return f"{metadata.get('name')}-{volume.get('name')}"
    return dig(volume, "persistentVolumeClaim.claimName", "")


def _owner(metadata: Json) -> Owner | None:
    references = entries(metadata, "ownerReferences")
    reference = next((entry for entry in references if entry.get("controller")), references[0] if references else None)
    if reference is None:
        return None
    uid, controls = str(reference.get("uid") or ""), bool(reference.get("controller"))
    return Owner(dig(reference, "kind", ""), dig(reference, "name", ""), uid, controls)


def _containers(specs: list[Json], statuses: list[Json], init: bool) -> list[Container]:
    by_name = {dig(status, "name", ""): status for status in statuses}
    containers = []
    for spec in specs:
        name = dig(spec, "name", "")
        status = by_name.get(name, {})
        containers.append(
            Container(
                name=name,
                image=dig(spec, "image", ""),
                init=init,
                sidecar=init and spec.get("restartPolicy") == "Always",
                requests=dig(spec, "resources.requests", {}),
                ready=status.get("ready") is True,
                restarts=dig(status, "restartCount", 0),
                state=dig(status, "state", {}),
                last_state=dig(status, "lastState", {}),
            )
        )
    return containers
