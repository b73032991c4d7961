---
# This runs on the controller. The master is contacted only if there is no kubeconfig here.
- name: Check the cluster
  upgrade_guard.cluster.cluster_checks:
    phase: "{{ _upgrade_guard_phase }}"
    target_version: "{{ upgrade_guard_target_version | default(_upgrade_guard_upgraders_target) | default(omit) }}"
    scope: "{{ _upgrade_guard_scope | default(upgrade_guard_scope) | default(omit) }}"
    moments: "{{ _upgrade_guard_moments | default(omit) }}"
    target_programs: "{{ upgrade_guard_target_programs | default(omit, true) }}"
    node: "{{ _upgrade_guard_node | default(omit) }}"
    only: "{{ _upgrade_guard_only | default(upgrade_guard_only) | default(omit) }}"
    skip: "{{ upgrade_guard_skip | default(omit) }}"
    host_results: "{{ _upgrade_guard_host_results | default(omit) }}"
    check_options: "{{ upgrade_guard_check_options | default(omit) }}"
    quote_logs: "{{ upgrade_guard_quote_logs | default(omit) }}"
    custom_checks: "{{ upgrade_guard_custom_checks | default(omit) }}"
    read_secrets: "{{ upgrade_guard_read_secrets | default(omit) }}"
    read_kubelets: "{{ upgrade_guard_read_kubelets | default(omit) }}"
    # Empty text is passed on, to be refused. A null is not, since ansible-core 2.16 would make empty text of it.
    source: "{{ upgrade_guard_source if upgrade_guard_source | default(none) is not none else omit }}"
    kubeconfig: >-
      {{ upgrade_guard_kubeconfig if upgrade_guard_kubeconfig | default(none) is not none
         else _upgrade_guard_upgraders_kubeconfig or omit }}
    context: "{{ upgrade_guard_context if upgrade_guard_context | default(none) is not none else omit }}"
    host: "{{ upgrade_guard_api_host if upgrade_guard_api_host | default(none) is not none else omit }}"
    api_key: "{{ upgrade_guard_api_key | default(omit) }}"
    ca_cert: "{{ upgrade_guard_ca_cert | default(omit) }}"
    validate_certs: "{{ upgrade_guard_validate_certs | default(omit) }}"
    request_timeout: "{{ upgrade_guard_request_timeout | default(omit) }}"
    retry_timeout: "{{ upgrade_guard_retry_timeout | default(omit) }}"
    wait_timeout: "{{ _upgrade_guard_wait | default(omit) }}"
    settle_seconds: "{{ upgrade_guard_settle_seconds | default(omit) }}"
    baseline: "{{ _upgrade_guard_baseline | default(omit) }}"
    borrow_kubeconfig: true
    policy:
      fail_on: "{{ upgrade_guard_fail_on | default(['fail', 'error']) }}"
      only_new: "{{ upgrade_guard_only_new | default(false) }}"
      waivers: "{{ upgrade_guard_waivers | default([]) }}"
    fail_on: []
  vars:
    # That of openshift-ansible's inventory, unless ours say where to look.
    _upgrade_guard_upgraders_kubeconfig: >-
      {{ '' if upgrade_guard_api_host | default('') or upgrade_guard_context | default('')
         else openshift_kubeconfig_path | default('') }}
  delegate_to: "{{ lookup('upgrade_guard.cluster.first_master', '_upgrade_guard_host') }}"
  register: _upgrade_guard_cluster
  failed_when: false
