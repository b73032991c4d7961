---
galaxy_info:
  standalone: false
  description: Check that this node is really back
# Ansible would skip a second use in one play.
allow_duplicates: true
