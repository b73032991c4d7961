---
minor_changes:
  - >-
    A pre-check can rehearse the upgrade. ``upgrade_guard_target_programs``, or the option ``target_programs`` of
    ``host_checks``, ``cluster_checks`` and ``report``, names the target's server tarball or a folder with its programs.
    They are started in a sandbox on the controller with the settings that the upgrade will give them. The new checks
    ``rehearsal`` and ``host_rehearsal`` fail for what a program refuses, and its answer takes the place of the release
    tables' forecast. A waiver for such a forecast then needs the id of the new finding.
  - The report has the new key ``rehearsal``, which says what the target's programs were asked.
