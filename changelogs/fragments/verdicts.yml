---
major_changes:
  - >-
    A run that selects cluster checks but reads no cluster now stops with ``cluster_not_read``, although its hosts pass. To
    check hosts alone, name their checks in ``upgrade_guard_only``.
  - >-
    post_upgrade - stops with neither a target nor a baseline, where it was ``unknown``. Run it from the folder of the
    pre-check, set ``upgrade_guard_target_version``, or use ``diagnose``.
  - >-
    post_upgrade - with a target but no baseline, is ``unknown`` (``no_baseline``) and no longer ``pass``. The play goes on.
    Keep the pre-check's folder, or waive that code of the check ``upgrade_guard``.
  - >-
    post_upgrade - fails, where it warned, if the target is a minor and nothing has moved since the baseline. If a pipeline
    may run with nothing to upgrade, give the whole release as the target, or waive ``unchanged`` of ``cluster_version``.
  - >-
    An empty ``upgrade_guard_source``, ``upgrade_guard_kubeconfig``, ``upgrade_guard_context`` or ``upgrade_guard_api_host``
    is bad input in the roles, playbooks, hooks and the fleet. To mean the current cluster, leave it unset or null.
  - A waiver with an empty ``subject`` or ``code`` is bad input. To waive every subject or code, leave the key out.
  - >-
    ``unknown`` outranks ``warn`` in the verdict of a module, a report and a fleet. A script that accepts ``warn`` should
    read ``blocked`` instead, or accept ``unknown`` too.
  - "``warn`` in ``fail_on`` includes ``fail``. To let one failure through, waive it."
  - >-
    A Node that the inventory lacks (``not_in_inventory``) and a cluster host on which every check was skipped
    (``all_skipped``) make the verdict ``unknown``. The play goes on. Complete the inventory, or waive the code.
  - >-
    ``only_new`` no longer excuses a fault that has another known cause than before, or a DaemonSet's fault on another node.
    Waive such a fault if it is accepted.
  - >-
    baseline - nothing in it is replaced once any sign shows that the upgrade has begun, or by a pre-check that saw less, so a
    post-check now fails for losses that a retried pre-check used to hide. What is replaced is archived as
    ``baseline-TIME.json``. To start anew in the middle of an upgrade, move the file away.
  - >-
    baseline - a pre-check of another cluster is an ``error`` for 7 days after a check found the baseline's upgrade
    unfinished. Give each cluster its own report folder.
bugfixes:
  - baseline - a cluster whose nodes were all replaced is no longer taken for another cluster.
  - hooks - the playbook ``hook`` finds the baseline under a report folder that starts with ``~``.
  - The drafts that a killed run leaves in the report folder are removed by the next run.
