"""The catalogue of kinds that several checks read. A kind, or a view of one, that only one reads stands beside it."""

from __future__ import annotations

from .._formats.objects import Json, dig
from .needs import Access, Document, Kind, trimmed
from .pods import parse_pod

_WORKLOAD_VERSIONS = ("apps/v1", "apps/v1beta2", "extensions/v1beta1")


def _parse_node(item: Json) -> Json:
    dig(item, "status", {}).pop("images", None)
    return trimmed(item)


PODS = Kind("Pod", "pods", ("v1",), True, parse_pod, required=True)
SYSTEM_PODS = PODS.where(namespace="kube-system")
NODES = Kind("Node", "nodes", ("v1",), False, _parse_node, required=True)
NAMESPACES = Kind("Namespace", "namespaces", ("v1",), False, trimmed)
CONFIG_MAPS = Kind("ConfigMap", "configmaps", ("v1",), True, trimmed)
SECRETS = Kind("Secret", "secrets", ("v1",), True, trimmed, enabled_by="read_secrets", required=True)
SERVICES = Kind("Service", "services", ("v1",), True, trimmed, required=True)
ENDPOINTS = Kind("Endpoints", "endpoints", ("v1",), True, trimmed, required=True)
# Not v1beta1: it was optional, and every server that has it also has Endpoints.
ENDPOINT_SLICES = Kind("EndpointSlice", "endpointslices", ("discovery.k8s.io/v1",), True, trimmed, required=True)
LEASES = Kind("Lease", "leases", ("coordination.k8s.io/v1",), True, trimmed, required=True)
CLAIMS = Kind("PersistentVolumeClaim", "persistentvolumeclaims", ("v1",), True, trimmed, required=True)
DAEMON_SETS = Kind("DaemonSet", "daemonsets", _WORKLOAD_VERSIONS, True, trimmed, required=True)
DEPLOYMENTS = Kind("Deployment", "deployments", _WORKLOAD_VERSIONS, True, trimmed, required=True)
STATEFUL_SETS = Kind(
    "StatefulSet", "statefulsets", ("apps/v1", "apps/v1beta2", "apps/v1beta1"), True, trimmed, required=True
)
CRON_JOBS = Kind("CronJob", "cronjobs", ("batch/v1", "batch/v1beta1"), True, trimmed)
DEPLOYMENT_CONFIGS = Kind(
    "DeploymentConfig", "deploymentconfigs", ("apps.openshift.io/v1",), True, trimmed, required=True
)
API_SERVICES = Kind(
    "APIService",
    "apiservices",
    ("apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1beta1"),
    False,
    trimmed,
    required=True,
)
SCCS = Kind("SecurityContextConstraints", "securitycontextconstraints", ("security.openshift.io/v1",), False, trimmed)
CLUSTER_VERSIONS = Kind("ClusterVersion", "clusterversions", ("config.openshift.io/v1",), False, trimmed, required=True)
CLUSTER_OPERATORS = Kind(
    "ClusterOperator", "clusteroperators", ("config.openshift.io/v1",), False, trimmed, required=True
)
INFRASTRUCTURES = Kind("Infrastructure", "infrastructures", ("config.openshift.io/v1",), False, trimmed, required=True)
MACHINE_CONFIG_POOLS = Kind(
    "MachineConfigPool", "machineconfigpools", ("machineconfiguration.openshift.io/v1",), False, trimmed, required=True
)

KUBERNETES_VERSION = Document("the Kubernetes version", "/version", required=True)
# OpenShift 3 lets anyone read this path, so a refusal means another platform.
OPENSHIFT3_VERSION = Document("the OpenShift 3 version", "/version/openshift", absent=(403, 404), required=True)

POD_LOGS = Access("pod logs", "", "pods/log")
