---
breaking_changes:
  - >-
    ``pre_upgrade`` stops for faults that are certain to bite at the next restart, with the new checks ``start_files``,
    ``stored_settings``, ``platform_pods``, ``node_images`` and ``etcd_space``. Mend what they name, or waive the finding. If your own
    play loads the target's images later, waive ``no_target_image``.
  - >-
    ``platform_pods`` and ``stored_settings`` read admission policies, LimitRanges, service accounts, cluster roles and their bindings, and
    the ConfigMap ``coredns``. Apply ``examples/rbac/cluster-role.yml`` again, or they are ``unknown``.
  - >-
    These now fail: a runtime's configuration that does not parse, a value that the kubelet refuses, a stored folder for etcd that is not
    the one in use, a second signing key that kubeadm would drop, and a Pod Security level that the pods of ``kube-system`` cannot meet.
minor_changes:
  - A file or ConfigMap that changed after its program started warns, with the time, unless the program reloads it.
  - The option ``dry_run`` of ``platform_pods`` asks the API server whether it would admit the platform's pods. It creates nothing.
  - "``node_images`` sends a ``HEAD`` request from a node to the registry of an image that the node lacks. Skip the check to prevent that."
  - "``kubeadm_config`` warns if the upgrade would take etcd or CoreDNS back to an older version."
bugfixes:
  - "``kubelet_restart`` knows that containerd 1 ignores the long plugin names in a file without ``version = 2``."
  - "``kubelet_edits`` no longer advises copying a value that the kubelet refuses into the ConfigMap."
  - "``static_manifests`` notices a manifest that has lost all its flags."
