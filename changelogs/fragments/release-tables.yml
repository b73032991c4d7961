---
minor_changes:
  - >-
    component_flags, kubelet_config, static_manifests - from Kubernetes 1.35, fail for a feature gate that is on while one
    that it needs is off, such as ``GracefulNodeShutdown: false`` alone. Set the other gates that the fix names.
  - >-
    component_flags, kubelet_config, static_manifests - on kubeadm and Kubespray, fail for a flag, feature gate or admission
    plugin that no release has, and name the nearest that exists. Correct or remove it. If it is your own build's, waive
    the finding.
bugfixes:
  - >-
    component_flags, kubelet_config, static_manifests - the tables are now generated from the source of Kubernetes. They
    gain 11 removed and 10 locked feature gates of 1.37, three locked gates of 1.36, and gates that 1.21 to 1.23 removed.
    1.37 also refuses ``scheduling.k8s.io/v1alpha2`` in ``--runtime-config`` and the admission plugin
    ``PodGroupWorkloadExists``. Remove what the findings name before you upgrade.
  - component_flags, static_manifests - a gate is not taken for locked where ``--emulated-version`` unlocks it.
