---
- name: Check that it is safe to upgrade
  hosts: >-
    {{ lookup('upgrade_guard.cluster.playbook_hosts', 'pre_upgrade', report_dir=upgrade_guard_report_dir | default('')) }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars:
    _upgrade_guard_whole_play: true
  roles:
    # Its arguments are then validated once, and not in a fork for each host. The checks still run for each.
    - role: upgrade_guard.cluster.pre_upgrade
      run_once: true # noqa: run-once[task]
