---
- name: Check hosts and cluster, report, and stop on a failure
  any_errors_fatal: true
  vars:
    _upgrade_guard_name: "{{ _upgrade_guard_phase }}_upgrade"
    _upgrade_guard_report_phase: "{{ _upgrade_guard_phase }}"
    _upgrade_guard_host_results: _upgrade_guard_host
    _upgrade_guard_baseline: >-
      {{ upgrade_guard_baseline
         | default(upgrade_guard_report_dir | default('upgrade-guard', true) ~ '/baseline.json', true) }}
    _upgrade_guard_carry: "{{ upgrade_guard_carry_baseline | default(false) }}"
    _upgrade_guard_more_results: ["{{ _upgrade_guard_restored }}"]
  block:
    - name: Take the baseline from the last job
      upgrade_guard.cluster.restore_baseline:
        phase: "{{ _upgrade_guard_phase }}"
        baseline: "{{ _upgrade_guard_baseline }}"
        carried: "{{ upgrade_guard_carried_baseline | default(omit) }}"
      run_once: true # noqa: run-once[task]
      register: _upgrade_guard_restored
      failed_when: false
      when: _upgrade_guard_carry | bool

    # Without a wait, since the cluster is what says when the upgrade is over.
    - name: Check the hosts
      ansible.builtin.import_tasks: check_hosts.yml
      vars:
        _upgrade_guard_wait: 0

    - name: Check the cluster
      run_once: true # noqa: run-once[task]
      block:
        - name: Check the cluster
          ansible.builtin.import_tasks: check_cluster.yml

    - name: Check the hosts again
      ansible.builtin.import_tasks: check_hosts_again.yml

    - name: Report
      run_once: true # noqa: run-once[task]
      block:
        - name: Report
          ansible.builtin.import_tasks: report.yml
