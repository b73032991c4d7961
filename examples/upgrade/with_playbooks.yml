---
- name: Check that it is safe to upgrade
  ansible.builtin.import_playbook: upgrade_guard.cluster.pre_upgrade

- name: Upgrade
  hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - name: Upgrade the host
      ansible.builtin.import_tasks: upgrade_host.yml

- name: Check that the upgrade finished
  ansible.builtin.import_playbook: upgrade_guard.cluster.post_upgrade
