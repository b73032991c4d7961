---
# Set upgrade_guard_phase to pre in one job template, and to post in another.
- name: Check a fleet, and carry each cluster's baseline from job to job
  ansible.builtin.import_playbook: upgrade_guard.cluster.fleet
  vars:
    upgrade_guard_carry_baseline: true
