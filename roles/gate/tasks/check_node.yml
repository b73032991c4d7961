---
# The gate of one host, for pre_node, post_node and the hooks. Each host of a batch has its own report.
- name: Check the host, its Node and its pods, report, and stop on a failure
  any_errors_fatal: true
  run_once: false # noqa: run-once[task]
  tags: always
  vars:
    _upgrade_guard_roles: []
    _upgrade_guard_plan: >-
      {{ _upgrade_guard_name | upgrade_guard.cluster.hook_plan(
           only=upgrade_guard_only | default(none),
           wait_timeout=upgrade_guard_hook_wait_timeout | default(upgrade_guard_wait_timeout) | default(none),
           roles=_upgrade_guard_roles) }}
    # The host's turn has come, whatever the scope of the whole upgrade is.
    _upgrade_guard_scope: all
    _upgrade_guard_phase: "{{ _upgrade_guard_plan.phase | default('post') }}"
    _upgrade_guard_moments: "{{ _upgrade_guard_plan.moments }}"
    _upgrade_guard_only: "{{ _upgrade_guard_plan.only }}"
    _upgrade_guard_wait: "{{ _upgrade_guard_plan.wait_timeout }}"
    _upgrade_guard_folder: "{{ upgrade_guard_report_dir | default('upgrade-guard', true) }}"
    _upgrade_guard_baseline: "{{ upgrade_guard_baseline | default(_upgrade_guard_folder ~ '/baseline.json', true) }}"
  block:
    - name: Check the host, its Node and its pods
      when: _upgrade_guard_plan.problem is undefined
      block:
        - name: Check the host
          ansible.builtin.import_tasks: check_hosts.yml

        - name: Check the host's Node and its pods
          ansible.builtin.import_tasks: check_cluster.yml
          vars:
            _upgrade_guard_known: "{{ _upgrade_guard_host.observations.host | default({}) }}"
            _upgrade_guard_roles: "{{ _upgrade_guard_known.roles | default([]) }}"
            _upgrade_guard_names: >-
              {{ [_upgrade_guard_upgraders_node | default('')]
                 + _upgrade_guard_known.names | default([inventory_hostname])
                 + [_upgrade_guard_known.machine_id | default('')] }}
            _upgrade_guard_node: >-
              {{ upgrade_guard_node | default(_upgrade_guard_names | select | unique | join(','), true) }}
          # An etcd host of its own has no Node.
          when: _upgrade_guard_plan.reads_cluster and _upgrade_guard_roles != ['etcd']

        - name: Check the host again
          ansible.builtin.import_tasks: check_hosts_again.yml

    - name: Write the report
      upgrade_guard.cluster.report:
        name: "{{ _upgrade_guard_name or 'hook' }}"
        phase: "{{ _upgrade_guard_phase }}"
        results: "{{ _upgrade_guard_plan | upgrade_guard.cluster.hook_results(_upgrade_guard_host, _upgrade_guard_cluster) }}"
        report_dir: "{{ _upgrade_guard_folder }}/hooks/{{ inventory_hostname }}"
        # The report insists on a baseline that it is given.
        baseline: >-
          {{ _upgrade_guard_baseline
             if upgrade_guard_baseline | default('') or _upgrade_guard_baseline | expandvars | expanduser is exists
             else omit }}
        baseline_mode: read
        fail_on: "{{ upgrade_guard_fail_on | default(omit) }}"
        only_new: "{{ upgrade_guard_only_new | default(omit) }}"
        waivers: "{{ upgrade_guard_waivers | default(omit) }}"
        gate:
          baseline: "{{ _upgrade_guard_baseline }}"
          state: "{{ _upgrade_guard_state | default('') }}"
          is_narrowed: "{{ upgrade_guard_only | default([]) is truthy }}"
          owns_play: "{{ _upgrade_guard_name in ['pre_node', 'post_node'] }}"
      register: upgrade_guard_result
      failed_when: false

    # The bridge reads the report itself, and says why it stops the upgrade.
    - name: Stop if the checks say so
      ansible.builtin.fail:
        msg: "{{ upgrade_guard_result.msg }}"
      when:
        - upgrade_guard_result.blocked | default(true)
        - not (_upgrade_guard_bridged | default(false) and upgrade_guard_result.files | default([]) is truthy)
