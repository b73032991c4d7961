"""A stand-in for the kubelets: it registers nodes and writes pod status, and runs nothing."""

import contextlib
import datetime
import hashlib
import http.client
import threading
import time
from collections.abc import Callable

from tests.lab.control_plane import ApiError, ControlPlane
from tests.lab.process import wait_for

RUNNING = "Running"
NOT_READY = "NotReady"
CRASH_LOOP = "CrashLoopBackOff"
IMAGE_PULL = "ImagePullBackOff"


class Kubelet:
    """Call `settle()` when pods should move on, or use as a context manager to keep them moving.

    `fate(pod)` gives the state for each scheduled pod, or None to leave it alone, even while it terminates.
    """

    def __init__(self, cluster: ControlPlane, fate: Callable[[dict], str | None] = lambda pod: RUNNING):
        self.cluster = cluster
        self.fate = fate
        self._pinned: dict[str, str] = {}
        self._written: dict[str, tuple] = {}
        self._stopping = threading.Event()

    def add_node(self, name: str, version: str | None = None, labels: dict | None = None, ready: bool = True) -> dict:
        """Register a node, or update it. `version` is like v1.33.0, and the API server's by default."""
        version = "v" + (version or self.cluster.get("/version")["gitVersion"]).removeprefix("v")
        resources = {"cpu": "8", "memory": "32Gi", "pods": "250"}
        condition = _condition("Ready", ready) | {
            "reason": "KubeletReady" if ready else "KubeletNotReady",
            "lastHeartbeatTime": _now(),
        }
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **(labels or {})}
        status = {
            "capacity": resources,
            "allocatable": resources,
            "conditions": [condition],
            "addresses": [{"type": "Hostname", "address": name}],
            "nodeInfo": {"kubeletVersion": version, "operatingSystem": "linux", "architecture": "amd64"},
        }
        return self.cluster.apply(
            {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}
        )

    def set_state(self, pod: dict, state: str) -> None:
        """Put this one pod in `state`, whatever `fate` says."""
        self._pinned[pod["metadata"]["uid"]] = state
        self._write(pod, state)

    def sync(self) -> bool:
        """One pass over the pods. Returns whether any changed."""
        changed = False
        for pod in self.cluster.get("/api/v1/pods?fieldSelector=spec.nodeName!=")["items"]:
            uid = pod["metadata"]["uid"]
            state = self._pinned.get(uid) or self.fate(pod)
            if state is None:
                continue
            if "deletionTimestamp" in pod["metadata"]:
                self.cluster.delete(_path(pod), now=True)
                changed |= not pod["metadata"].get("finalizers")
            elif pod["status"]["phase"] in ("Pending", "Running") and self._written.get(uid) != _key(pod, state):
                self._write(pod, state)
                changed = True
        return changed

    def settle(self, until: Callable | None = None, quiet: float = 2, timeout: float = 90):
        """Sync until `until()` is true. Without it, until no pod has changed for `quiet` seconds: less sure."""
        last_change = time.monotonic()

        def settled():
            nonlocal last_change
            if self.sync():
                last_change = time.monotonic()
                return False
            return until() if until else time.monotonic() - last_change > quiet

        return wait_for(settled, timeout, "the pods to settle")

    def roll_out(self, workload: str | dict) -> dict:
        """Settle until a DaemonSet, Deployment or StatefulSet has all its pods, current and ready."""
        path = self.cluster.path(workload)

        def finished():
            current = self.cluster.get(path)
            status = current["status"]
            if current["kind"] == "DaemonSet":
                wanted, counters = status["desiredNumberScheduled"], ("updatedNumberScheduled", "numberReady")
            else:
                wanted, counters = current["spec"]["replicas"], ("replicas", "updatedReplicas", "readyReplicas")
            seen = status.get("observedGeneration") == current["metadata"]["generation"]
            return seen and all(status.get(counter, 0) == wanted for counter in counters) and current

        return self.settle(finished)

    def __enter__(self) -> "Kubelet":
        self._stopping.clear()
        self._thread = threading.Thread(target=self._keep_syncing, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_) -> None:
        self._stopping.set()
        self._thread.join()

    def _keep_syncing(self) -> None:
        while not self._stopping.wait(0.2):
            # Tests restart the API server under us.
            with contextlib.suppress(OSError, http.client.HTTPException, ApiError):
                self.sync()

    def _write(self, pod: dict, state: str) -> None:
        try:
            self.cluster.patch(f"{_path(pod)}/status", {"status": pod_status(pod, state)})
        except ApiError as error:
            if error.status != 404:
                raise
        self._written[pod["metadata"]["uid"]] = _key(pod, state)


def pod_status(pod: dict, state: str = RUNNING) -> dict:
    """What a kubelet would report. It has no pod IP, so that the API server has nothing to dial."""
    ready = state == RUNNING
    finished = {"state": {"terminated": {"exitCode": 0, "reason": "Completed"}}}
    return {
        "phase": "Pending" if state == IMAGE_PULL else "Running",
        "startTime": _now(),
        "conditions": [
            _condition("PodScheduled", True),
            _condition("Initialized", True),
            _condition("ContainersReady", ready),
            _condition("Ready", ready),
        ],
        "initContainerStatuses": [_container(c, RUNNING) | finished for c in pod["spec"].get("initContainers", [])],
        "containerStatuses": [_container(c, state) for c in pod["spec"]["containers"]],
    }


def _container(container: dict, state: str) -> dict:
    image = container["image"]
    digest = hashlib.sha256(image.encode()).hexdigest()
    repository = image.rpartition(":")[0] if ":" in image.rpartition("/")[2] else image
    status = {
        "name": container["name"],
        "image": image,
        "imageID": image if "@" in image else f"{repository}@sha256:{digest}",
        "ready": state == RUNNING,
        "restartCount": 0,
        "state": {"running": {"startedAt": _now()}},
    }
    if state == CRASH_LOOP:
        status["restartCount"] = 7
        status["state"] = {"waiting": {"reason": state, "message": "back-off 5m0s restarting failed container"}}
        status["lastState"] = {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": _now()}}
    elif state == IMAGE_PULL:
        status["imageID"] = ""
        status["state"] = {"waiting": {"reason": state, "message": f'Back-off pulling image "{image}"'}}
    return status


def _key(pod: dict, state: str) -> tuple:
    return (state, *(container["image"] for container in pod["spec"]["containers"]))


def _path(pod: dict) -> str:
    return "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])


def _condition(kind: str, true: bool) -> dict:
    return {"type": kind, "status": str(true), "lastTransitionTime": _now()}


def _now() -> str:
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
