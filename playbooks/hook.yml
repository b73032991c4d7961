---
# The files in hooks/ run this for one host. By hand it takes --limit HOST and -e upgrade_guard_hook_name=VARIABLE.
- name: Check a host at one moment of its upgrade
  hosts: "{{ 'all' if groups['all'] else undef(hint='The inventory is empty, so there is no host to check.') }}"
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars:
    # The host's turn has come, whatever the scope of the whole upgrade is.
    upgrade_guard_scope: all
    _upgrade_guard_plan: >-
      {{ upgrade_guard_hook_name | default('') | upgrade_guard.cluster.hook_plan(
           only=upgrade_guard_only | default(none),
           wait_timeout=upgrade_guard_hook_wait_timeout | default(upgrade_guard_wait_timeout) | default(none)) }}
    _upgrade_guard_phase: "{{ _upgrade_guard_plan.phase }}"
    _upgrade_guard_only: "{{ _upgrade_guard_plan.only }}"
    _upgrade_guard_wait: "{{ _upgrade_guard_plan.wait_timeout }}"
    _upgrade_guard_folder: "{{ upgrade_guard_report_dir | default('upgrade-guard') }}"
    _upgrade_guard_baseline: "{{ upgrade_guard_baseline | default(_upgrade_guard_folder ~ '/baseline.json') }}"
  tasks:
    - name: Refuse wrong options
      ansible.builtin.fail:
        msg: "{{ _upgrade_guard_plan.problem }}"
      when: _upgrade_guard_plan.problem is defined

    - name: Check the host
      ansible.builtin.import_tasks: tasks/check_hosts.yml
      vars:
        _upgrade_guard_wait: 0

    - name: Check the host's Node and its pods
      ansible.builtin.import_tasks: tasks/check_cluster.yml
      vars:
        _upgrade_guard_known: "{{ _upgrade_guard_host.observations.host | default({}) }}"
        _upgrade_guard_names: >-
          {{ [_upgrade_guard_upgraders_node | default('')] + _upgrade_guard_known.names | default([inventory_hostname])
             + [_upgrade_guard_known.machine_id | default('')] }}
        _upgrade_guard_node: "{{ upgrade_guard_node | default(_upgrade_guard_names | select | unique | join(','), true) }}"
      when: _upgrade_guard_plan.reads_cluster

    # After the cluster's wait, what the host showed is out of date. It gets the time that is left.
    - name: Check the host again, and wait for it
      ansible.builtin.include_tasks:
        file: tasks/check_hosts.yml
        apply:
          tags: always
      vars:
        _upgrade_guard_wait_started: "{{ _upgrade_guard_cluster.observations.started_at | default(omit) }}"
      when:
        - _upgrade_guard_wait | float > 0
        - _upgrade_guard_cluster.observations.waited | default(false)
          or _upgrade_guard_host.observations.may_clear | default(false)

    - name: Write the report
      upgrade_guard.cluster.report:
        name: "{{ upgrade_guard_hook_name }}"
        phase: "{{ _upgrade_guard_phase }}"
        results: >-
          {{ upgrade_guard_hook_name | upgrade_guard.cluster.hook_results(_upgrade_guard_host, _upgrade_guard_cluster) }}
        report_dir: "{{ _upgrade_guard_folder }}/hooks/{{ inventory_hostname }}"
        # The report insists on a baseline that it is given.
        baseline: >-
          {{ _upgrade_guard_baseline if upgrade_guard_baseline is defined or _upgrade_guard_baseline is exists else omit }}
        baseline_mode: read
        fail_on: "{{ upgrade_guard_fail_on | default(omit) }}"
        only_new: "{{ upgrade_guard_only_new | default(omit) }}"
        waivers: "{{ upgrade_guard_waivers | default(omit) }}"
      register: upgrade_guard_result
      failed_when: false

    # The bridge reads the report itself, and says why it stops the upgrade.
    - name: Stop if the checks say so
      ansible.builtin.fail:
        msg: "{{ upgrade_guard_result.msg }}"
      when:
        - upgrade_guard_result.blocked | default(true)
        - not (_upgrade_guard_bridged | default(false) and upgrade_guard_result.files | default([]) is truthy)
