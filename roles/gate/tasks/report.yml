---
- name: Report
  run_once: true # noqa: run-once[task]
  block:
    - name: Write the report
      upgrade_guard.cluster.report:
        name: "{{ _upgrade_guard_name }}"
        results: ["{{ _upgrade_guard_cluster }}", "{{ _upgrade_guard_restored }}"]
        host_results: "{{ _upgrade_guard_host_results }}"
        report_dir: "{{ upgrade_guard_report_dir | default(omit) }}"
        baseline: "{{ upgrade_guard_baseline | default(omit) }}"
        baseline_mode: "{{ _upgrade_guard_baseline_mode | default(omit) }}"
        phase: "{{ omit if _upgrade_guard_phase == 'auto' else _upgrade_guard_phase }}"
        target_programs: "{{ upgrade_guard_target_programs | default(omit, true) }}"
        upgrader_log: "{{ upgrade_guard_upgrader_log if upgrade_guard_upgrader_log | default(none) is not none else omit }}"
        quote_logs: "{{ upgrade_guard_quote_logs | default(omit) }}"
        fail_on: "{{ upgrade_guard_fail_on | default(omit) }}"
        only_new: "{{ upgrade_guard_only_new | default(omit) }}"
        waivers: "{{ upgrade_guard_waivers | default(omit) }}"
        carry_baseline: "{{ _upgrade_guard_carry }}"
      register: upgrade_guard_result
      failed_when: false

    - name: Publish the verdict
      ansible.builtin.import_tasks: artifacts.yml

    # A failed report task would print the whole report as one line, so the play is stopped by a task of its own.
    - name: Stop if the checks say so
      ansible.builtin.fail:
        msg: "{{ upgrade_guard_result.msg }}"
      when: upgrade_guard_result.blocked | default(true)
