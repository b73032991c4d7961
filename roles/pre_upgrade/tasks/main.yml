---
- name: Check that it is safe to upgrade
  ansible.builtin.import_role:
    name: upgrade_guard.cluster.gate
    tasks_from: enter
  vars:
    _upgrade_guard_name: pre_upgrade
    _upgrade_guard_phase: pre
