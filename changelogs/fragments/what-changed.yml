---
minor_changes:
  - >-
    report - a finding has the new key ``differences``, which every format shows. It says what changed beneath a failure
    (a node's kernel, OS image, runtime or cgroup version, a program's settings, an image), which version last worked, and
    how the nodes where it fails differ from those where it works.
  - >-
    regressions - workloads that did not change, and broke in the same way on nodes that did, get one cause,
    ``broke_alike``, which names the change.
  - >-
    regressions - warns of a kubelet, runtime, kernel, static pod or platform image whose version went down
    (``downgraded``), of a Service that is gone (``service_gone``) and of an address that changed (``address_changed``).
  - >-
    component_flags - warns when kube-proxy's mode or range has changed since the baseline, or k3s or RKE2 has lost an
    argument (``settings_lost``), and notes other changes of the stored settings.
  - >-
    host_cgroups - is a new check, which records each host's cgroup version and warns when it goes back to v1.
  - >-
    manifest_changes, static_manifests - warn when a static pod has lost resources or annotations, as it does when
    kubeadm runs without its patches.
  - >-
    report - a warning of something that is down now comes before forecasts and cordons, and an expired certificate of the
    control plane is the cause of the crash of the program that needs it.
breaking_changes:
  - >-
    regressions - fails when a Service has lost its endpoints although its workload is ready (``endpoints_lost``), and
    when an Ingress or a load balancer has lost its address (``address_lost``). Waive a change that was meant. To have
    Ingresses compared, apply the ClusterRole again.
  - >-
    report - one fault in several places is no longer shown as symptoms of its first place. Each has no ``caused_by``, and
    all share the new key ``same_as``. A script that counts causes should count each value of ``same_as`` once.
