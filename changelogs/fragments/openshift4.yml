---
minor_changes:
  - >-
    The new host check ``host_coreos`` finds, on OpenShift 4 and OKD, a CPU that the target's system does not run on, a boot loader
    without its ``grub.cfg``, and a malformed login in the pull secret.
  - "``node_os`` fails before OKD 4.20 if a MachineConfig keeps ``runc`` as the default runtime."
  - For a target that is several minors away, ``upgrade_path`` lists the hops and what each needs.
  - >-
    Fixes on OpenShift 4 open no editor, put the risk first, and say how to see that they worked. A stalled update says how to go
    on, which later release is offered, and that there is no supported way back.
breaking_changes:
  - "``cluster_operators`` takes ``Degraded=Unknown`` for degraded, as the cluster-version operator does, and warns of an operator without that condition. Repair the operator, or waive ``degraded``."
  - "``upgrade_path`` fails for a target of 5.0 before OpenShift 4.22. Update to 4.22 first."
bugfixes:
  - Manual cloud credentials only warn on Nutanix, IBM Cloud, Power VS and Alibaba Cloud, where nothing blocks the update.
  - A blocker that the ClusterVersion repeats without its operator's name is reported once.
  - A request in the mode ``Preflight`` is no longer taken for an update.
  - The finding of a pool that is updating, paused or degraded covers every node that is behind.
