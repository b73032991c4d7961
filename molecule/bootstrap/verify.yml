---
- name: A target of the SRV record has no address
  ansible.builtin.import_playbook: fault.yml
  vars:
    case: missing_target
    faults: {dns: missing_target}
    expected: [master-0 unresolved, master-1 unresolved, master-2 unresolved]

- name: One host has the wrong nameserver, and another's clock is ten minutes ahead
  ansible.builtin.import_playbook: fault.yml
  vars:
    case: two_hosts
    faults: {master-0: wrong_nameserver, master-2: skewed_clock}
    expected: [master-0 resolver_broken, master-0 odd_nameserver, master-2 skewed]

# Last, since nothing mends it.
- name: One member is down
  ansible.builtin.import_playbook: fault.yml
  vars:
    case: member_down
    faults: {master-1: member_down}
    expected: [master-1 member_down, master-0 unreachable, master-2 unreachable]
