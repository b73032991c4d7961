"""The pod that a workload of the platform would create next."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from ...api import DAEMON_SETS, DEPLOYMENTS, SYSTEM_PODS, Cluster, Fix, Json, Ref, dig, entries, labels_of, name_of
from ...api import ref_of
from ...common.pods.repairs import retry
from ...common.pods.workloads import Workload
from ...common.settings.edits import Edit

NAMESPACE = "kube-system"
WORKLOADS = [kind.where(namespace=NAMESPACE) for kind in (DAEMON_SETS, DEPLOYMENTS)]
# The kind of a pod's owner, the label that its controller adds, and that controller's account.
_CONTROLLERS = {
    DAEMON_SETS.kind: ("DaemonSet", "controller-revision-hash", "daemon-set-controller"),
    DEPLOYMENTS.kind: ("ReplicaSet", "pod-template-hash", "replicaset-controller"),
}


@dataclass(frozen=True)
class NextPod:
    workload: Ref
    manifest: Json
    creator: str
    # When the workload's youngest pod was created.
    last_created: str
    # Whether its controller has pods to make, and whether the workload lacks ready ones for any reason.
    is_due: bool
    is_missed: bool

    @property
    def containers(self) -> list[Json]:
        return [*entries(self.manifest, "spec.initContainers"), *entries(self.manifest, "spec.containers")]

    def has_passed(self, *edits: Edit | None) -> bool:
        """Whether one like it was admitted after each of these changes to a rule."""
        return all(edit and edit.is_before(self.last_created) for edit in edits)


def next_pods(cluster: Cluster) -> Iterator[NextPod]:
    pods = sorted(cluster.optional(SYSTEM_PODS) or (), key=lambda pod: pod.created)
    youngest = {pod.workload: pod.created for pod in pods}
    for kind in WORKLOADS:
        owner, label, account = _CONTROLLERS[kind.kind]
        for item in cluster.optional(kind) or ():
            if 0 in (dig(item, "spec.replicas"), dig(item, "status.desiredNumberScheduled")):
                continue
            template, name, ref = dig(item, "spec.template", {}), name_of(item), ref_of(kind.kind, item)
            reference = {"apiVersion": "apps/v1", "kind": owner, "name": name, "uid": dig(item, "metadata.uid", "")}
            metadata = {
                **dig(template, "metadata", {}),
                "generateName": f"{name}-",
                "namespace": NAMESPACE,
                "labels": {**labels_of(template), label: "next"},
                "ownerReferences": [{**reference, "controller": True}],
            }
            manifest = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": dig(template, "spec", {})}
            creator, workload = f"system:serviceaccount:{NAMESPACE}:{account}", Workload(kind.kind, item)
            is_due = workload.is_short and not workload.on_delete
            yield NextPod(
                ref, manifest, creator, youngest.get(ref, ""), is_due, is_due or workload.ready < workload.desired
            )


def retry_due(cluster: Cluster, pods: Iterable[NextPod], refused: Container[Ref]) -> Fix:
    return retry(cluster.cli, [pod.workload for pod in pods if pod.is_due and pod.workload in refused])
