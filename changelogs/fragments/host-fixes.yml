---
bugfixes:
  - >-
    host_certificates - the fix for a certificate in ``/etc/kubernetes`` follows the host's installer, so a Kubespray
    host is told to run Kubespray's own script.
