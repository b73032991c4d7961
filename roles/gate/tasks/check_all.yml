---
# A role comes here through enter.yml, since a `when` may stand around it.
- name: Check hosts and cluster, report, and stop on a failure
  any_errors_fatal: true
  # Inherited from the play or the role, it would make one host's result every host's.
  run_once: false # noqa: run-once[task]
  tags: always
  vars:
    _upgrade_guard_host_results: _upgrade_guard_host
    _upgrade_guard_keeps_baseline: "{{ _upgrade_guard_baseline_mode | default('update') == 'update' }}"
    _upgrade_guard_baseline: >-
      {{ upgrade_guard_baseline
         | default(upgrade_guard_report_dir | default('upgrade-guard', true) ~ '/baseline.json', true)
         if _upgrade_guard_keeps_baseline | bool else '' }}
    _upgrade_guard_carry: "{{ _upgrade_guard_keeps_baseline | bool and upgrade_guard_carry_baseline | default(false) }}"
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

    - name: Check the cluster
      run_once: true # noqa: run-once[task]
      when: _upgrade_guard_reads_cluster | default(true) | bool
      block:
        - name: Check the cluster
          ansible.builtin.import_tasks: check_cluster.yml

    # No other phase waits or has a moved target. Under a `when`, the task would still cost a fork for each host.
    - name: Report, after a second look at the hosts if an upgrade has run
      ansible.builtin.import_tasks:
        file: "{{ 'check_again_and_report.yml' if _upgrade_guard_phase == 'post' else 'report.yml' }}"
