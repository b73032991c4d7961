---
minor_changes:
  - The fixes for faults in the cluster's objects are now commands, with their risk, their way back and a wait that has a
    time limit. That covers a misspelt Corefile or kube-proxy mode, a quota, a Pod Security level, an admission policy or a
    dead webhook that keeps the platform's pods out, a lost ClusterRoleBinding, and etcd's folder in kubeadm-config.
  - platform_pods and stored_settings - they now also run after an upgrade, for the workloads of kube-system that lack pods
    or crash. So the quota, policy or ConfigMap is named as the cause.
  - addon_versions - the fix names each minor on the way for Cilium, cert-manager, Istio, Longhorn and Rook, which skip none.
  - addon_versions - a release that is older than a row of the table now warns from the last minor of that row, and a known
    break warns for a provider's copy too. Calico's operator before 3.23 fails for Kubernetes 1.25. Upgrade the add-on, or
    waive the finding.
bugfixes:
  - After an interrupted ``kubeadm upgrade apply``, the fix repeats that command. It used to print ``kubeadm upgrade node``,
    which installs the old version again.
  - No fix for a Windows node prints Linux commands.
  - workload_rollouts - the fix for a StatefulSet says that its broken pod must be deleted. A pod that still holds the
    rollout up after the template was corrected is reported as stuck, where it counted as under way.
  - A fix no longer deletes an APIService, stops a virtual machine, or deletes all of a workload's old pods at once when
    it is pasted. One that can lose a claim's data says so first.
  - kubeadm_config - the fix for etcd no longer prints ``kubeadm upgrade diff``, which never compares etcd's manifest.
  - The line with which CoreDNS 1.12.2 and later says that it does not reach the API server is known.
