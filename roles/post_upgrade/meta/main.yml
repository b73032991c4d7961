---
galaxy_info:
  standalone: false
  description: Check that the upgrade finished
# Ansible would skip a second use in one play.
allow_duplicates: true
