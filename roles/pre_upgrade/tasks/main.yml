---
- name: Check that it is safe to upgrade
  ansible.builtin.import_tasks: ../../../playbooks/tasks/gate.yml
  vars:
    _upgrade_guard_phase: pre
  tags: always
