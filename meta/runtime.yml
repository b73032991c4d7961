---
requires_ansible: ">=2.16.0"
action_groups:
  k8s:
    - cluster_checks
    - daemonset_images
