"""OpenShift 4's kinds, served as CRDs by the lab's control plane. No operator runs: tests write the status."""

import copy

from tests.lab.control_plane import ControlPlane

# API version, kind, and whether it is namespaced.
KINDS = (
    ("config.openshift.io/v1", "ClusterVersion", False),
    ("config.openshift.io/v1", "ClusterOperator", False),
    ("config.openshift.io/v1", "Infrastructure", False),
    ("config.openshift.io/v1", "Network", False),
    ("operator.openshift.io/v1", "CloudCredential", False),
    ("machineconfiguration.openshift.io/v1", "MachineConfigPool", False),
    ("operators.coreos.com/v1alpha1", "ClusterServiceVersion", True),
    ("operators.coreos.com/v1alpha1", "InstallPlan", True),
    ("route.openshift.io/v1", "Route", True),
    ("config.openshift.io/v1", "Image", False),
    ("config.openshift.io/v1", "ImageDigestMirrorSet", False),
    ("operator.openshift.io/v1", "KubeAPIServer", False),
    ("operator.openshift.io/v1", "Network", False),
    ("security.openshift.io/v1", "SecurityContextConstraints", False),
    ("machine.openshift.io/v1beta1", "Machine", True),
    ("machine.openshift.io/v1beta1", "MachineHealthCheck", True),
    ("machine.openshift.io/v1", "ControlPlaneMachineSet", True),
    ("machineconfiguration.openshift.io/v1", "MachineConfig", False),
    ("machineconfiguration.openshift.io/v1", "MachineOSBuild", False),
    ("operators.coreos.com/v1alpha1", "Subscription", True),
    ("operators.coreos.com/v1alpha1", "CatalogSource", True),
    ("olm.operatorframework.io/v1", "ClusterExtension", False),
    ("olm.operatorframework.io/v1", "ClusterCatalog", False),
    ("kmm.sigs.x-k8s.io/v1beta2", "PreflightValidationOCP", False),
    ("ceph.rook.io/v1", "CephCluster", True),
    ("kubevirt.io/v1", "VirtualMachineInstance", True),
)
_PLURALS = {
    "SecurityContextConstraints": "securitycontextconstraints",
    "PreflightValidationOCP": "preflightvalidationsocp",
}
_SHORT_NAMES = {"SecurityContextConstraints": ["scc"]}
_SET_BY_THE_SERVER = ("resourceVersion", "uid", "creationTimestamp", "managedFields", "ownerReferences", "selfLink")


class OpenShift:
    """Once it holds a ClusterVersion, the checks take the cluster for OpenShift 4."""

    def __init__(self, cluster: ControlPlane):
        self.cluster = cluster
        self._paths: set[str] = set()
        for kind in KINDS:
            cluster.apply(_definition(*kind))

    def apply(self, *objects: dict) -> None:
        """Create or update objects, captured ones included, with their status and their namespaces."""
        for item in copy.deepcopy(objects):
            for key in _SET_BY_THE_SERVER:
                item["metadata"].pop(key, None)
            # With an address, the API server would dial the node for a log.
            item.get("status", {}).pop("addresses", None)
            if "namespace" in item["metadata"]:
                self.cluster.namespace(item["metadata"]["namespace"])
            self.cluster.apply(item)
            self._paths.add(self.cluster.path(item))

    def clear(self) -> None:
        """Delete what `apply` made."""
        while self._paths:
            self.cluster.delete(self._paths.pop(), now=True)

    def saved(self) -> str:
        """What `oc get -o yaml` gives for these kinds, and for Nodes, Pods and ConfigMaps."""
        kinds = [f"{plural_of(kind)}.{version.partition('/')[0]}" for version, kind, _namespaced in KINDS]
        return self.cluster.kubectl("get", ",".join([*kinds, "nodes", "pods", "configmaps"]), "-A", "-o", "yaml")


def plural_of(kind: str) -> str:
    return _PLURALS.get(kind, f"{kind.lower()}s")


def _definition(api_version: str, kind: str, namespaced: bool) -> dict:
    group, version = api_version.split("/")
    plural = plural_of(kind)
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural, "shortNames": _SHORT_NAMES.get(kind, [])},
            "scope": "Namespaced" if namespaced else "Cluster",
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }
