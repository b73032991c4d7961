"""The namespaces of what an OpenShift 4 release itself installs."""

from __future__ import annotations

import re

# Add-ons use the prefix openshift- too, as openshift-logging and openshift-gitops do, and no update replaces them.
_COMPONENTS = """
    apiserver authentication catalogd cloud-controller-manager cloud-credential cloud-network-config-controller
    cluster-api cluster-csi-drivers cluster-machine-approver cluster-node-tuning cluster-olm cluster-samples
    cluster-storage cluster-version config console controller-manager dns etcd image-registry infra ingress
    ingress-canary insights kube-apiserver kube-controller-manager kube-scheduler kube-storage-version-migrator
    machine-api machine-config marketplace monitoring multus network network-console network-diagnostics
    network-node-identity oauth-apiserver operator-controller operator-lifecycle-manager ovn-kubernetes
    route-controller-manager sdn service-ca user-workload-monitoring
"""
_RELEASE = re.compile(f"openshift-(?:{'|'.join(_COMPONENTS.split())})(?:-operator)?")


def is_release_namespace(namespace: str) -> bool:
    return _RELEASE.fullmatch(namespace) is not None
