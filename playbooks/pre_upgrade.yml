---
# localhost keeps the play from being skipped when the inventory is empty.
- name: Check that it is safe to upgrade
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tags: always
  roles:
    - upgrade_guard.cluster.pre_upgrade
