---
- name: Check that the upgrade finished
  ansible.builtin.import_tasks: ../../../playbooks/tasks/gate.yml
  vars:
    _upgrade_guard_phase: post
    _upgrade_guard_wait: "{{ upgrade_guard_wait_timeout | default(0) }}"
  tags: always
