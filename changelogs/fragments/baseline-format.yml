---
major_changes:
  - >-
    baseline - is written as format 2, and needs the Python library ``msgspec``: install ``requirements.txt`` again. A
    baseline of release 1.0.0 or 1.1.0 still opens. Those releases cannot open the new format, so do not go back to one
    between a pre-check and its post-check.
