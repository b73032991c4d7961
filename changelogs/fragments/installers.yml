---
minor_changes:
  - host_checks - the new check ``rancher_config`` reads the unit of k3s or RKE2, its ``config.yaml`` and its drop-ins. It finds
    files that do not load, flags and options that the target refuses, and a containerd template that names one release's folder.
  - host_checks - a host of k3s, RKE2 or kOps gets its roles and version from its own files, also with another ``data-dir``. So its
    certificates, etcd member and quorum, cgroups, data folders and way to the API server are now checked, and can fail a run that passed.
  - cluster_checks - with no kubeconfig on the controller, the roles borrow that of a k3s or RKE2 server.
  - cluster_checks - on EKS, AKS and GKE, the fix for old nodes names their pools, and the cluster where the Nodes tell it.
  - cluster_checks - with ``read_kubelets`` (``upgrade_guard_read_kubelets``), the new check ``running_kubelets`` asks one kubelet of
    each pool and version for its settings and cgroup version, for clusters without SSH. It is off by default, and takes the new
    role ``examples/rbac/cluster-role-kubelets.yml``.
bugfixes:
  - cluster_checks - a Deployment called ``dns-autoscaler`` no longer makes a kubeadm cluster count as Kubespray's, which hid flags
    that ``kubeadm upgrade`` drops. A cluster with control-plane Nodes no longer counts as managed.
  - cluster_checks, host_checks - flags and gates that kOps, Cluster API or minikube set by themselves, and the kubelet's log flags on
    RKE2, are no longer reported as refused.
