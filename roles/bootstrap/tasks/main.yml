---
- name: Find where a bootstrap stopped
  ansible.builtin.import_role:
    name: upgrade_guard.cluster.gate
    tasks_from: enter
  vars:
    _upgrade_guard_name: bootstrap
    _upgrade_guard_phase: pre
    _upgrade_guard_baseline_mode: ignore
    _upgrade_guard_only: "{{ upgrade_guard_only | default(['bootstrap_progress', 'host_clock', 'host_dns', 'host_etcd']) }}"
    _upgrade_guard_reads_cluster: "{{ upgrade_guard_source | default('') is truthy }}"
