---
# Booleans, numbers and mappings are raw: -e key=value makes text of them, and the modules convert it. A wrong value
# then reaches the report once, where a failure here would print this file for every host.
argument_specs:
  main:
    short_description: Check that the upgrade finished
    description: >-
      Checks the play's hosts and the cluster, compares them with the baseline, writes the reports, and stops the play
      on a failure.
    author: The upgrade_guard maintainers (!UNKNOWN)
    version_added: 1.0.0
    options:
      upgrade_guard_target_version:
        description: The minor or release to upgrade to, in quotes.
        type: raw
      upgrade_guard_scope:
        description: C(all), or C(control_plane) while workers are old on purpose.
        type: str
      upgrade_guard_kubeconfig:
        description: Paths on the controller, joined by colons, or a mapping.
        type: raw
      upgrade_guard_context:
        description: The kubeconfig's context.
        type: str
      upgrade_guard_api_host:
        description: The API server's URL.
        type: str
      upgrade_guard_api_key:
        description: A bearer token.
        type: str
        no_log: true
      upgrade_guard_ca_cert:
        description: The path of the API server's CA.
        type: path
      upgrade_guard_validate_certs:
        description: Whether to verify the API server's certificate.
        type: raw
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
      upgrade_guard_custom_checks:
        description: A list of checks of your own.
        type: raw
      upgrade_guard_wait_timeout:
        description: Seconds that a post-check waits for transient faults.
        type: raw
      upgrade_guard_settle_seconds:
        description: Seconds for which a live cluster must stay healthy before a wait ends.
        type: raw
      upgrade_guard_read_secrets:
        description: >-
          Whether checks may list a live cluster's Secrets, for certificates and Helm releases.
          No secret value is reported.
        type: raw
      upgrade_guard_upgrader_log:
        description: The saved output of kubeadm or of an Ansible run, which says why the upgrade stopped.
        type: path
      upgrade_guard_quote_logs:
        description: Whether findings quote a line, with credentials masked, from logs, journals and Events.
        type: raw
      upgrade_guard_request_timeout:
        description: Seconds that the API server may be silent.
        type: raw
      upgrade_guard_retry_timeout:
        description: Seconds for retries after a transient fault, such as a 503.
        type: raw
      upgrade_guard_fail_on:
        description: >-
          The statuses that stop the play; C(warn) includes C(fail). With an empty list, only bad input or an unwritten
          report does.
        type: list
        elements: str
      upgrade_guard_only_new:
        description: >-
          Whether to let pass what the baseline already had, but for errors and signs of an unfinished upgrade.
        type: raw
      upgrade_guard_waivers:
        description: >-
          A list of accepted findings. Each has a C(check) and a C(reason), and may have a C(code), a C(subject) glob
          and an C(expires) date.
        type: raw
      upgrade_guard_report_dir:
        description: The folder for the reports, from the working directory.
        type: path
      upgrade_guard_baseline:
        description: The baseline's path. If given, the file must exist afterwards.
        type: path
      upgrade_guard_carry_baseline:
        description: Whether to pass the baseline between jobs as an artifact.
        type: raw
