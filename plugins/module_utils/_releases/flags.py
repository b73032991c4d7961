"""Each program's flags, and the values of flags that a Kubernetes minor refuses.

The rows here are removals that generated.py cannot show: those of minors whose source was not read, and klog's flags.
Those of 1.24, 1.25, 1.29 and 1.31 are what the programs answered, and the others follow release notes.
"""

from __future__ import annotations

from . import generated
from .names import Names

KNOWN_THROUGH = (1, 37)

KUBELET, KUBE_PROXY = "kubelet", "kube-proxy"

KLOG = (
    "add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output "
    "skip-headers skip-log-headers stderrthreshold"
)
DOCKERSHIM = (
    "network-plugin network-plugin-mtu cni-bin-dir cni-cache-dir cni-conf-dir docker-endpoint "
    "image-pull-progress-deadline experimental-dockershim-root-directory"
)
_KUBELET = {
    21: "bootstrap-checkpoint-path enable-cadvisor-json-endpoints",
    22: "chaos-chance redirect-container-streaming",
    23: "experimental-bootstrap-kubeconfig seccomp-profile-root",
    24: f"{DOCKERSHIM} dynamic-config-dir non-masquerade-cidr docker docker-env-metadata-whitelist docker-only "
    "docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key really-crash-for-testing "
    "experimental-check-node-capabilities-before-mount experimental-logging-sanitization",
    25: "experimental-kernel-memcg-notification",
    26: KLOG,
    37: "application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace "
    "enable-load-reader event-storage-age-limit event-storage-event-limit global-housekeeping-interval "
    "log-cadvisor-usage machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host "
    "storage-driver-password storage-driver-secure storage-driver-table storage-driver-user",
}
_API_SERVER = {
    24: "address deserialization-cache-size enable-swagger-ui experimental-encryption-provider-config "
    "experimental-logging-sanitization insecure-bind-address insecure-port port target-ram-mb",
    25: "service-account-api-audiences",
    26: KLOG,
}
_CONTROLLER_MANAGER = {
    24: "address experimental-logging-sanitization port",
    25: "deleting-pods-burst deleting-pods-qps experimental-cluster-signing-duration register-retry-count",
    26: KLOG,
    37: "concurrent-service-syncs",
}
_SCHEDULER = {24: "address experimental-logging-sanitization port", 26: KLOG}
# What went between 1.26 and 1.29 stands at 1.29.
_PROXY = {29: f"{KLOG} udp-timeout", 31: "proxy-port-range"}
# Without their two hyphens.
FLAGS = {
    KUBELET: Names(generated.KUBELET_FLAGS, _KUBELET),
    "kube-apiserver": Names(generated.KUBE_APISERVER_FLAGS, _API_SERVER),
    "kube-controller-manager": Names(generated.KUBE_CONTROLLER_MANAGER_FLAGS, _CONTROLLER_MANAGER),
    "kube-scheduler": Names(generated.KUBE_SCHEDULER_FLAGS, _SCHEDULER),
    KUBE_PROXY: Names(generated.KUBE_PROXY_FLAGS, _PROXY),
}
REMOVED = {program: {f"--{name}": minor for name, minor in names.removed.items()} for program, names in FLAGS.items()}
ADMISSION_PLUGINS = Names(generated.ADMISSION_PLUGINS, {25: "PodSecurityPolicy", 37: "PodGroupWorkloadExists"})
# Versions of the audit policy and of the scheduler's configuration. Each is succeeded by v1.
REMOVED_CONFIG_APIS = {
    "audit.k8s.io/v1alpha1": 24,
    "audit.k8s.io/v1beta1": 24,
    "kubescheduler.config.k8s.io/v1beta1": 23,
    "kubescheduler.config.k8s.io/v1beta2": 28,
    "kubescheduler.config.k8s.io/v1beta3": 29,
}
_APIS = Names(generated.API_VERSIONS)
_GROUPS = {api.partition("/")[0] for api in _APIS.at(KNOWN_THROUGH[1])}
# Versions that --runtime-config may no longer name. It ignores those of a group that is gone as a whole.
UNREGISTERED_APIS = {api: minor for api, minor in _APIS.removed.items() if api.partition("/")[0] in _GROUPS}
# From here a kubelet may not give its own node a role in --node-labels.
NO_OWN_ROLE = 16
# From here the first version of the KMS provider needs the gate KMSv1.
KMS_V1_OFF = 29
# What Kubespray's templates gave the API server, and left out from the release that refuses it.
KUBESPRAYS_FLAGS = ("--cloud-config", "--cloud-provider", "--insecure-bind-address", "--insecure-port")
# Values of --cloud-provider.
REMOVED_CLOUD_PROVIDERS = {"openstack": 26, "aws": 27, "azure": 31, "gce": 31, "vsphere": 31}
# From here the last three work only with the gate DisableCloudProviders set to false.
CLOUD_PROVIDERS_DISABLED = 29
# Values of the kubelet's memorySwap.swapBehavior, and of kube-proxy's mode.
REMOVED_VALUES = {
    "memorySwap.swapBehavior": {"UnlimitedSwap": 30},
    "mode": {"userspace": 26},
    "--proxy-mode": {"userspace": 26},
}
