---
# For the variable of this name in openshift-ansible 4. See docs/hooks.md.
- name: Check this host with upgrade_guard
  include_role: # noqa: fqcn[action-core] Ansible 2.7 knows no full names.
    name: "{{ lookup('first_found', 'bridge/tasks/main.yml') | dirname | dirname }}"
  vars:
    _upgrade_guard_hook: openshift_node_pre_cordon_hook
    _upgrade_guard_state: which is not yet cordoned
  tags: always
