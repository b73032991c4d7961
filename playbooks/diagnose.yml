---
- name: Diagnose a cluster before, in or after an upgrade
  hosts: >-
    {{ lookup('upgrade_guard.cluster.playbook_hosts', 'diagnose', report_dir=upgrade_guard_report_dir | default('')) }}
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars:
    _upgrade_guard_whole_play: true
  roles:
    - role: upgrade_guard.cluster.gate
      _upgrade_guard_withdraws: diagnose
  tasks:
    - name: Check the hosts and the cluster, and report
      ansible.builtin.import_role:
        name: upgrade_guard.cluster.gate
        tasks_from: check_all
      vars:
        _upgrade_guard_name: diagnose
        _upgrade_guard_phase: auto
        _upgrade_guard_baseline_mode: ignore
