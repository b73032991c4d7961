---
minor_changes:
  - >-
    On kubeadm, the fix for a refused or misspelt flag, feature gate or kubelet setting is the exact edit of the node's file and of the
    ConfigMap that the next upgrade reads. Each edit keeps a backup.
  - >-
    A lost ``kubelet.conf``, a key that does not match its certificate, a wrong server in a kubeconfig, a misspelt audit level, a disabled
    CRI plugin and swap in ``/etc/fstab`` now come with the commands that mend them, and with one that shows that it worked.
bugfixes:
  - The fix for a full etcd takes a snapshot and compacts before it defragments.
  - The fix for a dead unit enables it if it is disabled, and that for a missing ``config.yaml`` no longer stops at the missing file.
  - A k3s server that waits to join etcd is no longer told to go back to etcd 3.5.
  - etcd's "cluster ID mismatch" no longer advises removing the member that printed it, since both sides do.
  - "``api_access`` asks the server in the installer's own kubeconfig, so a stale ``kubelet.conf`` on a k3s or RKE2 host no longer fails."
  - >-
    After an upgrade, ``kubelet_access`` and ``api_access`` fail for a closed kubelet port only if it is on record as open before.
    Otherwise they warn. Run ``pre_upgrade`` or ``pre_node`` first to have that record.
  - The fix for a missing sandbox image no longer advises the pull that has just failed.
