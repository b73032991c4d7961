---
minor_changes:
  - The new check ``applied_manifests`` warns of objects that were last applied through an API that the target removes.
  - The new check ``prometheus_rules`` warns of rules that ask for a metric that the target no longer serves.
  - The new check ``strict_addresses`` finds addresses that Kubernetes 1.36 refuses, and fails where that would keep a workload's pods from being created.
  - The new check ``volume_labels`` warns of pods that share a volume under different SELinux labels, which Kubernetes 1.37 does not allow.
  - The new check ``network_deprecations`` warns once of kube-proxy's IPVS mode and of Services' ``externalIPs``, at the upgrade that deprecates each.
