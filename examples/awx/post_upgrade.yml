---
- name: Check that the upgrade finished, against the baseline of an earlier job
  ansible.builtin.import_playbook: upgrade_guard.cluster.post_upgrade
  vars:
    upgrade_guard_carry_baseline: true
