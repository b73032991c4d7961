---
all:
  vars:
    lab_volumes:
      - "{{ lab_programs }}/kubernetes-1.34:/opt/kubernetes:ro"
      - "{{ lookup('env', 'MOLECULE_SCENARIO_DIRECTORY') }}:/scenario:ro"
      - "{{ lab_folder }}:/lab"
    # A container has the machine's clock, and no time service of its own.
    upgrade_guard_check_options: {host_clock: {check_sync: false}}
masters:
  hosts:
    master-0: {lab_address: 198.51.100.10}
    master-1: {lab_address: 198.51.100.11}
    master-2: {lab_address: 198.51.100.12}
lb:
  hosts:
    dns: {lab_address: 198.51.100.2}
