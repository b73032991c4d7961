---
# localhost keeps the play from being skipped when the inventory is empty.
- name: Diagnose a cluster before, in or after an upgrade
  hosts: all:localhost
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
