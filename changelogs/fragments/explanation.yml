minor_changes:
  - Every check that meets a pod or a workload that is not up gives the same explanation of it. The rollout checks now
    quote the pod's log and Events, and ``details`` has ``since`` and ``said_at``.
  - >-
    ``pod_health`` reads the logs of the Ready kube-proxy, network plugin and DNS pods beneath a failing pod, and reports
    one that is being refused as ``not_working``. It also finds restarts by a liveness probe.
  - >-
    ``control_plane`` reports ``not_scheduling`` where pods wait and no scheduler tries to place them, also in a capture
    or a managed cluster.
  - >-
    ``service_endpoints`` warns of an application's Service whose selector or named port misses its Ready pods.
breaking_changes:
  - >-
    A cluster without DNS fails ``service_endpoints`` at once as ``no_dns``, before an upgrade and after it. If DNS is
    served from outside the cluster and the Service ``kube-dns`` is left without pods on purpose, waive that finding.
    Another Service that the kubelets use for DNS is recognised.
  - >-
    A refusal gets no grace period. A failed sandbox, a "forbidden" in the log of a platform pod that is not ready, and a
    pod that no scheduler has seen for a minute are reported whatever ``grace_seconds`` is. A rollout whose pods are
    refused is ``pods_missing``, not ``in_progress``, so ``diagnose`` fails on it. Set ``upgrade_guard_wait_timeout`` to
    wait for one that may clear.
bugfixes:
  - A post-check's wait no longer gives up on platform pods that are starting after a reboot.
  - Events are matched by uid and read in the form of both Event APIs. Those of an earlier pod, or of a step that is over,
    are no longer quoted as the cause. Neither is a webhook that fails open.
  - A scheduler that has recovered and renews its lease, and a container that exited once after a boot, no longer fail
    as crash loops.
  - >-
    ``diagnose`` only warns of lapsed leases and a missing static pod while an upgrade is restarting the control plane.
  - >-
    ``service_endpoints`` no longer compares every Service with every pod of its namespace.
  - An unnamed port in a Rancher support bundle no longer makes a webhook look unserved.
