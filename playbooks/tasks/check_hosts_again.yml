---
# After the cluster's wait, what the hosts showed is out of date. They get the time that is left.
- name: Check the hosts again, and wait for them
  ansible.builtin.include_tasks:
    file: check_hosts.yml
    apply:
      tags: always
  vars:
    _upgrade_guard_wait_started: "{{ _upgrade_guard_cluster.observations.started_at | default(omit) }}"
  when:
    - _upgrade_guard_wait | default(0) | float > 0
    - _upgrade_guard_cluster.observations.waited | default(false)
      or _upgrade_guard_host.observations.may_clear | default(false)
