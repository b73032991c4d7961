---
# Booleans, numbers and mappings are raw: -e key=value makes text of them, and the modules convert it. A wrong value
# then reaches the report once, where a failure here would print this file for every host.
argument_specs:
  main:
    short_description: Find where a bootstrap stopped
    description: >-
      Reads an installer's log bundle, the play's hosts or both, names the stage that did not finish, writes the
      reports, and stops the play on a failure.
    author: The upgrade_guard maintainers (!UNKNOWN)
    version_added: 1.0.0
    options:
      upgrade_guard_source:
        description: A file, folder or archive to read in place of the API.
        type: path
      upgrade_guard_host_root:
        description: A prefix for a host's paths, such as an unpacked sosreport.
        type: str
      upgrade_guard_host_roles:
        description: Any of C(master), C(node) and C(etcd).
        type: list
        elements: str
      upgrade_guard_only:
        description: The ids of the checks to run.
        type: list
        elements: str
      upgrade_guard_skip:
        description: The ids of checks to leave out.
        type: list
        elements: str
      upgrade_guard_check_options:
        description: A mapping from a check's id to its options.
        type: raw
      upgrade_guard_quote_logs:
        description: Whether findings quote a line, with credentials masked, from logs, journals and Events.
        type: raw
      upgrade_guard_fail_on:
        description: >-
          The statuses that stop the play; C(warn) includes C(fail). With an empty list, only bad input or an unwritten
          report does.
        type: list
        elements: str
      upgrade_guard_waivers:
        description: >-
          A list of accepted findings. Each has a C(check) and a C(reason), and may have a C(code), a C(subject) glob
          and an C(expires) date.
        type: raw
      upgrade_guard_report_dir:
        description: The folder for the reports, from the working directory.
        type: path
