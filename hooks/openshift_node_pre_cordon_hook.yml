---
# For the variable of this name in openshift-ansible 4. See docs/hooks.md.
- name: Find upgrade_guard
  set_fact: # noqa: fqcn[action-core] Ansible 2.7 knows no full names.
    # Not in the role's name, where Ansible 2.7 cannot find this folder, and then skips the host without a word.
    # After a collection's playbook, Ansible takes a path without a dot for a role of that collection.
    _upgrade_guard_bridge: "{{ lookup('first_found', 'bridge/tasks/main.yml') | dirname | dirname | dirname }}/./bridge"
  any_errors_fatal: true
  tags: always

- name: Check this host with upgrade_guard
  include_role: # noqa: fqcn[action-core]
    name: "{{ _upgrade_guard_bridge }}"
  vars:
    _upgrade_guard_hook: openshift_node_pre_cordon_hook
    _upgrade_guard_state: which is not yet cordoned
  tags: always
