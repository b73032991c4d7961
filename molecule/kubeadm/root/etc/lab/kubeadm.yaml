---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: VERSION
controlPlaneEndpoint: ENDPOINT
networking: {podSubnet: 203.0.113.0/24, serviceSubnet: 198.51.100.128/25}
# Small enough for a test to fill.
etcd:
  local:
    extraArgs: [{name: quota-backend-bytes, value: "67108864"}]
# To save time: the API server does not wait for open watches when it stops, and a silent node is noticed sooner.
apiServer:
  extraArgs:
    - {name: shutdown-send-retry-after, value: "true"}
    # A file of the operator's own, for a test to break.
    - {name: audit-policy-file, value: /etc/kubernetes/audit/policy.yaml}
    - {name: audit-log-path, value: "-"}
  extraVolumes: [{name: audit, hostPath: /etc/kubernetes/audit, mountPath: /etc/kubernetes/audit, readOnly: true}]
controllerManager:
  extraArgs:
    - {name: node-cidr-mask-size, value: "26"}
    - {name: node-monitor-grace-period, value: 25s}
    - {name: node-monitor-period, value: 2s}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
oomScoreAdj: 0
# To save time: changes are noticed sooner, and a container that died is not held back for minutes.
fileCheckFrequency: 2s
nodeStatusUpdateFrequency: 4s
nodeStatusReportFrequency: 5m
nodeLeaseDurationSeconds: 20
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 10s}
# The disk is the machine's, however full, and an image that is collected cannot be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
oomScoreAdj: 0
# The size of the table is a setting of the shared kernel.
conntrack: {maxPerCore: 0}
