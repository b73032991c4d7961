---
# Booleans, numbers and mappings are raw: -e key=value makes text of them, and the modules convert it. A wrong value
# then reaches the report once, where a failure here would print this file for every host.
argument_specs:
  main:
    short_description: Check that it is safe to upgrade
    description: >-
      Checks the play's hosts and the cluster, records the baseline, writes the reports, and stops the play on a
      failure.
    author: The upgrade_guard maintainers (!UNKNOWN)
    version_added: 1.0.0
    options:
      upgrade_guard_target_version:
        description: >-
          The version that the upgrade goes to, either a minor such as C(1.34) or a release such as C(1.34.3). Put it in
          quotes in YAML.
        type: raw
      upgrade_guard_scope:
        description: >-
          Which nodes must reach the target. Use C(all), or C(control_plane) while the workers stay old on purpose.
        type: str
      upgrade_guard_kubeconfig:
        description: >-
          The path of a kubeconfig on the controller, several paths joined by colons, or the kubeconfig itself as a
          mapping.
        type: raw
      upgrade_guard_context:
        description: The context of the kubeconfig to use.
        type: str
      upgrade_guard_api_host:
        description: The URL of the API server.
        type: str
      upgrade_guard_api_key:
        description: A bearer token with which to log in to the API server.
        type: str
        no_log: true
      upgrade_guard_ca_cert:
        description: The path of the CA certificate that verifies the API server.
        type: path
      upgrade_guard_validate_certs:
        description: Whether to verify the API server's certificate.
        type: raw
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
      upgrade_guard_custom_checks:
        description: A list of checks of your own.
        type: raw
      upgrade_guard_target_programs:
        description: >-
          The server tarball of the target release, or a folder with its programs, on the controller. The programs are
          started in a sandbox, where they accept or refuse the settings that the upgrade will give them.
        type: raw
      upgrade_guard_read_kubelets:
        description: >-
          Whether checks may ask one kubelet of each pool for its settings and cgroup version, through the API server.
          That needs no SSH, but it takes the right to get C(nodes/proxy), which also allows commands in pods.
        type: raw
      upgrade_guard_read_secrets:
        description: >-
          Whether checks may list the Secrets of a live cluster, to find certificates and Helm releases. No secret value
          is reported.
        type: raw
      upgrade_guard_quote_logs:
        description: >-
          Whether findings quote the line of a log, a journal or an Event that explains them. Credentials in the line
          are masked.
        type: raw
      upgrade_guard_request_timeout:
        description: For how many seconds the API server may be silent before a request counts as failed.
        type: raw
      upgrade_guard_retry_timeout:
        description: For how many seconds a request is repeated after a fault that may pass, such as a 503.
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
      upgrade_guard_baseline:
        description: >-
          The path of the baseline, which is the record of the cluster before the upgrade. If you set it, a check after
          the upgrade requires that the file exists.
        type: path
      upgrade_guard_carry_baseline:
        description: Whether to pass the baseline from one AWX job to the next as an artifact.
        type: raw
