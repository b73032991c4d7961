---
- name: Install 3.9, check it, and upgrade it to 3.10 whatever the check says
  hosts: all
  gather_facts: false
  tasks:
    - name: Install 3.9 on a host that has no Python
      ansible.builtin.raw: "! command -v python python2 python3 && /demo/host / {{ install_steps }}"
      args:
        executable: /bin/bash
      changed_when: true

    - name: Check before the upgrade
      ansible.builtin.include_role:
        name: upgrade_guard.cluster.pre_upgrade
      vars:
        upgrade_guard_target_version: "3.10"
        upgrade_guard_fail_on: []

    - name: Upgrade to 3.10
      ansible.builtin.raw: /demo/host / {{ upgrade_steps }}
      args:
        executable: /bin/bash
      changed_when: true
