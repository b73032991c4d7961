---
breaking_changes:
  - >-
    ``pre_upgrade`` fails for what is sure to break at an assumed target, where it used to warn. Before a patch update, set
    ``upgrade_guard_target_version`` to that release. ``diagnose`` and hooks never fail on an assumed target.
  - >-
    ``host_checks`` returns the findings of ``static_manifests`` and ``kubelet_restart`` that only the report used to show, so it can
    fail by itself. The report still withdraws those that the cluster overrules. Give the module ``fail_on: []`` to leave the stop to it.
  - >-
    A check that examined nothing is ``unknown`` if the source lacks some of what it reads, as ``addon_versions`` does on a must-gather.
    If ``fail_on`` has ``unknown``, give it the live cluster or skip the check.
  - "``node_health`` fails after an upgrade if cordons leave no node that takes ordinary pods. Uncordon them, or waive ``cordoned``."
bugfixes:
  - A dead mount or a pipe in a file's place no longer hangs a host. At the host's limit, only the checks that needed it are ``error``.
  - CRLF in the kubelet's unit, and single quotes over several lines in its environment files, no longer hide a flag.
  - A kubelet that was repaired a moment ago is no longer said to restart over and over.
  - A wait gives a fault its patience anew when it affects fewer things or moves on to a new state.
  - Saved objects without Nodes take the cluster's version from the API server's pod, and a vcluster's Nodes need no address.
  - "``helm_releases`` takes linear time with many broken releases."
