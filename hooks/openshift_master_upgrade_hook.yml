---
# openshift-ansible 3: this master is upgraded, but not restarted. A failure here can leave it down.
- name: Check this host with upgrade_guard
  include_role: # noqa: fqcn[action-core] Ansible 2.7 knows no full names.
    name: "{{ lookup('first_found', 'bridge/tasks/main.yml') | dirname | dirname }}"
  vars:
    _upgrade_guard_hook: openshift_master_upgrade_hook
  tags: always
