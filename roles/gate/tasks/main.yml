---
# The other roles depend on this one, so that it runs even before their arguments are validated.
# A condition around a role may leave out the first host, so every host has to come here, at the cost of a fork.
# A playbook of ours has no such condition, and says so in _upgrade_guard_whole_play.
- name: Withdraw the last run's report and verdict
  ansible.builtin.import_tasks:
    file: "{{ 'withdraw_once.yml' if _upgrade_guard_whole_play | default(false) else 'withdraw.yml' }}"
  run_once: false # noqa: run-once[task]
  tags: always
