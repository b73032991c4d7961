---
release_summary: >-
  This release stops a rolling upgrade at the first bad node, finds the mistakes that only a restart would set off, and
  can rehearse an upgrade with the target's own programs. Its fixes are exact steps for your installer, and the manual
  is rewritten. Playbooks, logins, baselines and reports of 1.0.0 and 1.1.0 keep working. Before you use it, run ``pip
  install -r requirements.txt`` and apply ``examples/rbac/cluster-role.yml`` again. The porting guide lists each verdict
  that has changed, with what to do about it.

major_changes:
  - >-
    The new roles ``pre_node`` and ``post_node`` stop any play with ``serial`` at the first bad node. They say which
    nodes are done, failed and untouched, also under the report's new key ``nodes``. With the lookup ``done_hosts``,
    running the play again carries on where it stopped. ``examples/upgrade/kubeadm.yml`` is a complete rolling kubeadm
    upgrade.
  - >-
    A pre-check can rehearse the upgrade. Name the target's server tarball in ``upgrade_guard_target_programs``, or in
    the modules' option ``target_programs``. Its programs are started in a sandbox on the controller, with the settings
    that the upgrade will give them. The new checks ``rehearsal`` and ``host_rehearsal`` fail for what a program
    refuses, and the report's new key ``rehearsal`` says what was asked. Such an answer replaces the forecast from the
    release tables, so a waiver for that forecast must then name the new finding.
  - >-
    ``upgrade_guard_upgrader_log`` names the saved output of kubeadm or of an Ansible run. The step that failed, its
    host and its innermost error are reported as the cause of an unfinished upgrade. Without the variable, Ansible's
    ``log_path`` and openshift-ansible's log are read if they are of this upgrade.
  - >-
    A failure now says what changed beneath it, such as a node's kernel or runtime, a program's settings or an image. It
    also says which version last worked, and how the nodes where it fails differ from the others. The JSON report has
    this under ``differences``. Workloads that broke in the same way on changed nodes get one cause, ``broke_alike``.
  - >-
    Each fix shows its risk, its numbered steps with the place where each command is typed, how to see that it worked,
    and its way back. No fix opens an editor, and an edit first makes a backup. The JSON report has the steps under the
    new key ``fix``, beside ``remedy``.
  - >-
    k3s, RKE2 and kOps are read on their own terms. The new check ``rancher_config`` reads the unit of k3s or RKE2, its
    ``config.yaml`` and its drop-ins. With no kubeconfig on the controller, the roles borrow that of a k3s or RKE2
    server.
  - >-
    The new check ``kubespray_inventory`` holds Kubespray's inventory against the cluster and against the release that
    will read it. If a checkout of Kubespray holds the inventory, or the option ``checkout`` names one, its own
    assertions, defaults and checksums give the answer.
  - >-
    For clusters without SSH, ``upgrade_guard_read_kubelets`` (the module's ``read_kubelets``) has the new check
    ``running_kubelets`` ask one kubelet of each pool for its settings and cgroup version. It is off by default, and
    needs the new role ``examples/rbac/cluster-role-kubelets.yml``, which is not read-only.
  - >-
    The manual is rewritten for newcomers. It has a walk through a whole upgrade, a table of installers, and the
    severity, reason and fix of every code.

breaking_changes:
  # Installing and logging in
  - >-
    The collection now needs the Python libraries ``msgspec``, ``prometheus-client``, ``tomli``, ``urllib3`` 2.2 and
    ``kubernetes`` 29 or later. Checks that compare quantities need ``kubernetes`` on saved files too. Run ``pip install
    -r requirements.txt`` again, also on a bastion, and rebuild your execution environment.
  - >-
    New checks read more, such as admission policies, LimitRanges, service accounts, cluster roles and their bindings,
    Ingresses, the kinds that have lost an API version, and the ConfigMap ``coredns``. With an older role they are
    ``unknown``. Apply ``examples/rbac/cluster-role.yml`` again.
  - >-
    The baseline is written as format 2. A baseline of 1.0.0 or 1.1.0 still opens, but those releases cannot open the
    new format. Do not go back to one of them between a pre-check and its post-check.
  - >-
    The ``cmd-path`` of a ``gcp`` auth-provider is no longer run, as in ``kubectl`` since 1.26, although its saved token
    is still used. Move the kubeconfig to ``gke-gcloud-auth-plugin``.
  # Input
  - >-
    An empty source, kubeconfig, context or API host is bad input, in the modules and in the ``upgrade_guard_``
    variables. It used to check whichever cluster was current. To mean that, leave it out or null, or use
    ``default(omit, true)``.
  - A waiver with an empty ``subject`` or ``code`` is bad input. To waive every subject or code, leave the key out.
  - >-
    An empty List that was saved from one namespace no longer answers for the others, so a check that passed on it is
    ``unknown``. Save it with ``-A``.
  # The verdict
  - >-
    ``unknown`` now outranks ``warn`` in the verdict of a module, a report and a fleet. A script that accepts ``warn``
    should read ``blocked`` instead, or accept ``unknown`` too.
  - "``warn`` in ``fail_on`` now includes ``fail``. To let one failure through, waive it."
  - >-
    A run that selects cluster checks but reads no cluster stops with ``cluster_not_read``, even if its hosts pass. To
    check the hosts alone, name their checks in ``upgrade_guard_only``.
  - >-
    A Node that the inventory lacks (``not_in_inventory``), and a cluster host on which every check was skipped
    (``all_skipped``), make the verdict ``unknown``. The play goes on. Complete the inventory, or waive the code.
  - >-
    A check that examined nothing is ``unknown`` if the source lacks some of what it reads, as ``addon_versions`` does
    on a must-gather. If your ``fail_on`` has ``unknown``, give it the live cluster or skip that check.
  - >-
    Every check that forecasts from the release tables, including ``removed_apis`` and ``node_runtime``, is ``unknown``
    for a target that is newer than the tables. Some used to pass. Update the collection, or read that release's
    deprecation guide.
  - >-
    ``removed_apis`` is skipped for a target in another platform's numbering, which ``upgrade_path`` fails. Correct
    ``upgrade_guard_target_version``.
  - >-
    ``only_new`` no longer excuses a fault that has another known cause than before, or a DaemonSet's fault on another
    node. If you accept such a fault, waive it.
  - >-
    One fault in several places is no longer reported as symptoms of its first place. Those findings have no
    ``caused_by``, and share a value in the new key ``same_as``. A script that counts causes should count each value of
    ``same_as`` once.
  - >-
    The module ``host_checks`` returns findings of ``static_manifests`` and ``kubelet_restart`` that only the report
    used to show, so it can fail by itself. The report still withdraws those that the cluster overrules. Give the module
    ``fail_on: []`` to leave the decision to the report.
  # The target and the baseline
  - >-
    ``pre_upgrade`` fails for what is sure to break at an assumed target, where it used to warn. Before a patch update,
    set ``upgrade_guard_target_version`` to that release. ``diagnose`` and the hooks never fail on an assumed target.
  - >-
    ``post_upgrade`` stops if it has neither a target nor a baseline, where it was ``unknown``. Run it from the folder
    of the pre-check, set ``upgrade_guard_target_version``, or use ``diagnose``.
  - >-
    ``post_upgrade`` with a target but no baseline is ``unknown`` (``no_baseline``), where it passed. The play goes on.
    Keep the pre-check's folder, or waive that code of the check ``upgrade_guard``.
  - >-
    ``post_upgrade`` fails if the target is a minor and nothing has moved since the baseline, where it warned. If your
    pipeline may run with nothing to upgrade, give the whole release as the target, or waive ``unchanged`` of
    ``cluster_version``.
  - >-
    Nothing in the baseline is replaced once there is a sign that the upgrade has begun, or by a pre-check that saw
    less. A post-check therefore fails for losses that a repeated pre-check used to hide. What is replaced is archived
    as ``baseline-TIME.json``. To start anew in the middle of an upgrade, move the file away.
  - >-
    A pre-check of another cluster is an ``error`` for 7 days after a check found the baseline's upgrade unfinished.
    Give each cluster its own report folder.
  # Waits and hooks
  - >-
    A wait after an upgrade ends only once a live cluster has stayed healthy for 30 seconds, and a platform container
    that keeps restarting fails it as ``unsettled``. This holds for ``post_upgrade``, the hooks and ``cluster_checks``.
    To get the earlier behaviour, set ``upgrade_guard_settle_seconds``, or the module's ``settle_seconds``, to ``0``.
  - >-
    The hooks run more checks, among them ``node_turn``, ``node_return``, ``drained_workloads``, ``etcd_health``,
    ``api_access``, ``node_runtime`` and ``manifest_changes``, and under Kubespray ``host_etcd``. They may stop at a
    node that they used to pass. To go on without one of these, add it to ``upgrade_guard_skip``.
  - >-
    In a hook, ``upgrade_guard_only`` runs every check that it names and that can judge one node, where it used to run
    only the hook's own. Take out of it what a hook should not run.
  # Before an upgrade
  - >-
    ``pre_upgrade`` stops for faults that are certain to bite at the next restart, with the new checks ``start_files``,
    ``stored_settings``, ``platform_pods``, ``node_images`` and ``etcd_space``. Mend what they name, or waive the
    finding. If your own play loads the target's images later, waive ``no_target_image``. After an upgrade,
    ``platform_pods`` and ``stored_settings`` name the quota, policy or ConfigMap that keeps a workload of
    ``kube-system`` down.
  - >-
    ``node_images`` has a node send one ``HEAD`` request to the registry of an image that it lacks. To prevent that,
    skip the check.
  - >-
    These now fail too: a runtime's configuration that does not parse, a value that the kubelet refuses, a stored folder
    for etcd that is not the one in use, a second signing key that kubeadm would drop, and a Pod Security level that the
    pods of ``kube-system`` cannot meet. Mend what the finding names before you upgrade.
  - >-
    ``component_flags``, ``kubelet_config`` and ``static_manifests`` fail, from Kubernetes 1.35, for a feature gate that
    is on while one that it needs is off. ``GracefulNodeShutdown: false`` alone is such a case. Set the other gates that
    the fix names.
  - >-
    On kubeadm and Kubespray, the same checks fail for a flag, feature gate or admission plugin that no release has, and
    name the nearest that exists. Correct or remove it. If it belongs to your own build, waive the finding.
  - >-
    The release tables are now generated from the source of Kubernetes. They gain 11 removed and 10 locked feature gates
    of 1.37, three locked gates of 1.36, and gates that 1.21 to 1.23 removed. 1.37 also refuses
    ``scheduling.k8s.io/v1alpha2`` in ``--runtime-config``, and the admission plugin ``PodGroupWorkloadExists``. Remove
    what the findings name before you upgrade.
  - >-
    The new check ``master_agreement`` fails if the masters disagree on service-account keys, encryption keys,
    certificate names or token issuers. Bring the masters into line before you upgrade.
  - >-
    ``kubespray_inventory`` fails for what Kubespray will stop over, and the checks of etcd's version fail if
    ``etcd_version`` would take etcd back by a minor. Correct the inventory, and give the checks any ``-e`` options that
    you give to Kubespray.
  - >-
    A host of k3s, RKE2 or kOps now gets its roles and version from its own files. Its configuration, certificates, etcd
    member and quorum, cgroups, data folders and way to the API server are therefore checked, and can fail a run that
    used to pass. Mend what the findings name, or waive them.
  - >-
    A Deployment called ``dns-autoscaler`` no longer makes a kubeadm cluster count as Kubespray's, and a cluster with
    control-plane Nodes no longer counts as managed. Such a cluster can now fail for flags that ``kubeadm upgrade``
    drops. Store those in ``kubeadm-config``.
  - >-
    The new check ``strict_addresses`` finds addresses that Kubernetes 1.36 refuses, and fails where that would keep a
    workload's pods from being created. Correct the addresses before you upgrade.
  - >-
    The new check ``network_plugins`` finds a plugin that a host's CNI configuration names and the host lacks, or a
    configuration that does not parse, and can stop a play. Install the plugin, or correct the file.
  - >-
    ``addon_versions`` warns of a release that is older than its table's rows, and of a known break in a provider's
    copy. Calico's operator before 3.23 fails for Kubernetes 1.25. Upgrade the add-on, or waive the finding.
  # The state of the cluster
  - >-
    ``pod_health`` fails for a kube-proxy that is Ready but has never read the cluster's Services. To see that, it reads
    the logs of three of its pods in every run. Mend the address or the rights that the quoted line names.
  - >-
    The new checks ``api_access`` and ``kubelet_access`` fail if a node does not reach its API server, or the API server
    does not reach a kubelet. They name the iptables rule that is in the way. After an upgrade, a closed kubelet port
    fails only if ``pre_upgrade`` or ``pre_node`` saw it open, so run one of those first.
  - >-
    A cluster without DNS fails ``service_endpoints`` at once, as ``no_dns``. Another Service that the kubelets use for
    DNS is recognised. If DNS is served from outside the cluster and ``kube-dns`` has no pods on purpose, waive the
    finding.
  - >-
    A refusal gets no grace period. A failed sandbox, a "forbidden" in the log of an unready platform pod, and a pod
    that no scheduler has seen for a minute are reported whatever ``grace_seconds`` is. A rollout whose pods are refused
    is ``pods_missing`` and no longer ``in_progress``, so ``diagnose`` fails on it. To wait for one that may clear, set
    ``upgrade_guard_wait_timeout``.
  - >-
    After an upgrade, ``node_health`` fails if cordons leave no node that takes ordinary pods. Uncordon them, or waive
    ``cordoned``.
  - >-
    ``regressions`` fails if a Service has lost its endpoints although its workload is ready (``endpoints_lost``), or if
    an Ingress or a load balancer has lost its address (``address_lost``). Waive a change that you meant.
  - >-
    ``manifest_changes``, ``static_manifests`` and ``kubelet_config`` warn of a value that the upgrade changed, and of a
    static pod that lost resources or annotations. For that, the baseline keeps the settings' values, and hashes those
    that may be secret. Name a setting that you changed on purpose in the check's option ``ignore`` or
    ``ignore_settings``.
  - >-
    ``workload_rollouts`` reports a StatefulSet as stuck, and no longer as under way, if a broken pod still holds up its
    rollout after the template was corrected. Delete that pod, as the fix says.
  - >-
    After an upgrade of RKE2, ``core_addons`` fails a kube-proxy that is at an older patch release than its own node. If
    you pin ``kube-proxy-image``, waive ``left_behind``.
  # OpenShift
  - >-
    The new check ``etcd_image`` fails an OpenShift 3 master whose etcd the upgrade would take, or has taken, back to an
    older minor. Set ``etcd_image`` in the inventory to the version that runs.
  - >-
    ``machine_config`` fails a node that says Working while its daemon's log shows that it keeps failing, so a wait ends
    there. Mend the error that the finding quotes.
  - >-
    After an upgrade, ``disruption_budgets`` fails a budget that its operator has kept on an otherwise drained node for
    longer than ``stuck_seconds``. Raise that option if your volumes or machines take longer to move.
  - >-
    ``cluster_operators`` takes ``Degraded=Unknown`` for degraded, as the cluster-version operator does, and warns of an
    operator that lacks that condition. Repair the operator, or waive ``degraded``.
  - >-
    ``upgrade_path`` fails for a target of 5.0 before OpenShift 4.22. Update to 4.22 first.
  - >-
    ``node_os`` fails before OKD 4.20 if a MachineConfig keeps ``runc`` as the default runtime. Remove that setting.
  - >-
    On OpenShift 4 and OKD hosts, the new check ``host_coreos`` fails for a CPU that the target's system does not run
    on, and for a boot loader without its ``grub.cfg``. Mend or replace the node before you update. The check also warns
    of a malformed login in the pull secret.

minor_changes:
  - >-
    Four new checks warn of what the target changes: ``applied_manifests`` of objects that were last applied through a
    removed API, ``prometheus_rules`` of rules that ask for a removed metric, ``volume_labels`` of pods that share a
    volume under different SELinux labels, and ``network_deprecations`` of kube-proxy's IPVS mode and of
    ``externalIPs``.
  - >-
    For a target that is several minors away, ``upgrade_path`` lists the hops and what each needs. ``addon_versions``
    does the same for Cilium, cert-manager, Istio, Longhorn and Rook, which skip no minor.
  - >-
    On kubeadm, the fix for a refused or misspelt flag, feature gate or kubelet setting is the exact edit of the node's
    file and of the ConfigMap that the next upgrade reads. Flags that kubeadm would drop come with the commands that
    store them.
  - >-
    Many more faults come with the commands that mend them. On a host, these include a lost ``kubelet.conf``, a key that
    does not match its certificate, a wrong server in a kubeconfig, a misspelt audit level, a disabled CRI plugin and
    swap in ``/etc/fstab``. In the cluster, they include a misspelt Corefile or kube-proxy mode, a lost
    ClusterRoleBinding, etcd's folder in ``kubeadm-config``, and a quota, policy or dead webhook that keeps the
    platform's pods out.
  - >-
    On EKS, AKS and GKE, the fix for old nodes names their pools. A stalled OpenShift 4 update says how to go on, which
    later release is offered, and that there is no supported way back.
  - >-
    A fix that runs a playbook of Kubespray or openshift-ansible names the play's inventory if that is the upgrader's
    own, and is otherwise a step by hand.
  - >-
    ``upgrader_inventory`` warns of an image tag that would keep the old images, and of an edit in
    ``openshift_node_groups`` that gives a kubelet argument no list. ``master_config`` warns if the inventory would
    replace the cluster's mirror or its default node selector. ``node_name`` also warns before an upgrade to a release
    below 3.10.
  - >-
    Every report with a fault has a to-do list, whose tasks name every node and host that they cover. The page copies a
    whole ticket, with each fix, what was not checked and the command that checks again.
  - >-
    The report lists stuck nodes apart from those that are updating or waiting. It ties a finding of the pre-check that
    came true to its failure, and no longer counts it as resolved.
  - >-
    The JSON report has the new keys ``check_again``, and ``covers`` and ``foretold_by`` on a finding. Its format is
    still 1.
  - >-
    The checks of a large live cluster take half the CPU time, and a large List that was saved as YAML takes less than
    half the memory. The playbook ``pre_upgrade`` runs one task for each host in place of five. Python keeps the
    collection's bytecode between runs, which saves each run about half a second.
  - A file or ConfigMap that changed after its program started gives a warning, unless the program reloads it.
  - >-
    The option ``dry_run`` of ``platform_pods`` asks the API server whether it would admit the platform's pods. It
    creates nothing.
  - "``kubeadm_config`` warns if the upgrade would take etcd or CoreDNS back to an older version."
  - "``kubelet_edits`` also sees a local edit to a path, an address or a mode."
  - The new check ``health_job`` tells from Events that kubeadm's preflight Job kept an upgrade from beginning.
  - The new check ``host_cgroups`` warns if a host has gone back to cgroup v1.
  - >-
    ``regressions`` warns of a kubelet, runtime, kernel or platform image whose version went down (``downgraded``), of a
    Service that is gone (``service_gone``), and of an address that changed (``address_changed``).
  - >-
    ``component_flags`` warns if kube-proxy's mode or range has changed since the baseline, or if k3s or RKE2 has lost
    an argument (``settings_lost``). It notes other changes of the stored settings.
  - >-
    Every check that meets a broken pod or workload explains it in the same way, so the rollout checks now quote the
    pod's log and Events too. The evidence has the new keys ``since`` and ``said_at``.
  - >-
    ``pod_health`` reads the logs of the Ready kube-proxy, network plugin and DNS pods beneath a failing pod, and
    reports one that is being refused as ``not_working``. It also finds restarts by a liveness probe.
  - >-
    ``control_plane`` reports ``not_scheduling`` if pods wait and no scheduler tries to place them, also in a capture or
    on a managed cluster.
  - "``service_endpoints`` warns of an application's Service whose selector or named port misses its Ready pods."
  - >-
    On OpenShift 4, ``cluster_operators`` says why the workload that an operator waits for is not up.
    ``cluster_version`` follows a manifest that cannot be applied to the webhook, API or workload behind it.
    ``machine_config`` quotes the first error of the daemon's last attempt.
  - >-
    On OpenShift 3, the new check ``node_sync`` follows SDN pods that lack ``node-config.yaml`` to the sync pod, without
    the hosts. ``node_config`` reports ``sync_reads_wrong_file`` if that pod's script does not read the file that it
    mounts.
  - >-
    ``certificates`` reports ``not_accepted`` if the controllers die on the certificate of an aggregated API that counts
    as Available.
  - After an upgrade of OpenShift 3, ``host_packages`` says if a host is behind because no repository has the target.
  - >-
    ``bootstrap_progress`` words a failed pull and a full disk as the other checks do, and its fixes name the host for
    each command.
  - While something is newly broken, a fix that would upgrade further nodes says to mend that first.
  - A warning of something that is down comes before forecasts and cordons.
  - >-
    Under ansible-core 2.16 or later, the hooks of the installed collection run in the upgrader's own play, unless
    ``upgrade_guard_ansible_playbook`` is set. Kubespray's hook runs a master's checks only on masters and etcd hosts.
  - >-
    The examples ``guarded`` and ``report_on_failure.yml`` hand a failed upgrade's output to the post-check, in a file
    that only you can read. Under ``guarded``, the upgrader now writes to a pipe, with its standard error joined to its
    output.
  - >-
    One reading of a live cluster, and one of a host, each have an overall time limit. The report says so if memory ran
    out.
  - >-
    The checks of pools, webhooks, aggregated APIs, OLM, Services and Helm releases, and the comparisons of hosts'
    clocks, DNS and etcd, no longer take quadratic time. A very long line in a log no longer slows the checks that read
    it.

security_fixes:
  - >-
    Credentials are also masked in printed lists of arguments, in Go structs, after ``Bearer``, in passwords with a
    quote, and in addresses whose password starts with digits.
  - A finding's own message and evidence are masked, and not only what it quotes.

bugfixes:
  # Waiting
  - >-
    A post-check's wait holds for a node, workload, Service or Ingress that worked in the baseline and is not back yet,
    and gives each up after three minutes without progress. It used to end at once, and fail on what was seconds from
    recovery. It also holds for platform pods that are starting after a reboot.
  - A wait gives a fault its time anew when it affects fewer things or moves on to a new state.
  - >-
    In a hook, ``daemonset_images`` no longer waits for that node's turn in a rollout that is moving on other nodes. It
    still waits if a new pod fails elsewhere.
  # False alarms
  - >-
    ``cluster_dns`` no longer fails on a DNS pod that is stopping. While a drain replaces every DNS pod, ``diagnose``
    only warns (``pods_replaced``).
  - >-
    A scheduler that has recovered, a container that exited once after a boot, and a kubelet that was repaired a moment
    ago no longer fail as crash loops.
  - >-
    ``diagnose`` only warns of lapsed leases and a missing static pod while an upgrade is restarting the control plane.
  - >-
    ``diagnose`` no longer makes ``kubelet_config`` ``unknown`` for the ``--pod-infra-container-image`` that kubeadm
    itself writes.
  - >-
    What kubeadm only spells differently, such as ``5m0s`` for ``5m`` or the order of a repeated flag, is no longer
    taken for an edit.
  - A feature gate is not taken for locked where ``--emulated-version`` unlocks it.
  - >-
    An unnamed port in a Rancher support bundle no longer makes a webhook look unserved, and a vcluster's Nodes need no
    address.
  - A cluster whose nodes were all replaced is no longer taken for another cluster than the baseline's.
  - >-
    Flags and gates that kOps, Cluster API or minikube set by themselves, and the kubelet's log flags on RKE2, are no
    longer reported as refused.
  - >-
    Manual cloud credentials only warn on Nutanix, IBM Cloud, Power VS and Alibaba Cloud, where nothing blocks the
    update. A request in the mode ``Preflight`` is no longer taken for an update, and a blocker that the ClusterVersion
    repeats is reported once.
  - >-
    ``host_etcd_version`` no longer says that Kubespray stops when ``etcd_version`` holds etcd at its minor, and names
    no version that Kubespray lacks.
  - >-
    ``host_packages`` no longer fails on OKD for want of the repository that openshift-ansible adds itself, and only
    warns if ``openshift_additional_repos`` is set.
  - >-
    A busy host no longer stops a run by answering slowly. ``host_clock``, ``host_disk``, ``host_services`` and
    ``host_static_pods`` give a command 30 seconds in place of 10, and a wait tries a command again if it timed out.
  # Missed faults
  - >-
    ``version_skew`` holds a master's kubelet to its own API server, and a worker's to the oldest, whichever server
    answered for ``/version``.
  - "``host_static_pods`` no longer passes a program that it happens to see between two crashes."
  - In an sosreport, ``host_services`` fails a kubelet that did not start after a boot, where it was ``unknown``.
  - A refusal in the log of a Ready CoreDNS fails while it lasts, and is not reported once it is over.
  - CRLF in the kubelet's unit, and single quotes over several lines in its environment files, no longer hide a flag.
  - "``kubelet_restart`` knows that containerd 1 ignores the long plugin names in a file without ``version = 2``."
  - "``static_manifests`` notices a manifest that has lost all its flags."
  # Causes and fixes
  - >-
    Events are matched by uid, and read in the form of both Event APIs. Those of an earlier pod, or of a step that is
    over, are no longer quoted as the cause. Neither is a webhook that fails open.
  - >-
    A known line counts only where its program can print it, so a pod's failed pull is no longer given as the reason why
    a runtime or a kubelet died. If a mirror refuses a pull, the finding names the mirror's error.
  - >-
    ``host_services`` quotes the error that a unit repeats while it is stuck in its start. Lines whose level is in
    brackets, such as nginx's ``[alert]``, count as errors.
  - >-
    An expired certificate comes before the crash or the failed handshake that it causes, and a kube-proxy that is down
    comes before its node's dead DNS.
  - >-
    Neither operators that are behind nor a cordoned master is given as the cause of an OpenShift update that waits for
    something else.
  - >-
    A k3s or RKE2 server is told to restart its own unit, and not the agent's. A Kubespray host is told to renew its
    certificates with Kubespray's own script.
  - "``kubelet_edits`` no longer advises copying a value that the kubelet refuses into the ConfigMap."
  - Masking leaves HTTP statuses, the names of roles and users, container ids and the word after a path alone.
  - >-
    A pasted fix no longer deletes an APIService, stops a virtual machine, or deletes all of a workload's old pods at
    once. One that can lose a claim's data says so first.
  - >-
    After an interrupted ``kubeadm upgrade apply``, the fix repeats that command. It used to print ``kubeadm upgrade
    node``, which installs the old version again.
  - >-
    The fix for a full etcd takes a snapshot and compacts before it defragments. The fix for "cluster ID mismatch" no
    longer advises removing the member that printed it, and a k3s server that waits to join is no longer told to go back
    to etcd 3.5. No fix for etcd prints ``kubeadm upgrade diff``, which never compares etcd's manifest.
  - >-
    The fix for a dead unit enables it if it is disabled, and the fix for a missing ``config.yaml`` no longer stops at
    the missing file.
  - >-
    The fix that upgrades one node with Kubespray first runs ``facts.yml``, which ``--limit`` needs. No fix for a
    Windows node prints Linux commands.
  - The fix for a missing sandbox image no longer advises the pull that has just failed.
  - >-
    The line with which CoreDNS 1.12.2 and later says that it does not reach the API server is known.
  # Reading clusters and hosts
  - >-
    A dead mount, a pipe in a file's place or a ``journalctl`` that will not stop no longer hangs a host. Only the
    checks that needed it are ``error``.
  - >-
    On a host that gives them nothing to examine, ``host_packages`` and ``host_services`` say why, and no longer ask for
    a bug report.
  - >-
    ``NO_PROXY`` is read as ``kubectl`` reads it, and a ``Retry-After`` that is longer than ``retry_timeout`` is
    honoured.
  - >-
    An exec plugin may return both a token and a certificate, is handed a CA that the kubeconfig names by file, and is
    ended if it hangs.
  - >-
    A log beside saved objects, and ssh's closing line below them, no longer cost a check. Saved objects without Nodes
    take the cluster's version from the API server's pod.
  # Playbooks and hooks
  - A variable of the collection that is set from ``inventory_dir`` for the group ``all`` no longer ends the playbooks.
  - >-
    A hook no longer fails with "Cannot resolve 'upgrade_guard_bridge'" after ``import_playbook`` of a collection's
    playbook.
  - A hook before a node no longer aims at the next minor once the control plane has reached the baseline's target.
  - The playbook ``hook`` finds the baseline under a report folder that starts with ``~``.
  - The drafts that a killed run leaves in the report folder are removed by the next run.
  # Reports
  - >-
    The finding of a pool that is updating, paused or degraded covers every node that is behind.
  - >-
    The page's filter shows every finding about a host's pods, by the host's name or its Node's, and every count follows
    the filter. The first cause is on a phone's first screen.
  - >-
    "Not checked" counts checks, the console prints each warning once, and a here-document keeps its indentation in the
    copied to-do list.
