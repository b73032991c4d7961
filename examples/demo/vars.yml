---
upgrade_guard_report_dir: "{{ lookup('ansible.builtin.env', 'DEMO_OUTPUT') }}"
upgrade_guard_source: "{{ lookup('ansible.builtin.env', 'DEMO_OBJECTS') }}"
# The other checks need a running host, or objects that the example does not hold.
upgrade_guard_only:
  - sysconfig_credentials
  - node_config
  - daemonset_images
  - pod_health
  - node_health
  - control_plane
  - api_services
