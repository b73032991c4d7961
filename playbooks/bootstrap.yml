---
# localhost keeps the play from being skipped when the inventory is empty.
- name: Find where a bootstrap stopped
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tags: always
  roles:
    - upgrade_guard.cluster.bootstrap
