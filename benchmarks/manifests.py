"""A node and a DaemonSet of the size that production clusters have."""

from __future__ import annotations

import hashlib
from datetime import datetime, timedelta, timezone
from typing import Any

Json = dict[str, Any]
REVISION = "6d8f7c9b54"
SETTINGS = ["LOG_LEVEL", "LOG_FORMAT", "METRICS_ADDRESS", "UPSTREAM_URL", "FLUSH_INTERVAL", "BUFFER_LIMIT", "TLS_CA"]
HOST_PATHS = {"logs": "/var/log", "state": "/var/lib/agent", "proc": "/proc", "sys": "/sys"}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def image(name: str, tag: str = "v1.8.2") -> str:
    return f"registry.example.com/platform/{name}:{tag}"


def node(name: str, version: str) -> Json:
    since = (datetime.now(timezone.utc) - timedelta(hours=2)).strftime("%Y-%m-%dT%H:%M:%SZ")
    states = {"MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False", "Ready": "True"}
    resources = {"cpu": "32", "memory": "128Gi", "ephemeral-storage": "500Gi", "pods": "250"}
    labels = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "node-role.kubernetes.io/worker": "",
    }
    images = [f"registry.example.com/platform/image-{n}" for n in range(30)]
    status = {
        "capacity": resources,
        "allocatable": resources,
        "conditions": [
            {"type": kind, "status": state, "lastTransitionTime": since, "lastHeartbeatTime": since}
            for kind, state in states.items()
        ],
        "addresses": [{"type": "Hostname", "address": name}],
        "nodeInfo": {"kubeletVersion": version, "operatingSystem": "linux", "architecture": "amd64"},
        "images": [{"names": [f"{i}@sha256:{digest(i)}", f"{i}:v1.8.2"], "sizeBytes": 250_000_000} for i in images],
    }
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}


def daemon_set(namespace: str, name: str) -> Json:
    selector = {"app.kubernetes.io/name": name}
    template = {
        "metadata": {
            "labels": {**selector, "app.kubernetes.io/part-of": namespace, "app.kubernetes.io/version": "1.8.2"},
            "annotations": {"checksum/config": digest(name), "prometheus.io/scrape": "true"},
        },
        "spec": {
            "initContainers": [{"name": "prepare", "image": image(name)}],
            "containers": [_container(name, 9100), _container("metrics-proxy", 9101)],
            "nodeSelector": {"kubernetes.io/os": "linux"},
            "tolerations": [
                {"key": f"node.kubernetes.io/{taint}", "operator": "Exists"}
                for taint in ("not-ready", "unreachable", "disk-pressure", "memory-pressure", "unschedulable")
            ],
            "volumes": [{"name": volume, "hostPath": {"path": path}} for volume, path in HOST_PATHS.items()],
        },
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"namespace": namespace, "name": name},
        "spec": {"selector": {"matchLabels": selector}, "template": template},
    }


def pod(owner: Json, name: str, node_name: str) -> Json:
    """What the DaemonSet controller and the scheduler would make of the template."""
    template, metadata = owner["spec"]["template"], owner["metadata"]
    reference = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": metadata["name"], "uid": metadata["uid"]}
    revision = {"controller-revision-hash": REVISION, "pod-template-generation": "1"}
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node_name]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "namespace": metadata["namespace"],
            "name": name,
            "labels": template["metadata"]["labels"] | revision,
            "annotations": template["metadata"]["annotations"],
            "ownerReferences": [{**reference, "controller": True, "blockOwnerDeletion": True}],
        },
        "spec": {**template["spec"], "nodeName": node_name, "affinity": affinity},
    }


def daemon_set_status(pods: int) -> Json:
    counters = ("currentNumberScheduled", "desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable")
    return {"observedGeneration": 1, "numberMisscheduled": 0, "numberReady": pods, **dict.fromkeys(counters, pods)}


def _container(name: str, port: int) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": port}, "initialDelaySeconds": 10}
    fields = {"NODE_NAME": "spec.nodeName", "POD_NAME": "metadata.name", "POD_NAMESPACE": "metadata.namespace"}
    return {
        "name": name,
        "image": image(name),
        "args": [f"--{setting.lower().replace('_', '-')}=$({setting})" for setting in SETTINGS],
        "env": [
            *({"name": setting, "value": digest(name + setting)[:32]} for setting in SETTINGS),
            *({"name": key, "valueFrom": {"fieldRef": {"fieldPath": path}}} for key, path in fields.items()),
        ],
        "ports": [{"name": f"http-{port}", "containerPort": port}],
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "256Mi"}},
        "livenessProbe": probe,
        "readinessProbe": probe,
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": name, "mountPath": f"/host{path}"} for name, path in HOST_PATHS.items()],
    }
