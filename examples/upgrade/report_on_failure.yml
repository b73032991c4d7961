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

        # The result may hold secrets. Only this user can read a temporary file.
        - name: Save the failure for the post-check
          delegate_to: localhost
          become: false
          vars:
            ansible_become: false
          when: not ansible_failed_task.no_log | default(false, true)
          block:
            - name: Make a file
              ansible.builtin.tempfile:
                prefix: upgrader.
              register: upgrade_log

            - name: Write the failure as Ansible prints it
              ansible.builtin.copy:
                dest: "{{ upgrade_log.path }}"
                mode: "0600"
                content: |
                  TASK [{{ ansible_failed_task.name }}]
                  fatal: [{{ inventory_hostname }}]: FAILED! => {{ ansible_failed_result | to_json }}
              no_log: true

        - name: Name the file to the post-check
          ansible.builtin.set_fact:
            upgrade_guard_upgrader_log: "{{ upgrade_log.path }}"
          delegate_to: "{{ item }}"
          delegate_facts: true
          loop: "{{ groups.all + ['localhost'] }}"
          when: upgrade_log.path is defined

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
