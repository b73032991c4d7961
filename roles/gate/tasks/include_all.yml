---
# run_once picks the first host that has a task, which must be one that a `when` around the role lets through.
- name: Check the hosts that take part, and the cluster
  ansible.builtin.include_tasks: check_all.yml
  # Whatever the play or the role says, every host takes part.
  run_once: false # noqa: run-once[task]
  tags: always
