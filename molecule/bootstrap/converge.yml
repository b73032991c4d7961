---
- name: Diagnose the healthy hosts
  ansible.builtin.import_playbook: upgrade_guard.cluster.bootstrap
