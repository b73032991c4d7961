---
breaking_changes:
  - >-
    ``removed_apis`` needs the Python library ``prometheus-client`` where it reads the API server's metrics, and is
    ``error`` without it. Install ``requirements.txt`` again.
bugfixes:
  - >-
    ``removed_apis`` is ``unknown``, and no longer passes, for a target that is newer than the collection knows. Update
    the collection, or read that release's deprecation guide.
  - >-
    ``removed_apis`` is skipped for a target in another platform's numbering, which ``upgrade_path`` fails. Correct
    ``upgrade_guard_target_version``.
