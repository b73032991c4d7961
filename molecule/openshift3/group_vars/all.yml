---
# Shared by the openshift3-* scenarios. Each inventory gives its hosts' steps of examples/demo/host, and what to expect.
upgrade_guard_only: [sysconfig_credentials, node_config]
