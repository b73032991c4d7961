---
# Ansible skips a play without hosts and exits 0. So localhost is one, and --limit may not remove the last.
- name: Diagnose a cluster before, in or after an upgrade
  hosts: >-
    {{ 'all:localhost' if groups['all'] or 'localhost' in ansible_limit | default('localhost', true)
       else undef(hint='The inventory is empty, so --limit leaves nothing to check.') }}
  gather_facts: false
  any_errors_fatal: true
  run_once: true # noqa: run-once[play]
  tags: always
  vars:
    _upgrade_guard_name: diagnose
    _upgrade_guard_phase: auto
    _upgrade_guard_baseline_mode: ignore
  tasks:
    - name: Check the cluster
      ansible.builtin.import_tasks: tasks/check_cluster.yml

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
