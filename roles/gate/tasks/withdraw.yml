---
- name: Withdraw the last run's report and verdict
  ansible.builtin.set_stats:
    data: {upgrade_guard_verdict: error, upgrade_guard_outcome: {blocked: true}}
    aggregate: false
  # A condition is the one part of a task that Ansible works out before a vaulted login can fail it.
  # It always holds. An `is` test would make every host's fork load Ansible's test plugins.
  when: >-
    query('upgrade_guard.cluster.withdraw_report', _upgrade_guard_withdraws,
          report_dir=upgrade_guard_report_dir | default('')) != none
