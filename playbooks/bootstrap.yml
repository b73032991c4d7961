---
- name: Find where a bootstrap stopped
  hosts: >-
    {{ lookup('upgrade_guard.cluster.playbook_hosts', 'bootstrap', report_dir=upgrade_guard_report_dir | default('')) }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars:
    _upgrade_guard_whole_play: true
  roles:
    - upgrade_guard.cluster.bootstrap
