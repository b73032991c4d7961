---
- name: Remove the scenario's containers
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove every container of this run
      ansible.builtin.shell:
        cmd: >-
          set -o pipefail;
          podman ps --all --quiet --filter {{ ('label=upgrade-guard-run=' ~ lab_run) | quote }}
          | xargs --no-run-if-empty podman rm --force --ignore
        executable: /bin/bash
      register: removed
      changed_when: removed.stdout != ''
