"""A real control plane with hundreds of nodes, each with a pod of every DaemonSet."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import uuid
from collections.abc import Iterator
from urllib.parse import urlencode

from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import pod_status
from tests.lab.process import wait_for

from . import manifests
from .manifests import Json

DAEMON_SETS = 20
# The DaemonSet whose pods come last in a list. Its last pod still runs an old image.
STALE_NAMESPACE, STALE_NAME = "platform-4", "agent-19"
# Its requests are apart from the lab's own in the audit log.
USER = "unprivileged"


@contextlib.contextmanager
def large_cluster(nodes: int) -> Iterator[LargeCluster]:
    """The pods are ready-made, so the DaemonSet controller must not replace them with its own."""
    with ControlPlane(audit=True, controller_manager_flags=["--controllers=-daemonset"]) as plane:
        plane.kubectl("create", "clusterrolebinding", USER, "--clusterrole=cluster-admin", f"--user={USER}")
        yield LargeCluster(plane, nodes)


class LargeCluster:
    def __init__(self, plane: ControlPlane, nodes: int) -> None:
        self.plane, self.kubeconfig = plane, plane.unprivileged_kubeconfig
        self.nodes, self.pods, self.last_node = nodes, nodes * DAEMON_SETS, node_name(nodes - 1)
        self.last_pod = f"/api/v1/namespaces/{STALE_NAMESPACE}/pods/{STALE_NAME}-{_place(nodes - 1)}"
        self.version: str = plane.get("/version")["gitVersion"]
        self._seen_requests = 0
        if nodes:
            self._fill()

    def pages(self, path: str, size: int) -> Iterator[Json]:
        token = ""
        while True:
            yield (page := self.plane.get(f"{path}?{urlencode({'limit': size, 'continue': token})}"))
            if not (token := page["metadata"].get("continue")):
                return

    def requests(self) -> list[Json]:
        """The audit events of `kubeconfig` since the last call."""
        events = self.plane.audit_events(USER)[self._seen_requests :]
        self._seen_requests += len(events)
        return events

    def objects_read(self, resource: str, requests: list[Json]) -> set[str]:
        """The names of the objects that some requests got, found by making the requests again."""
        answered = [event for event in requests if event["responseStatus"]["code"] == 200]
        targets = {event["requestURI"] for event in answered if event.get("objectRef", {}).get("resource") == resource}
        answers = map(self.plane.get, targets)
        return {item["metadata"]["name"] for answer in answers for item in answer.get("items", [answer])}

    def report_unfinished_rollout(self) -> None:
        """Have the status admit to the stale pod, which makes it worth waiting for."""
        self._report_updated(self.nodes - 1)

    def finish_rollout(self) -> None:
        self.set_image(self.last_pod, manifests.image(STALE_NAME))
        self._report_updated(self.nodes)

    def leave_stale_pod(self) -> None:
        self.set_image(self.last_pod, manifests.image(STALE_NAME, "v1.7.0"))

    def _report_updated(self, count: int) -> None:
        path = f"/apis/apps/v1/namespaces/{STALE_NAMESPACE}/daemonsets/{STALE_NAME}/status"
        self.plane.patch(path, {"status": {"updatedNumberScheduled": count}})

    def set_image(self, pod: str, image: str) -> None:
        self.plane.patch(pod, [{"op": "replace", "path": "/spec/containers/0/image", "value": image}], "json")

    def _fill(self) -> None:
        for number in range(self.nodes):
            self.plane.request("POST", "/api/v1/nodes", manifests.node(node_name(number), self.version))
        status = {"status": manifests.daemon_set_status(self.nodes)}
        for daemon_set in map(self._add_daemon_set, range(DAEMON_SETS)):
            self._copy(self._add_first_pod(daemon_set), range(1, self.nodes))
            self.plane.patch(f"{self.plane.path(daemon_set)}/status", status)
        wait_for(lambda: self._served_pods() == self.pods, what=f"{self.pods} pods")
        self.leave_stale_pod()

    def _add_daemon_set(self, number: int) -> Json:
        namespace = self.plane.namespace(f"platform-{number % 5}")
        return self.plane.create(manifests.daemon_set(namespace, f"agent-{number:02}"))

    def _add_first_pod(self, owner: Json) -> Json:
        """Through the API, which adds the defaults and the managedFields."""
        pod = self.plane.create(manifests.pod(owner, f"{owner['metadata']['name']}-{_place(0)}", node_name(0)))
        status = pod_status(pod)
        specs = pod["spec"]["initContainers"] + pod["spec"]["containers"]
        for spec, container in zip(specs, status["initContainerStatuses"] + status["containerStatuses"], strict=True):
            container["containerID"] = f"cri-o://{_container_id(pod['metadata']['uid'], spec['name'])}"
            container["resources"] = spec["resources"]
            container["volumeMounts"] = spec.get("volumeMounts", [])
        return self.plane.patch(f"{self.plane.path(pod)}/status?fieldManager=kubelet", {"status": status})

    def _copy(self, pod: Json, numbers: range) -> None:
        """Straight into etcd, which takes seconds where the API takes minutes.

        The stored form is protobuf, which stays valid because each replacement keeps its length.
        """
        key = "/registry/pods/{namespace}/{name}".format(**pod["metadata"])
        stored = base64.b64decode(self._etcd("range", {"key": _encoded(key.encode())})["kvs"][0]["value"])
        first_uid = pod["metadata"]["uid"]
        containers = [spec["name"] for spec in pod["spec"]["initContainers"] + pod["spec"]["containers"]]
        puts = []
        for number in numbers:
            uid, value = str(uuid.uuid4()), stored
            changes = {_container_id(first_uid, name): _container_id(uid, name) for name in containers}
            for old, new in {**changes, first_uid: uid, _place(0): _place(number)}.items():
                value = value.replace(old.encode(), new.encode())
            new_key = key.replace(_place(0), _place(number)).encode()
            puts.append({"requestPut": {"key": _encoded(new_key), "value": _encoded(value)}})
        for start in range(0, len(puts), 50):
            self._etcd("txn", {"success": puts[start : start + 50]})

    def _etcd(self, call: str, body: Json) -> Json:
        address = self.plane.etcd_url.removeprefix("http://")
        with contextlib.closing(http.client.HTTPConnection(address, timeout=90)) as connection:
            connection.request("POST", f"/v3/kv/{call}", json.dumps(body))
            response = connection.getresponse()
            if response.status != 200:
                raise RuntimeError(f"etcd refused a {call}: {response.read()!r}")
            return json.load(response)

    def _served_pods(self) -> int:
        page = self.plane.get("/api/v1/pods?limit=1")
        return len(page["items"]) + page["metadata"].get("remainingItemCount", 0)


def node_name(number: int) -> str:
    return f"worker-{_place(number)}"


def rack_name(number: int) -> str:
    """The first is in the name of every node and pod, so that the replaying server can make more racks of them."""
    return f"rack{number}"


def _place(number: int) -> str:
    return f"{rack_name(0)}-{number:04}"


def _container_id(uid: str, name: str) -> str:
    return manifests.digest(uid + name)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
