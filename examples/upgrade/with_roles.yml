---
# The checks have plays of their own. Under `serial`, the first hosts would be upgraded before the last were checked.
- name: Prepare
  hosts: all:localhost
  gather_facts: false
  tasks:
    - name: Check that it is safe to upgrade
      ansible.builtin.import_role:
        name: upgrade_guard.cluster.pre_upgrade

- name: Upgrade
  hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - name: Upgrade the host
      ansible.builtin.import_tasks: upgrade_host.yml

- name: Finish
  hosts: all:localhost
  gather_facts: false
  tasks:
    - name: Check that the upgrade finished
      ansible.builtin.import_role:
        name: upgrade_guard.cluster.post_upgrade

    - name: Announce the result
      ansible.builtin.debug:
        msg: "The upgrade is done, with the verdict {{ upgrade_guard_result.verdict }}."
      run_once: true # noqa: run-once[task]
