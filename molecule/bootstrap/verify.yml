---
- name: A target of the SRV record has no address
  ansible.builtin.import_playbook: fault.yml
  vars:
    fault: missing_target
    expected: [master-0 unresolved, master-1 unresolved, master-2 unresolved]

- name: One host has the wrong nameserver
  ansible.builtin.import_playbook: fault.yml
  vars:
    fault: wrong_nameserver
    expected: [master-0 resolver_broken, master-0 odd_nameserver]

- name: One clock is ten minutes ahead
  ansible.builtin.import_playbook: fault.yml
  vars:
    fault: skewed_clock
    expected: [master-2 skewed]

# Last, since nothing mends it.
- name: One member is down
  ansible.builtin.import_playbook: fault.yml
  vars:
    fault: member_down
    expected: [master-1 member_down, master-0 unreachable, master-2 unreachable]
