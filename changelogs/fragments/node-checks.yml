---
major_changes:
  - >-
    hooks - also run ``node_turn``, ``node_return``, ``drained_workloads``, ``etcd_health`` and the other checks that can
    judge one node, so they stop at nodes that they used to pass. To go on without one, add it to ``upgrade_guard_skip``.
  - >-
    api_access, kubelet_access - new checks that each node reaches its API server, and the API server each kubelet. They
    name the iptables rule that is in the way. Run ``pre_upgrade`` anew, so that a path that was always closed only warns.
  - >-
    master_agreement - a new check that compares the masters' service-account keys, encryption keys, certificate names and
    settings.
bugfixes:
  - >-
    version_skew - holds a master's kubelet to its own API server, and a worker's to the oldest, whichever server
    answered for ``/version``.
