---
bugfixes:
  - "``host_services`` quotes the error that a unit repeats while it is stuck in its start."
  - Lines whose level is in brackets, such as nginx's ``[alert]``, count as errors when a log is quoted.
  - >-
    ``diagnose`` no longer makes ``kubelet_config`` ``unknown`` for the ``--pod-infra-container-image`` that kubeadm itself
    writes, where the kubelet's version is not known.
