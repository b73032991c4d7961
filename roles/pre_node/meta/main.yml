---
galaxy_info:
  standalone: false
  description: Check that this node may go down now
# Ansible would skip a second use in one play.
allow_duplicates: true
