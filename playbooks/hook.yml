---
# Under an old Ansible, the files in hooks/ run this for one host.
# By hand it takes --limit HOST and -e upgrade_guard_hook_name=VARIABLE.
- name: Check a host at one moment of its upgrade
  # Ansible skips a play without hosts and exits 0.
  hosts: >-
    {{ 'all' if groups['all'] else 'localhost' if ansible_limit is undefined
       else undef(hint='The inventory is empty, so --limit leaves nothing to check.') }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  tasks:
    - name: Check the host, its Node and its pods
      ansible.builtin.import_role:
        name: upgrade_guard.cluster.gate
        tasks_from: check_node
      vars:
        _upgrade_guard_name: "{{ upgrade_guard_hook_name | default('') }}"
