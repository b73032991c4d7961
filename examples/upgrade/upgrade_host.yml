---
# Stands for your own steps: drain, upgrade, restart and uncordon one host.
- name: Upgrade the host
  ansible.builtin.raw: "{{ upgrade_command }}"
  changed_when: true
