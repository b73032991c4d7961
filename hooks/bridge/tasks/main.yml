---
# This is a role because that is how Ansible 2.7 can be made to load a plugin from outside its own playbook.
- name: Run the checks of {{ _upgrade_guard_hook }}
  action: upgrade_guard_bridge # noqa: fqcn[action] Ansible 2.7 knows no full names.
  args:
    hook: "{{ _upgrade_guard_hook }}"
    state: "{{ _upgrade_guard_state }}"
  register: _upgrade_guard_bridge_result
  any_errors_fatal: true
  tags: always

- name: Run them in this Ansible
  include_role: # noqa: fqcn[action-core]
    name: upgrade_guard.cluster.gate
    tasks_from: check_node
  vars:
    _upgrade_guard_name: "{{ _upgrade_guard_hook }}"
    _upgrade_guard_upgraders_node: "{{ _upgrade_guard_bridge_result.native.node }}"
    _upgrade_guard_upgraders_target: "{{ _upgrade_guard_bridge_result.native.target }}"
  when: _upgrade_guard_bridge_result.native is defined
  tags: always
