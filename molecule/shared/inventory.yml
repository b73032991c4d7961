---
# Variables for the hosts of every scenario. pytest sets LAB_RUN and LAB_FOLDER to keep concurrent runs apart.
all:
  vars:
    lab_run: upgrade-guard-{{ lookup('env', 'MOLECULE_SCENARIO_NAME') }}-{{ lookup('env', 'LAB_RUN') or 'manual' }}
    lab_folder: "{{ lookup('env', 'LAB_FOLDER') or lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
    lab_programs: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/.cache/lab"
    ansible_connection: containers.podman.podman
    ansible_host: "{{ lab_run }}-{{ inventory_hostname }}"
    upgrade_guard_report_dir: "{{ lab_folder }}/upgrade-guard"
