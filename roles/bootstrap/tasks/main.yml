---
- name: Find where a bootstrap stopped
  any_errors_fatal: true
  tags: always
  vars:
    _upgrade_guard_name: bootstrap
    _upgrade_guard_phase: pre
    _upgrade_guard_baseline_mode: ignore
    _upgrade_guard_host_results: _upgrade_guard_host
    _upgrade_guard_only: "{{ upgrade_guard_only | default(['bootstrap_progress', 'host_clock', 'host_dns', 'host_etcd']) }}"
  block:
    - name: Check the hosts
      ansible.builtin.import_tasks: ../../../playbooks/tasks/check_hosts.yml

    - name: Read the log bundle, and report
      run_once: true # noqa: run-once[task]
      block:
        - name: Read the log bundle
          ansible.builtin.import_tasks: ../../../playbooks/tasks/check_cluster.yml
          when: upgrade_guard_source | default('') is truthy

        - name: Report
          ansible.builtin.import_tasks: ../../../playbooks/tasks/report.yml
