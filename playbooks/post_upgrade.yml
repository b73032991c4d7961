---
- name: Check that the upgrade finished
  hosts: >-
    {{ lookup('upgrade_guard.cluster.playbook_hosts', 'post_upgrade', report_dir=upgrade_guard_report_dir | default('')) }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars:
    _upgrade_guard_whole_play: true
  roles:
    - upgrade_guard.cluster.post_upgrade
