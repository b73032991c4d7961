---
# As in main.yml, a playbook of ours is spared the fork that an include costs for each host.
- name: Check hosts and cluster
  ansible.builtin.import_tasks:
    file: "{{ 'check_all.yml' if _upgrade_guard_whole_play | default(false) else 'include_all.yml' }}"
