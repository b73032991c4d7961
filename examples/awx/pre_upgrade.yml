---
- name: Check that it is safe to upgrade, and hand the baseline to the next job
  ansible.builtin.import_playbook: upgrade_guard.cluster.pre_upgrade
  vars:
    upgrade_guard_carry_baseline: true
