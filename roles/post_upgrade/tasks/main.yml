---
- name: Check that the upgrade finished
  ansible.builtin.import_role:
    name: upgrade_guard.cluster.gate
    tasks_from: enter
  vars:
    _upgrade_guard_name: post_upgrade
    _upgrade_guard_phase: post
    _upgrade_guard_wait: "{{ upgrade_guard_wait_timeout | default(0) }}"
