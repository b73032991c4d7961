---
major_changes:
  - >-
    The new check ``etcd_image`` fails an OpenShift 3 master whose etcd the upgrade would take, or has taken, back to an
    older minor. If it stops you, set ``etcd_image`` in the inventory to the version that runs.
  - >-
    The new check ``node_sync`` follows SDN pods that lack ``node-config.yaml`` to the sync pod, without the hosts.
  - >-
    ``machine_config`` fails a node that says Working while its daemon's log shows that it keeps failing, so a wait ends
    there. ``disruption_budgets`` fails, after an upgrade, a budget that its operator has kept on an otherwise drained node
    for longer than ``stuck_seconds``. Raise that option if volumes or machines take longer to move.
minor_changes:
  - "``cluster_operators`` says why the workload that an operator waits for is not up, and links the operator to it."
  - "``machine_config`` quotes the first error of the daemon's last attempt before the error that it gave up with."
  - "``cluster_version`` follows a manifest that cannot be applied to the webhook, the API or the workload behind it."
  - "``certificates`` reports ``not_accepted`` where the controllers die on the certificate of an API that counts as Available."
  - "``node_config`` reports ``sync_reads_wrong_file`` where the sync pod's script does not read the file that the pod mounts."
  - "After an upgrade of OpenShift 3, ``host_packages`` says of a host that is behind if no repository has the target."
bugfixes:
  - Neither the operators that are behind nor a cordoned master is given as the cause of an update that waits for something else.
