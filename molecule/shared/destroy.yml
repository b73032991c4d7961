---
- name: Remove the scenario's containers
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove every container of this run
      ansible.builtin.raw: podman rm --force --filter {{ ('label=upgrade-guard-run=' ~ lab_run) | quote }}
      register: removed
      changed_when: removed.stdout != ''
