---
# The report judges the findings, and turns a task that failed outright into one.
- name: Check the hosts
  upgrade_guard.cluster.host_checks:
    phase: "{{ _upgrade_guard_phase }}"
    target_version: "{{ upgrade_guard_target_version | default(_upgrade_guard_upgraders_target) | default(omit) }}"
    plan: "{{ _upgrade_guard_host_plan | default(omit) }}"
    scope: "{{ _upgrade_guard_scope | default(upgrade_guard_scope) | default(omit) }}"
    moments: "{{ _upgrade_guard_moments | default(omit) }}"
    target_programs: "{{ upgrade_guard_target_programs | default(omit, true) }}"
    only: "{{ _upgrade_guard_only | default(upgrade_guard_only) | default(omit) }}"
    skip: "{{ upgrade_guard_skip | default(omit) }}"
    check_options: "{{ upgrade_guard_check_options | default(omit) }}"
    quote_logs: "{{ upgrade_guard_quote_logs | default(omit) }}"
    custom_checks: "{{ upgrade_guard_custom_checks | default(omit) }}"
    host_roles: "{{ upgrade_guard_host_roles | default(omit) }}"
    root: "{{ upgrade_guard_host_root | default(omit) }}"
    wait_timeout: "{{ _upgrade_guard_host_wait | default(omit) }}"
    wait_started: "{{ _upgrade_guard_wait_started | default(omit) }}"
    baseline: "{{ _upgrade_guard_baseline | default(omit) }}"
    # No default is none: ansible-core 2.16 makes empty text of that, and an empty fail_on stops nothing.
    policy:
      fail_on: "{{ upgrade_guard_fail_on | default(['fail', 'error']) }}"
      only_new: "{{ upgrade_guard_only_new | default(false) }}"
      waivers: "{{ upgrade_guard_waivers | default([]) }}"
    fail_on: []
  register: _upgrade_guard_host
  failed_when: false
  # The implicit localhost is in no group.
  when: inventory_hostname in groups['all']
