---
- name: Check the hosts again
  ansible.builtin.import_tasks: check_hosts_again.yml
  vars:
    _upgrade_guard_settled: "{{ _upgrade_guard_cluster.plan | default({}) }}"

- name: Report
  ansible.builtin.import_tasks: report.yml
