---
# A real kubeadm cluster, checked before and after a real upgrade from 1.33 to 1.34.
# It has one worker and one master, or three masters with LAB_MASTERS=3.
# Run it under `unshare --net`. tests/lab/kubeadm.py runs the same steps one by one, with faults between them.
ansible:
  cfg:
    # Most of the time is spent waiting, which at the default costs a tenth of a core.
    defaults: {internal_poll_interval: 0.02}
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/shared/inventory.yml
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory.yml
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/masters-${LAB_MASTERS:-1}.yml
  playbooks:
    create: create.yml
    destroy: destroy.yml
scenario:
  create_sequence: [create, prepare]
  converge_sequence: [converge]
  test_sequence: [create, prepare, converge, side_effect, verify, destroy]
