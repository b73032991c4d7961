"""What kubeadm writes by itself, and what it stops reading.

The manifests' rows are what `kubeadm init phase` wrote from 1.23 to 1.34; the rest follows the release notes in
kubernetes/sig-release.
"""

from __future__ import annotations

import re

KNOWN_THROUGH = (1, 37)

# By the Kubernetes minor whose kubeadm refuses them.
REMOVED_CONFIG_VERSIONS = {"kubeadm.k8s.io/v1beta1": 22, "kubeadm.k8s.io/v1beta2": 27, "kubeadm.k8s.io/v1beta3": 37}
REMOVED_GATES = {
    "IPv6DualStack": 24,
    "UnversionedKubeletConfigMap": 26,
    "UpgradeAddonsBeforeControlPlane": 31,
    "EtcdLearnerMode": 33,
    "WaitForAllControlPlaneComponents": 35,
    "ControlPlaneKubeletLocalMode": 36,
    "NodeLocalCRISocket": 37,
    "PublicKeysECDSA": 37,
}
# kubeadm 1.25 replaces this stored registry. Later ones keep it, and ask it for CoreDNS under a name that it lacks.
OLD_REGISTRY, KEEPS_OLD_REGISTRY = "k8s.gcr.io", 26
# This kubeadm takes the label of the role master off the nodes, and adds the taint of the role control-plane.
RENAMES_MASTER_ROLE = 24
# The one minor whose `kubeadm upgrade` takes a kubelet's flag out of kubeadm-flags.env.
STRIPPED_KUBELET_FLAGS = {"--pod-infra-container-image": 35}

_SERVING = "authentication-kubeconfig authorization-kubeconfig kubeconfig port"
# Flags that some release of kubeadm writes, with a value that depends on the node or the cluster.
OWN_FLAGS = {
    "kube-apiserver": "advertise-address client-ca-file etcd-cafile etcd-certfile etcd-keyfile insecure-port "
    "kubelet-client-certificate kubelet-client-key proxy-client-cert-file proxy-client-key-file "
    "requestheader-client-ca-file requestheader-extra-headers-prefix requestheader-group-headers "
    "requestheader-username-headers secure-port service-account-key-file service-account-signing-key-file "
    "tls-cert-file tls-private-key-file",
    "kube-controller-manager": f"{_SERVING} client-ca-file cluster-name cluster-signing-cert-file "
    "cluster-signing-key-file requestheader-client-ca-file root-ca-file service-account-private-key-file "
    "service-cluster-ip-range",
    "kube-scheduler": _SERVING,
    "etcd": "advertise-client-urls cert-file data-dir experimental-initial-corrupt-check "
    "experimental-watch-progress-notify-interval initial-advertise-peer-urls initial-cluster initial-cluster-state "
    "key-file listen-client-urls listen-peer-urls name peer-cert-file peer-key-file peer-trusted-ca-file "
    "trusted-ca-file watch-progress-notify-interval",
}
_LOOPBACK = r"(127\.0\.0\.1|\[?::1\]?)"
_LOCAL_LEADER = {"--bind-address": _LOOPBACK, "--leader-elect": "true"}
# Flags that it writes with the same value everywhere, as patterns. For a list, the pattern is of one item.
OWN_VALUES = {
    "kube-apiserver": {
        "--allow-privileged": "true",
        "--authorization-mode": "Node|RBAC",
        "--enable-admission-plugins": "NodeRestriction",
        "--enable-bootstrap-token-auth": "true",
        "--etcd-servers": f"https://{_LOOPBACK}:2379",
        "--kubelet-preferred-address-types": "InternalIP,ExternalIP,Hostname",
        "--requestheader-allowed-names": "front-proxy-client",
        "--service-account-issuer": r"https://kubernetes\.default\.svc\.[\w.-]+",
        "--service-cluster-ip-range": r"10\.96\.0\.0/12",
    },
    "kube-controller-manager": {
        **_LOCAL_LEADER,
        "--controllers": r"\*|bootstrapsigner|tokencleaner",
        "--use-service-account-credentials": "true",
    },
    "kube-scheduler": _LOCAL_LEADER,
    "etcd": {
        "--client-cert-auth": "true",
        "--feature-gates": "InitialCorruptCheck=true",
        "--listen-metrics-urls": f"http://{_LOOPBACK}:2381",
        "--peer-client-cert-auth": "true",
        "--snapshot-count": "10000",
    },
}
# Items of those lists that every release writes. A list in extraArgs replaces kubeadm's, and so can take them away.
OWN_ITEMS = (
    "--authorization-mode=Node",
    "--authorization-mode=RBAC",
    "--enable-admission-plugins=NodeRestriction",
    "--controllers=*",
)
OWN_REQUESTS = {
    "kube-apiserver": {"cpu": "250m"},
    "kube-controller-manager": {"cpu": "200m"},
    "kube-scheduler": {"cpu": "100m"},
    "etcd": {"cpu": "100m", "memory": "100Mi", "ephemeral-storage": "100Mi"},
}
# Its own, the kubelet's and the API server's.
OWN_ANNOTATIONS = re.compile(r"([\w.-]+\.)?(kubernetes|k8s)\.io/")
OWN_VOLUMES = re.compile(
    r"ca-certs|k8s-certs|kubeconfig|flexvolume-dir|etcd-data|etcd-certs(-\d+)?|etc-pki(-ca-trust|-tls-certs)?"
    r"|(etc|usr-share|usr-local-share)-ca-certificates"
)


def is_own(program: str, flag: str, value: str) -> bool:
    """Whether kubeadm writes that unasked. For a flag that takes a list, the value is one item."""
    pattern = OWN_VALUES[program].get(flag)
    return bool(re.fullmatch(pattern, value)) if pattern else flag[2:] in OWN_FLAGS[program].split()
