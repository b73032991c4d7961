---
# A failed host would end the run before the post-check. So the failure is rescued, and raised again at the end.
- name: Check that it is safe to upgrade
  ansible.builtin.import_playbook: upgrade_guard.cluster.pre_upgrade

- name: Upgrade
  hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - name: Upgrade the host, or else stop upgrading
      block:
        - name: Upgrade the host
          ansible.builtin.import_tasks: upgrade_host.yml
      rescue:
        - name: Remember the failure
          ansible.builtin.set_fact:
            upgrade_failed_on: "{{ inventory_hostname }}"
          delegate_to: localhost
          delegate_facts: true

        - name: Leave the other hosts alone
          ansible.builtin.meta: end_play

- name: Check what the upgrade has left
  ansible.builtin.import_playbook: upgrade_guard.cluster.post_upgrade

- name: Fail if the upgrade did, even though the post-check passed
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  tags: always
  tasks:
    - name: Raise the failure again
      ansible.builtin.fail:
        msg: "The upgrade failed on {{ hostvars.localhost.upgrade_failed_on }}."
      run_once: true # noqa: run-once[task]
      when: hostvars.localhost.upgrade_failed_on is defined
