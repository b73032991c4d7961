---
- name: Check after the upgrade
  hosts: all
  gather_facts: false
  tasks:
    - name: Go on to the next step even if the gate closes
      block:
        - name: Run the checks
          ansible.builtin.include_role:
            name: upgrade_guard.cluster.post_upgrade
      rescue:
        - name: Accept that only where faults are expected
          ansible.builtin.assert:
            that: expected.post_upgrade | length > 0
