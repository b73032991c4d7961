---
- name: Withdraw them on behalf of all hosts
  ansible.builtin.import_tasks: withdraw.yml
  run_once: true # noqa: run-once[task]
