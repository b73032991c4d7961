---
major_changes:
  - The roles ``pre_node`` and ``post_node`` stop any play with ``serial`` at the first bad node, and say which nodes are done, failed
    and untouched, also under the report's new key ``nodes``. With the lookup ``done_hosts``, running the play again carries on.
    ``examples/upgrade/kubeadm.yml`` is a complete rolling kubeadm upgrade.
breaking_changes:
  - A wait after an upgrade, in ``post_upgrade``, the hooks and ``cluster_checks``, ends only once a live cluster has stayed healthy for
    30 seconds, and a platform container that keeps restarting fails it as ``unsettled``. Set ``upgrade_guard_settle_seconds``, or the
    module's ``settle_seconds``, to change the time, or to ``0`` for the earlier behaviour.
  - In a hook, ``upgrade_guard_only`` runs every check that it names and that can judge one node, where it used to run only the hook's own.
    Take out of it what a hook should not run.
minor_changes:
  - Under ansible-core 2.16 or later, the hooks of the installed collection run in the upgrader's own play, unless
    ``upgrade_guard_ansible_playbook`` is set.
  - Kubespray's hook runs a master's checks only on masters and etcd hosts.
bugfixes:
  - A hook file no longer fails with "Cannot resolve 'upgrade_guard_bridge'" after ``import_playbook`` of a collection's playbook.
  - A hook before a node no longer aims at the next minor once the control plane has reached the baseline's target.
