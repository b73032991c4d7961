---
# The files in hooks/ run this for one host. By hand it takes --limit HOST and -e upgrade_guard_hook_name=VARIABLE.
- name: Check a host at one moment of its upgrade
  # Ansible skips a play without hosts and exits 0.
  hosts: >-
    {{ 'all' if groups['all'] else 'localhost' if ansible_limit is undefined
       else undef(hint='The inventory is empty, so --limit leaves nothing to check.') }}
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
    _upgrade_guard_phase: "{{ _upgrade_guard_plan.phase | default('post') }}"
    _upgrade_guard_only: "{{ _upgrade_guard_plan.only }}"
    _upgrade_guard_wait: "{{ _upgrade_guard_plan.wait_timeout }}"
    _upgrade_guard_folder: "{{ upgrade_guard_report_dir | default('upgrade-guard', true) }}"
    _upgrade_guard_baseline: "{{ upgrade_guard_baseline | default(_upgrade_guard_folder ~ '/baseline.json', true) }}"
  tasks:
    - name: Check the host, its Node and its pods
      ansible.builtin.import_role:
        name: upgrade_guard.cluster.gate
        tasks_from: check_one_host
      when: _upgrade_guard_plan.problem is undefined

    - name: Write the report
      upgrade_guard.cluster.report:
        name: "{{ upgrade_guard_hook_name | default('hook') }}"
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
      register: upgrade_guard_result
      failed_when: false

    # The bridge reads the report itself, and says why it stops the upgrade.
    - name: Stop if the checks say so
      ansible.builtin.fail:
        msg: "{{ upgrade_guard_result.msg }}"
      when:
        - upgrade_guard_result.blocked | default(true)
        - not (_upgrade_guard_bridged | default(false) and upgrade_guard_result.files | default([]) is truthy)
