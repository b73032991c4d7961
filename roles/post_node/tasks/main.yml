---
- name: Check that this node is really back
  ansible.builtin.include_role:
    name: upgrade_guard.cluster.gate
    tasks_from: check_node
  vars:
    _upgrade_guard_name: post_node
    _upgrade_guard_state: after its upgrade
  # The last run's report must not pass for this one's. The condition always holds.
  when: >-
    query('upgrade_guard.cluster.withdraw_report', 'hooks/' ~ inventory_hostname ~ '/post_node',
          report_dir=upgrade_guard_report_dir | default('')) != none
  # Whatever the play or the role says, every host takes part.
  run_once: false # noqa: run-once[task]
  tags: always
