---
- name: Start a container for each host of the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    # raw, since packing a module costs more than starting the container.
    - name: Start the hosts
      ansible.builtin.raw: >-
        {{ ([playbook_dir ~ '/start-host', lab_run, item, hostvars[item].lab_address | default('')]
            + hostvars[item].lab_volumes | default([])) | map('quote') | join(' ') }}
      loop: "{{ groups.all | reject('eq', 'localhost') }}"
      changed_when: true
