---
minor_changes:
  - The checks of a large live cluster take half the CPU time, and the API server makes each page of a list while the last one is read.
  - The playbook ``pre_upgrade`` runs two tasks for each host in place of five, and each gate of a rolling upgrade reuses what the first one loaded.
  - A large List that was saved as YAML takes less than half the memory.
