---
- name: Check the budgets that may block the drain
  when: _upgrade_guard_plan.reads_budgets
  vars:
    _upgrade_guard_only: [disruption_budgets]
    # A wait would be for the budgets of every node.
    _upgrade_guard_wait: 0
  block:
    - name: Check the budgets
      ansible.builtin.import_tasks: check_cluster.yml

    - name: Keep the result, which the next task would replace
      ansible.builtin.set_fact:
        _upgrade_guard_budgets: "{{ _upgrade_guard_cluster }}"

- name: Check the Node and its pods
  ansible.builtin.import_tasks: check_cluster.yml
  vars:
    _upgrade_guard_known: "{{ _upgrade_guard_host.observations.host | default({}) }}"
    _upgrade_guard_names: >-
      {{ [_upgrade_guard_upgraders_node | default('')] + _upgrade_guard_known.names | default([inventory_hostname])
         + [_upgrade_guard_known.machine_id | default('')] }}
    _upgrade_guard_node: "{{ upgrade_guard_node | default(_upgrade_guard_names | select | unique | join(','), true) }}"

# The upgrade has moved on meanwhile, so what the host showed is out of date.
- name: Check the host again after a wait
  ansible.builtin.include_tasks: check_hosts.yml
  vars:
    _upgrade_guard_wait: 0
  when: _upgrade_guard_cluster.observations.waited | default(false)
