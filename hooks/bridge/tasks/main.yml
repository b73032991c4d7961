---
# This is a role because that is how Ansible 2.7 can be made to load a plugin from outside its own playbook.
- name: Run the checks of {{ _upgrade_guard_hook }}
  action: upgrade_guard_bridge # noqa: fqcn[action] Ansible 2.7 knows no full names.
  args:
    hook: "{{ _upgrade_guard_hook }}"
    state: "{{ _upgrade_guard_state }}"
  any_errors_fatal: true
  tags: always
