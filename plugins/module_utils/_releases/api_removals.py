"""The APIs that each Kubernetes release stopped serving.

Up to 1.32 this follows https://kubernetes.io/docs/reference/using-api/deprecation-guide/, and from there
`APILifecycleRemoved` in kubernetes/api at each release's tag. A server's own word on a removal comes first: the table
adds the successor, and covers servers too old to say.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

KNOWN_THROUGH = (1, 37)

_FLOW_CONTROL = "FlowSchema PriorityLevelConfiguration"
_REVIEWS = "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
_WORKLOADS = "DaemonSet Deployment ReplicaSet StatefulSet"
_ROLES = "ClusterRoleBinding ClusterRole RoleBinding Role"
_POLICIES = "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"

# The minor that removes it, the API version, its kinds, and the version to use.
_TABLE = (
    (16, "extensions/v1beta1", "DaemonSet Deployment ReplicaSet", "apps/v1"),
    (16, "extensions/v1beta1", "NetworkPolicy", "networking.k8s.io/v1"),
    (16, "extensions/v1beta1", "PodSecurityPolicy", "policy/v1beta1"),
    (16, "apps/v1beta1", _WORKLOADS, "apps/v1"),
    (16, "apps/v1beta2", _WORKLOADS, "apps/v1"),
    (22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", "v1"),
    (22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "v1"),
    (22, "apiregistration.k8s.io/v1beta1", "APIService", "v1"),
    (22, "authentication.k8s.io/v1beta1", "TokenReview", "v1"),
    (22, "authorization.k8s.io/v1beta1", _REVIEWS, "v1"),
    (22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest", "v1"),
    (22, "coordination.k8s.io/v1beta1", "Lease", "v1"),
    (22, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1"),
    (22, "networking.k8s.io/v1beta1", "IngressClass Ingress", "v1"),
    (22, "rbac.authorization.k8s.io/v1beta1", _ROLES, "v1"),
    (22, "scheduling.k8s.io/v1beta1", "PriorityClass", "v1"),
    (22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "v1"),
    (24, "storage.k8s.io/v1alpha1", "CSIStorageCapacity VolumeAttachment", "v1"),
    (25, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "v2"),
    (25, "batch/v1beta1", "CronJob", "v1"),
    (25, "discovery.k8s.io/v1beta1", "EndpointSlice", "v1"),
    (25, "events.k8s.io/v1beta1", "Event", "v1"),
    (25, "node.k8s.io/v1beta1", "RuntimeClass", "v1"),
    (25, "policy/v1beta1", "PodDisruptionBudget", "v1"),
    (25, "policy/v1beta1", "PodSecurityPolicy", ""),
    (26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "v2"),
    (26, "flowcontrol.apiserver.k8s.io/v1beta1", _FLOW_CONTROL, "v1beta2"),
    (27, "storage.k8s.io/v1beta1", "CSIStorageCapacity", "v1"),
    (29, "flowcontrol.apiserver.k8s.io/v1beta2", _FLOW_CONTROL, "v1beta3"),
    (29, "networking.k8s.io/v1alpha1", "ClusterCIDR", ""),
    (32, "admissionregistration.k8s.io/v1alpha1", _POLICIES, "v1"),
    (32, "authentication.k8s.io/v1alpha1", "SelfSubjectReview", "v1"),
    (32, "flowcontrol.apiserver.k8s.io/v1beta3", _FLOW_CONTROL, "v1"),
    (33, "authentication.k8s.io/v1beta1", "SelfSubjectReview", "v1"),
    (33, "networking.k8s.io/v1alpha1", "IPAddress ServiceCIDR", "v1"),
    (34, "admissionregistration.k8s.io/v1beta1", _POLICIES, "v1"),
    (34, "resource.k8s.io/v1alpha3", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", "v1"),
    (35, "certificates.k8s.io/v1alpha1", "PodCertificateRequest", "v1beta1"),
    (35, "storage.k8s.io/v1alpha1", "VolumeAttributesClass", "v1"),
    (35, "storagemigration.k8s.io/v1alpha1", "StorageVersionMigration", "v1beta1"),
    (37, "certificates.k8s.io/v1alpha1", "ClusterTrustBundle", "v1beta1"),
    (37, "networking.k8s.io/v1beta1", "IPAddress ServiceCIDR", "v1"),
    (37, "storage.k8s.io/v1beta1", "VolumeAttributesClass", "v1"),
)
NO_POD_SECURITY_POLICY = 25
# Of the kinds above, those that only programs write, or that are not stored.
NEVER_APPLIED = frozenset(
    f"{_REVIEWS} TokenReview SelfSubjectReview CertificateSigningRequest PodCertificateRequest Lease Event ReplicaSet "
    "EndpointSlice CSINode CSIStorageCapacity VolumeAttachment IPAddress ResourceClaim ResourceSlice ClusterCIDR "
    "StorageVersionMigration ClusterTrustBundle".split()
)
# Of the others, those that lie in a namespace.
NAMESPACED = frozenset(
    f"{_WORKLOADS} NetworkPolicy Ingress Role RoleBinding HorizontalPodAutoscaler CronJob PodDisruptionBudget "
    "ResourceClaimTemplate".split()
)


@dataclass(frozen=True)
class Api:
    group: str
    version: str
    resource: str

    def __str__(self) -> str:
        """As kubectl takes it, and as an APIRequestCount is named."""
        return ".".join(filter(None, (self.resource, self.version, self.group)))

    @classmethod
    def parse(cls, name: str) -> Api:
        resource, version, group = [*name.split(".", 2), "", ""][:3]
        return cls(group, version, resource)


@dataclass(frozen=True)
class Removal:
    series: tuple[int, int]
    # An apiVersion, or nothing where the resource itself is gone.
    successor: str


def plural_of(kind: str) -> str:
    return re.sub("ys$", "ies", re.sub("s$", "se", kind.lower()) + "s")


def _by_kind() -> dict[tuple[str, str], Removal]:
    removals = {}
    for minor, api_version, kinds, successor in _TABLE:
        in_full = f"{api_version.split('/')[0]}/{successor}" if successor and "/" not in successor else successor
        removals.update({(api_version, kind): Removal((1, minor), in_full) for kind in kinds.split()})
    return removals


# By a manifest's apiVersion and kind.
REMOVED_KINDS = _by_kind()
REMOVALS = {
    Api(api_version.split("/")[0], api_version.split("/")[1], plural_of(kind)): removal
    for (api_version, kind), removal in REMOVED_KINDS.items()
}


def versions_of(kind: str) -> tuple[str, ...]:
    """Every apiVersion that the table knows for a kind, the newest first."""
    rows = [(version, removal) for (version, name), removal in REMOVED_KINDS.items() if name == kind]
    return tuple(
        dict.fromkeys(version for old, removal in reversed(rows) for version in (removal.successor, old) if version)
    )
