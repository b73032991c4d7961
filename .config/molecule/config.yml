---
# molecule merges each scenario's molecule.yml over this file. See docs/testing.md.

# Otherwise molecule installs a copy of the collection, which then hides the checkout.
prerun: false

ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: >-
      ${MOLECULE_PROJECT_DIRECTORY}/.cache/collections:${MOLECULE_PROJECT_DIRECTORY}/.cache/lab/collections
    CONTAINERS_CONF: ${MOLECULE_PROJECT_DIRECTORY}/tests/lab/containers.conf
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/shared/inventory.yml
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory.yml
  playbooks:
    create: ../shared/create.yml
    destroy: ../shared/destroy.yml

scenario:
  test_sequence: [create, prepare, converge, idempotence, verify, destroy]
