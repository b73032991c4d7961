---
- name: Start a container for each host of the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the hosts
      ansible.builtin.command:
        argv: >-
          {{ [playbook_dir ~ '/start-host', lab_run, item, hostvars[item].lab_address | default('')]
             + hostvars[item].lab_volumes | default([]) }}
      loop: "{{ groups.all | reject('eq', 'localhost') }}"
      changed_when: true
