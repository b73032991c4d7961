---
# Ansible skips a play without hosts and exits 0. So localhost is one, and --limit may not remove the last.
- name: Check that it is safe to upgrade
  hosts: >-
    {{ 'all:localhost' if groups['all'] or 'localhost' in ansible_limit | default('localhost', true)
       else undef(hint='The inventory is empty, so --limit leaves nothing to check.') }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  roles:
    - upgrade_guard.cluster.pre_upgrade
