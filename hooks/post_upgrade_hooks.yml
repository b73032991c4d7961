---
# For the variable of this name in Kubespray. See docs/hooks.md.
- name: Check this host with upgrade_guard
  include_role: # noqa: fqcn[action-core] Ansible 2.7 knows no full names.
    name: "{{ lookup('first_found', 'bridge/tasks/main.yml') | dirname | dirname }}"
  vars:
    _upgrade_guard_hook: post_upgrade_hooks
    _upgrade_guard_state: which is upgraded and still cordoned
  tags: always
