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
        description: A file, folder or archive to read in place of the live API, such as a must-gather.
        type: path
      upgrade_guard_host_root:
        description: A folder that stands for the root of the host's file system, such as an unpacked sosreport.
        type: str
      upgrade_guard_host_roles:
        description: What the host does in the cluster, as a list of C(master), C(node) and C(etcd).
        type: list
        elements: str
      upgrade_guard_only:
        description: The ids of the checks to run. All others are left out.
        type: list
        elements: str
      upgrade_guard_skip:
        description: The ids of checks to leave out.
        type: list
        elements: str
      upgrade_guard_check_options:
        description: A mapping from the id of a check to its options.
        type: raw
      upgrade_guard_quote_logs:
        description: >-
          Whether findings quote the line of a log, a journal or an Event that explains them. Credentials in the line
          are masked.
        type: raw
      upgrade_guard_fail_on:
        description: >-
          The statuses that stop the play. If the list has C(warn), then C(fail) stops it too. With an empty list, the
          play stops only for bad input or for a report that cannot be written.
        type: list
        elements: str
      upgrade_guard_waivers:
        description: >-
          A list of findings that you accept. Each entry has a C(check) and a C(reason), and may have a C(code), a
          C(subject) with wildcards and an C(expires) date.
        type: raw
      upgrade_guard_report_dir:
        description: The folder for the reports. A relative path starts from the working directory.
        type: path
