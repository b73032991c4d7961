---
ancestor: null
releases:
  1.0.0:
    changes:
      major_changes:
        - On AWX, the verdict and the baseline pass from job to job as artifacts.
        - Reports are written as HTML, Markdown, JUnit XML and JSON, with causes before
          their symptoms.
        - The files in ``hooks/`` check each host during an upgrade by openshift-ansible
          or Kubespray.
        - The playbook ``diagnose`` reads a live cluster, a must-gather, an Insights
          archive or saved objects.
        - The playbook ``fleet`` checks many clusters in parallel, and writes one
          overview.
        - The role and playbook ``bootstrap`` name the stage at which an OpenShift
          4 installation stopped.
        - The roles and playbooks ``pre_upgrade`` and ``post_upgrade`` check hosts
          and cluster, and compare the two moments through a baseline.
      release_summary: 'The first release: read-only checks before and after an upgrade
        of OpenShift 3, OpenShift 4 or Kubernetes.'
    modules:
      - description: Run every cluster check in one pass.
        name: cluster_checks
        namespace: ''
      - description: Check that DaemonSets' pods run the images of their templates.
        name: daemonset_images
        namespace: ''
      - description: Check the cluster that an inventory host stands for, and write
          its report.
        name: fleet_member
        namespace: ''
      - description: Write the overview of a fleet.
        name: fleet_report
        namespace: ''
      - description: Run every host check in one pass.
        name: host_checks
        namespace: ''
      - description: Check that an OpenShift 3 node got its configuration.
        name: node_config
        namespace: ''
      - description: Join the results of the checks, link causes and write the reports.
        name: report
        namespace: ''
      - description: Write out the baseline that an earlier job left as an artifact.
        name: restore_baseline
        namespace: ''
      - description: Check that OpenShift 3's credentials survive the move to master.env.
        name: sysconfig_credentials
        namespace: ''
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A dump that ends in the closing line of an old ``kubectl`` is read.
        - A finding's patience counts from when the wait first saw it, and not from
          the start of the wait.
        - A pool that the update has not reached no longer shows as updated.
        - A printed report holds every cause, fix and host, and filtering to a node
          leads with that node.
        - A reboot or one clean restart is no crash loop, a restarted or silent kubelet
          is no lost quorum, and a rollout may wait for a terminating pod.
        - A wait survives the 403 that a restarting API server gives to logins outside
          ``system:masters``.
        - An OIDC refresh token is never spent. That logged ``kubectl`` out.
        - An expired admin certificate is to be renewed, and two-node and arbiter
          clusters are not told to add an etcd member.
        - An operator that the cluster calls slow is named as the cause, and an installation
          is not called an update.
        - An unrelated pod in the same namespace is no longer taken for the cause
          of a dead aggregated API or webhook.
        - Fixes name only channels that exist, and fit OKD, hosted and managed clusters
          and RHEL workers.
        - Kubeconfigs work as with ``kubectl`` with an empty file in ``KUBECONFIG``,
          ``tokenFile`` beside ``token``, a SOCKS ``proxy-url``, an exec plugin's
          null expiry, or OIDC without a client secret.
        - Logs that stall cost a pass about half a minute in all.
        - One page of a longer List, and a capture that lacks nodes or pools which
          its other objects name, are ``unknown`` and no longer pass.
        - The hook ``openshift_node_upgrade_pre_hook`` checks a drained node, which
          is when it runs.
        - The platform's own callers of a removed API no longer fail, nor do overrides
          before a patch from 4.22.
        - baseline - a skipped post-check no longer misleads the next upgrade, and
          one that saw no version does not close it.
        - bootstrap_progress - no longer says that ignition was never served by installers
          from 4.15.
        - disruption_budgets - reads quoted numbers, is quiet during a normal rollout,
          and is fast with ``matchExpressions``.
        - drain_capacity - counts pod-level requests, overhead, whole tolerations,
          node affinity, and owners that are no controller.
        - host_certificates - an expired CA of OpenShift 3 gets the playbook that
          makes a new one.
        - k3s's ``svclb`` pods count as their Service's, and pods behind a scheduling
          gate as waiting on purpose.
        - only_new - excuses a rollout that was already stuck before the upgrade.
        - sysconfig_credentials - entries that the upgrader adds to ``NO_PROXY`` are
          no fault, and a value that is not ASCII is known to crash the converter.
        - webhooks - a dead webhook that no request can reach only warns. OVN's own
          webhooks, and those that a provider runs beside the API server, are no longer
          ``unknown``.
      major_changes:
        - A ``node-config.yaml`` with a shell prompt or another stray line in it fails
          ``node_config``, since the node cannot read it.
        - An empty List that was saved beside an error of ``kubectl`` is an ``error``.
        - For a given target, ``pre_upgrade`` fails for a flag, feature gate or admission
          plugin that the target refuses, in any component; for a runtime, cgroup
          version or kernel that will not do; and for a vital flag that kubeadm will
          drop.
        - 'New checks find what is broken while every pod is Ready, and can stop a
          play that passed before: ``service_endpoints`` (a port of a platform Service
          leads nowhere), ``host_forwarding`` (a node does not forward packets) and
          ``cluster_dns`` (the cluster''s DNS does not answer a node).'
        - On OpenShift 4, ``pre_upgrade`` now stops for a cordoned or unready master,
          a node in two custom pools, an unmanaged operator, a release that cannot
          be pulled or verified, a failed master Machine, OS build or kernel module,
          RHEL workers on the way to 4.19, and a foreign SCC that keeps platform pods
          from starting.
        - Plays now stop for a budget that only an ended pod made look transient,
          a webhook on a port that its Service lacks, a signing request that is approved
          but never issued, and API servers that would end two minors apart.
        - Plays now stop for a volume that the target cannot mount or whose CSI driver
          is missing (``volume_drivers``), a claim that is being deleted while in
          use, a kube-proxy that is too far behind or was left behind (``core_addons``),
          and an add-on release that is known to break (``addon_versions``).
        - Saved files of two clusters, or of one cluster at two times, are refused
          as a source, as are two captures of different layouts in one folder.
        - The new host check ``host_static_pods`` fails a control-plane pod that is
          down, and quotes its log without the API.
        - With Rook or KubeVirt, ``pre_upgrade`` now stops for a Ceph that is in error
          or would hold up a drain, and for a virtual machine that must migrate and
          cannot.
        - With the target 3.10 or 3.11, ``pre_upgrade`` fails for what openshift-ansible
          will refuse, in the inventory, ``master-config.yaml``, the default SCCs,
          the host name, the kernel, certificates within 183 days of their end, and
          the room for etcd's backup.
        - '``host_services`` also fails a unit that keeps restarting, a dead k3s,
          RKE2 or k0s, and after an upgrade a kubelet that was not restarted.'
        - '``post_upgrade`` fails where a static pod has lost a vital flag.'
        - '``pre_upgrade`` fails for a kubelet that would not survive a restart (swap,
          an invalid drop-in, containerd without CRI), a stray or unparsable static
          pod manifest, a webhook whose caBundle has expired, and a node that its
          cloud never initialised.'
        - diagnose - reads the inventory's hosts too, and fails for stuck rollouts
          and stale platform pods whatever the phase.
        - post_upgrade - without a given target, the nodes are held to the release
          that the control plane has moved to since the baseline, and a cluster that
          is older than its baseline fails.
        - roles - a ``when`` or ``run_once`` around a role no longer hides a host.
          A wiring that cannot work, such as ``run_once`` on an include or the strategy
          ``free``, is an error that says so.
      minor_changes:
        - A login that is renewed in its kubeconfig during a wait is picked up.
        - A login that may not read evidence which is new in this release gets ``unknown``,
          with the permission named. Apply ``examples/rbac`` again to grant it.
        - A target newer than Kubernetes 1.37 is ``unknown``.
        - A wait polls one pending object in place of every pod, and is not spent
          on warnings that stop nothing.
        - An EUS-to-EUS target is accepted, and judged for both hops.
        - Causes are ordered from the control plane outward, ahead of the news that
          the upgrade is unfinished. The same fault on many nodes is one cause.
        - Credentials in quoted lines are masked by their shape. ``upgrade_guard_quote_logs=false``
          turns quoting off.
        - Findings quote the line that explains, from journals, an sosreport's copies,
          pods' logs and Events. Known lines get their cause and a fix for the cluster's
          installer.
        - In ``diagnose``, an OpenShift 4 update that is on its way is one warning,
          with its phase, progress and time left.
        - New checks ``ceph_health``, ``kernel_modules``, ``machines``, ``node_os``,
          ``olm_extensions``, ``olm_subscriptions``, ``operator_configs``, ``release_images``,
          ``scc_admission`` and ``virtual_machines``.
        - New checks warn of an etcd that is too old for its next minor, an old etcd
          backup, edits to the kubelet's configuration that kubeadm overwrites, and
          pods that would not come back after a drain.
        - Support bundles of troubleshoot.sh are read as a source, with their logs
          and events.
        - The headline of a report says safe, not safe or cannot tell, and finished,
          under way or failed. One section lists all that was not checked, a pre-check
          ends on a to-do list, and a waived failure reads as waived.
        - addon_versions - warns of twelve common add-ons outside their makers' range
          for the target, and names the release to move to.
        - bootstrap_progress - names a broken manifest, an invalid MachineConfig,
          an unresolved ``api-int`` and the usual reasons for a failed pull or join.
          It reads single-node bundles, and those with only console logs.
        - helm_releases - finds releases that hold a removed API or whose chart excludes
          the target. Live, it needs ``upgrade_guard_read_secrets``.
        - post_upgrade - is ``unknown`` with neither a baseline nor a target, or without
          the baseline's hosts.
        - roles - first delete the last run's report, so that a run which dies leaves
          no green one behind.
        - roles - reach Kubespray's hosts through its ``bastion``, and use ``openshift_kubeconfig_path``.
        - version_skew - knows ``--emulated-version``.
      release_summary: Predicts what an upgrade will break, reads what the failing
        part said, and answers in plain words. Playbooks, logins, baselines and reports
        of 1.0.0 keep working. The major changes list what now stops a play that passed
        before.
      security_fixes:
        - A kubeconfig or key given as text in place of a path, and a password in
          a server's URL, are no longer printed.
    fragments:
      - causes.yml
      - forecast.yml
      - gate.yml
      - lab.yml
      - openshift3.yml
      - openshift4.yml
      - report.yml
      - rules.yml
      - sources.yml
    plugins:
      lookup:
        - description: Give the hosts of the collection's playbooks
          name: playbook_hosts
          namespace: null
        - description: Delete the last run's report, so that it cannot pass for this
            run's
          name: withdraw_report
          namespace: null
    release_date: '2026-12-27'
  1.2.0:
    changes:
      breaking_changes:
        - A Deployment called ``dns-autoscaler`` no longer makes a kubeadm cluster
          count as Kubespray's, and a cluster with control-plane Nodes no longer counts
          as managed. Such a cluster can now fail for flags that ``kubeadm upgrade``
          drops. Store those in ``kubeadm-config``.
        - A Node that the inventory lacks (``not_in_inventory``), and a cluster host
          on which every check was skipped (``all_skipped``), make the verdict ``unknown``.
          The play goes on. Complete the inventory, or waive the code.
        - A check that examined nothing is ``unknown`` if the source lacks some of
          what it reads, as ``addon_versions`` does on a must-gather. If your ``fail_on``
          has ``unknown``, give it the live cluster or skip that check.
        - A cluster without DNS fails ``service_endpoints`` at once, as ``no_dns``.
          Another Service that the kubelets use for DNS is recognised. If DNS is served
          from outside the cluster and ``kube-dns`` has no pods on purpose, waive
          the finding.
        - A host of k3s, RKE2 or kOps now gets its roles and version from its own
          files. Its configuration, certificates, etcd member and quorum, cgroups,
          data folders and way to the API server are therefore checked, and can fail
          a run that used to pass. Mend what the findings name, or waive them.
        - A pre-check of another cluster is an ``error`` for 7 days after a check
          found the baseline's upgrade unfinished. Give each cluster its own report
          folder.
        - A refusal gets no grace period. A failed sandbox, a "forbidden" in the log
          of an unready platform pod, and a pod that no scheduler has seen for a minute
          are reported whatever ``grace_seconds`` is. A rollout whose pods are refused
          is ``pods_missing`` and no longer ``in_progress``, so ``diagnose`` fails
          on it. To wait for one that may clear, set ``upgrade_guard_wait_timeout``.
        - A run that selects cluster checks but reads no cluster stops with ``cluster_not_read``,
          even if its hosts pass. To check the hosts alone, name their checks in ``upgrade_guard_only``.
        - A wait after an upgrade ends only once a live cluster has stayed healthy
          for 30 seconds, and a platform container that keeps restarting fails it
          as ``unsettled``. This holds for ``post_upgrade``, the hooks and ``cluster_checks``.
          To get the earlier behaviour, set ``upgrade_guard_settle_seconds``, or the
          module's ``settle_seconds``, to ``0``.
        - A waiver with an empty ``subject`` or ``code`` is bad input. To waive every
          subject or code, leave the key out.
        - After an upgrade of RKE2, ``core_addons`` fails a kube-proxy that is at
          an older patch release than its own node. If you pin ``kube-proxy-image``,
          waive ``left_behind``.
        - After an upgrade, ``disruption_budgets`` fails a budget that its operator
          has kept on an otherwise drained node for longer than ``stuck_seconds``.
          Raise that option if your volumes or machines take longer to move.
        - After an upgrade, ``node_health`` fails if cordons leave no node that takes
          ordinary pods. Uncordon them, or waive ``cordoned``.
        - An empty List that was saved from one namespace no longer answers for the
          others, so a check that passed on it is ``unknown``. Save it with ``-A``.
        - An empty source, kubeconfig, context or API host is bad input, in the modules
          and in the ``upgrade_guard_`` variables. It used to check whichever cluster
          was current. To mean that, leave it out or null, or use ``default(omit,
          true)``.
        - Every check that forecasts from the release tables, including ``removed_apis``
          and ``node_runtime``, is ``unknown`` for a target that is newer than the
          tables. Some used to pass. Update the collection, or read that release's
          deprecation guide.
        - In a hook, ``upgrade_guard_only`` runs every check that it names and that
          can judge one node, where it used to run only the hook's own. Take out of
          it what a hook should not run.
        - New checks read more, such as admission policies, LimitRanges, service accounts,
          cluster roles and their bindings, Ingresses, the kinds that have lost an
          API version, and the ConfigMap ``coredns``. With an older role they are
          ``unknown``. Apply ``examples/rbac/cluster-role.yml`` again.
        - Nothing in the baseline is replaced once there is a sign that the upgrade
          has begun, or by a pre-check that saw less. A post-check therefore fails
          for losses that a repeated pre-check used to hide. What is replaced is archived
          as ``baseline-TIME.json``. To start anew in the middle of an upgrade, move
          the file away.
        - On OpenShift 4 and OKD hosts, the new check ``host_coreos`` fails for a
          CPU that the target's system does not run on, and for a boot loader without
          its ``grub.cfg``. Mend or replace the node before you update. The check
          also warns of a malformed login in the pull secret.
        - On kubeadm and Kubespray, the same checks fail for a flag, feature gate
          or admission plugin that no release has, and name the nearest that exists.
          Correct or remove it. If it belongs to your own build, waive the finding.
        - One fault in several places is no longer reported as symptoms of its first
          place. Those findings have no ``caused_by``, and share a value in the new
          key ``same_as``. A script that counts causes should count each value of
          ``same_as`` once.
        - The ``cmd-path`` of a ``gcp`` auth-provider is no longer run, as in ``kubectl``
          since 1.26, although its saved token is still used. Move the kubeconfig
          to ``gke-gcloud-auth-plugin``.
        - The baseline is written as format 2. A baseline of 1.0.0 or 1.1.0 still
          opens, but those releases cannot open the new format. Do not go back to
          one of them between a pre-check and its post-check.
        - The collection now needs the Python libraries ``msgspec``, ``prometheus-client``,
          ``tomli``, ``urllib3`` 2.2 and ``kubernetes`` 29 or later. Checks that compare
          quantities need ``kubernetes`` on saved files too. Run ``pip install -r
          requirements.txt`` again, also on a bastion, and rebuild your execution
          environment.
        - The hooks run more checks, among them ``node_turn``, ``node_return``, ``drained_workloads``,
          ``etcd_health``, ``api_access``, ``node_runtime`` and ``manifest_changes``,
          and under Kubespray ``host_etcd``. They may stop at a node that they used
          to pass. To go on without one of these, add it to ``upgrade_guard_skip``.
        - 'The module ``host_checks`` returns findings of ``static_manifests`` and
          ``kubelet_restart`` that only the report used to show, so it can fail by
          itself. The report still withdraws those that the cluster overrules. Give
          the module ``fail_on: []`` to leave the decision to the report.'
        - The new check ``etcd_image`` fails an OpenShift 3 master whose etcd the
          upgrade would take, or has taken, back to an older minor. Set ``etcd_image``
          in the inventory to the version that runs.
        - The new check ``master_agreement`` fails if the masters disagree on service-account
          keys, encryption keys, certificate names or token issuers. Bring the masters
          into line before you upgrade.
        - The new check ``network_plugins`` finds a plugin that a host's CNI configuration
          names and the host lacks, or a configuration that does not parse, and can
          stop a play. Install the plugin, or correct the file.
        - The new check ``strict_addresses`` finds addresses that Kubernetes 1.36
          refuses, and fails where that would keep a workload's pods from being created.
          Correct the addresses before you upgrade.
        - The new checks ``api_access`` and ``kubelet_access`` fail if a node does
          not reach its API server, or the API server does not reach a kubelet. They
          name the iptables rule that is in the way. After an upgrade, a closed kubelet
          port fails only if ``pre_upgrade`` or ``pre_node`` saw it open, so run one
          of those first.
        - The release tables are now generated from the source of Kubernetes. They
          gain 11 removed and 10 locked feature gates of 1.37, three locked gates
          of 1.36, and gates that 1.21 to 1.23 removed. 1.37 also refuses ``scheduling.k8s.io/v1alpha2``
          in ``--runtime-config``, and the admission plugin ``PodGroupWorkloadExists``.
          Remove what the findings name before you upgrade.
        - 'These now fail too: a runtime''s configuration that does not parse, a value
          that the kubelet refuses, a stored folder for etcd that is not the one in
          use, a second signing key that kubeadm would drop, and a Pod Security level
          that the pods of ``kube-system`` cannot meet. Mend what the finding names
          before you upgrade.'
        - '``addon_versions`` warns of a release that is older than its table''s rows,
          and of a known break in a provider''s copy. Calico''s operator before 3.23
          fails for Kubernetes 1.25. Upgrade the add-on, or waive the finding.'
        - '``cluster_operators`` takes ``Degraded=Unknown`` for degraded, as the cluster-version
          operator does, and warns of an operator that lacks that condition. Repair
          the operator, or waive ``degraded``.'
        - '``component_flags``, ``kubelet_config`` and ``static_manifests`` fail,
          from Kubernetes 1.35, for a feature gate that is on while one that it needs
          is off. ``GracefulNodeShutdown: false`` alone is such a case. Set the other
          gates that the fix names.'
        - '``kubespray_inventory`` fails for what Kubespray will stop over, and the
          checks of etcd''s version fail if ``etcd_version`` would take etcd back
          by a minor. Correct the inventory, and give the checks any ``-e`` options
          that you give to Kubespray.'
        - '``machine_config`` fails a node that says Working while its daemon''s log
          shows that it keeps failing, so a wait ends there. Mend the error that the
          finding quotes.'
        - '``manifest_changes``, ``static_manifests`` and ``kubelet_config`` warn
          of a value that the upgrade changed, and of a static pod that lost resources
          or annotations. For that, the baseline keeps the settings'' values, and
          hashes those that may be secret. Name a setting that you changed on purpose
          in the check''s option ``ignore`` or ``ignore_settings``.'
        - '``node_images`` has a node send one ``HEAD`` request to the registry of
          an image that it lacks. To prevent that, skip the check.'
        - '``node_os`` fails before OKD 4.20 if a MachineConfig keeps ``runc`` as
          the default runtime. Remove that setting.'
        - '``only_new`` no longer excuses a fault that has another known cause than
          before, or a DaemonSet''s fault on another node. If you accept such a fault,
          waive it.'
        - '``pod_health`` fails for a kube-proxy that is Ready but has never read
          the cluster''s Services. To see that, it reads the logs of three of its
          pods in every run. Mend the address or the rights that the quoted line names.'
        - '``post_upgrade`` fails if the target is a minor and nothing has moved since
          the baseline, where it warned. If your pipeline may run with nothing to
          upgrade, give the whole release as the target, or waive ``unchanged`` of
          ``cluster_version``.'
        - '``post_upgrade`` stops if it has neither a target nor a baseline, where
          it was ``unknown``. Run it from the folder of the pre-check, set ``upgrade_guard_target_version``,
          or use ``diagnose``.'
        - '``post_upgrade`` with a target but no baseline is ``unknown`` (``no_baseline``),
          where it passed. The play goes on. Keep the pre-check''s folder, or waive
          that code of the check ``upgrade_guard``.'
        - '``pre_upgrade`` fails for what is sure to break at an assumed target, where
          it used to warn. Before a patch update, set ``upgrade_guard_target_version``
          to that release. ``diagnose`` and the hooks never fail on an assumed target.'
        - '``pre_upgrade`` stops for faults that are certain to bite at the next restart,
          with the new checks ``start_files``, ``stored_settings``, ``platform_pods``,
          ``node_images`` and ``etcd_space``. Mend what they name, or waive the finding.
          If your own play loads the target''s images later, waive ``no_target_image``.
          After an upgrade, ``platform_pods`` and ``stored_settings`` name the quota,
          policy or ConfigMap that keeps a workload of ``kube-system`` down.'
        - '``regressions`` fails if a Service has lost its endpoints although its
          workload is ready (``endpoints_lost``), or if an Ingress or a load balancer
          has lost its address (``address_lost``). Waive a change that you meant.'
        - '``removed_apis`` is skipped for a target in another platform''s numbering,
          which ``upgrade_path`` fails. Correct ``upgrade_guard_target_version``.'
        - '``unknown`` now outranks ``warn`` in the verdict of a module, a report
          and a fleet. A script that accepts ``warn`` should read ``blocked`` instead,
          or accept ``unknown`` too.'
        - '``upgrade_path`` fails for a target of 5.0 before OpenShift 4.22. Update
          to 4.22 first.'
        - '``warn`` in ``fail_on`` now includes ``fail``. To let one failure through,
          waive it.'
        - '``workload_rollouts`` reports a StatefulSet as stuck, and no longer as
          under way, if a broken pod still holds up its rollout after the template
          was corrected. Delete that pod, as the fix says.'
      bugfixes:
        - '"Not checked" counts checks, the console prints each warning once, and
          a here-document keeps its indentation in the copied to-do list.'
        - A busy host no longer stops a run by answering slowly. ``host_clock``, ``host_disk``,
          ``host_services`` and ``host_static_pods`` give a command 30 seconds in
          place of 10, and a wait tries a command again if it timed out.
        - A cluster whose nodes were all replaced is no longer taken for another cluster
          than the baseline's.
        - A dead mount, a pipe in a file's place or a ``journalctl`` that will not
          stop no longer hangs a host. Only the checks that needed it are ``error``.
        - A feature gate is not taken for locked where ``--emulated-version`` unlocks
          it.
        - A hook before a node no longer aims at the next minor once the control plane
          has reached the baseline's target.
        - A hook no longer fails with "Cannot resolve 'upgrade_guard_bridge'" after
          ``import_playbook`` of a collection's playbook.
        - A k3s or RKE2 server is told to restart its own unit, and not the agent's.
          A Kubespray host is told to renew its certificates with Kubespray's own
          script.
        - A known line counts only where its program can print it, so a pod's failed
          pull is no longer given as the reason why a runtime or a kubelet died. If
          a mirror refuses a pull, the finding names the mirror's error.
        - A log beside saved objects, and ssh's closing line below them, no longer
          cost a check. Saved objects without Nodes take the cluster's version from
          the API server's pod.
        - A pasted fix no longer deletes an APIService, stops a virtual machine, or
          deletes all of a workload's old pods at once. One that can lose a claim's
          data says so first.
        - A post-check's wait holds for a node, workload, Service or Ingress that
          worked in the baseline and is not back yet, and gives each up after three
          minutes without progress. It used to end at once, and fail on what was seconds
          from recovery. It also holds for platform pods that are starting after a
          reboot.
        - A refusal in the log of a Ready CoreDNS fails while it lasts, and is not
          reported once it is over.
        - A scheduler that has recovered, a container that exited once after a boot,
          and a kubelet that was repaired a moment ago no longer fail as crash loops.
        - A variable of the collection that is set from ``inventory_dir`` for the
          group ``all`` no longer ends the playbooks.
        - A wait gives a fault its time anew when it affects fewer things or moves
          on to a new state.
        - After an interrupted ``kubeadm upgrade apply``, the fix repeats that command.
          It used to print ``kubeadm upgrade node``, which installs the old version
          again.
        - An exec plugin may return both a token and a certificate, is handed a CA
          that the kubeconfig names by file, and is ended if it hangs.
        - An expired certificate comes before the crash or the failed handshake that
          it causes, and a kube-proxy that is down comes before its node's dead DNS.
        - An unnamed port in a Rancher support bundle no longer makes a webhook look
          unserved, and a vcluster's Nodes need no address.
        - CRLF in the kubelet's unit, and single quotes over several lines in its
          environment files, no longer hide a flag.
        - Events are matched by uid, and read in the form of both Event APIs. Those
          of an earlier pod, or of a step that is over, are no longer quoted as the
          cause. Neither is a webhook that fails open.
        - Flags and gates that kOps, Cluster API or minikube set by themselves, and
          the kubelet's log flags on RKE2, are no longer reported as refused.
        - In a hook, ``daemonset_images`` no longer waits for that node's turn in
          a rollout that is moving on other nodes. It still waits if a new pod fails
          elsewhere.
        - In an sosreport, ``host_services`` fails a kubelet that did not start after
          a boot, where it was ``unknown``.
        - Manual cloud credentials only warn on Nutanix, IBM Cloud, Power VS and Alibaba
          Cloud, where nothing blocks the update. A request in the mode ``Preflight``
          is no longer taken for an update, and a blocker that the ClusterVersion
          repeats is reported once.
        - Masking leaves HTTP statuses, the names of roles and users, container ids
          and the word after a path alone.
        - Neither operators that are behind nor a cordoned master is given as the
          cause of an OpenShift update that waits for something else.
        - On a host that gives them nothing to examine, ``host_packages`` and ``host_services``
          say why, and no longer ask for a bug report.
        - The drafts that a killed run leaves in the report folder are removed by
          the next run.
        - The finding of a pool that is updating, paused or degraded covers every
          node that is behind.
        - The fix for a dead unit enables it if it is disabled, and the fix for a
          missing ``config.yaml`` no longer stops at the missing file.
        - The fix for a full etcd takes a snapshot and compacts before it defragments.
          The fix for "cluster ID mismatch" no longer advises removing the member
          that printed it, and a k3s server that waits to join is no longer told to
          go back to etcd 3.5. No fix for etcd prints ``kubeadm upgrade diff``, which
          never compares etcd's manifest.
        - The fix for a missing sandbox image no longer advises the pull that has
          just failed.
        - The fix that upgrades one node with Kubespray first runs ``facts.yml``,
          which ``--limit`` needs. No fix for a Windows node prints Linux commands.
        - The line with which CoreDNS 1.12.2 and later says that it does not reach
          the API server is known.
        - The page's filter shows every finding about a host's pods, by the host's
          name or its Node's, and every count follows the filter. The first cause
          is on a phone's first screen.
        - The playbook ``hook`` finds the baseline under a report folder that starts
          with ``~``.
        - What kubeadm only spells differently, such as ``5m0s`` for ``5m`` or the
          order of a repeated flag, is no longer taken for an edit.
        - '``NO_PROXY`` is read as ``kubectl`` reads it, and a ``Retry-After`` that
          is longer than ``retry_timeout`` is honoured.'
        - '``cluster_dns`` no longer fails on a DNS pod that is stopping. While a
          drain replaces every DNS pod, ``diagnose`` only warns (``pods_replaced``).'
        - '``diagnose`` no longer makes ``kubelet_config`` ``unknown`` for the ``--pod-infra-container-image``
          that kubeadm itself writes.'
        - '``diagnose`` only warns of lapsed leases and a missing static pod while
          an upgrade is restarting the control plane.'
        - '``host_etcd_version`` no longer says that Kubespray stops when ``etcd_version``
          holds etcd at its minor, and names no version that Kubespray lacks.'
        - '``host_packages`` no longer fails on OKD for want of the repository that
          openshift-ansible adds itself, and only warns if ``openshift_additional_repos``
          is set.'
        - '``host_services`` quotes the error that a unit repeats while it is stuck
          in its start. Lines whose level is in brackets, such as nginx''s ``[alert]``,
          count as errors.'
        - '``host_static_pods`` no longer passes a program that it happens to see
          between two crashes.'
        - '``kubelet_edits`` no longer advises copying a value that the kubelet refuses
          into the ConfigMap.'
        - '``kubelet_restart`` knows that containerd 1 ignores the long plugin names
          in a file without ``version = 2``.'
        - '``static_manifests`` notices a manifest that has lost all its flags.'
        - '``version_skew`` holds a master''s kubelet to its own API server, and a
          worker''s to the oldest, whichever server answered for ``/version``.'
      major_changes:
        - A failure now says what changed beneath it, such as a node's kernel or runtime,
          a program's settings or an image. It also says which version last worked,
          and how the nodes where it fails differ from the others. The JSON report
          has this under ``differences``. Workloads that broke in the same way on
          changed nodes get one cause, ``broke_alike``.
        - A pre-check can rehearse the upgrade. Name the target's server tarball in
          ``upgrade_guard_target_programs``, or in the modules' option ``target_programs``.
          Its programs are started in a sandbox on the controller, with the settings
          that the upgrade will give them. The new checks ``rehearsal`` and ``host_rehearsal``
          fail for what a program refuses, and the report's new key ``rehearsal``
          says what was asked. Such an answer replaces the forecast from the release
          tables, so a waiver for that forecast must then name the new finding.
        - Each fix shows its risk, its numbered steps with the place where each command
          is typed, how to see that it worked, and its way back. No fix opens an editor,
          and an edit first makes a backup. The JSON report has the steps under the
          new key ``fix``, beside ``remedy``.
        - For clusters without SSH, ``upgrade_guard_read_kubelets`` (the module's
          ``read_kubelets``) has the new check ``running_kubelets`` ask one kubelet
          of each pool for its settings and cgroup version. It is off by default,
          and needs the new role ``examples/rbac/cluster-role-kubelets.yml``, which
          is not read-only.
        - The manual is rewritten for newcomers. It has a walk through a whole upgrade,
          a table of installers, and the severity, reason and fix of every code.
        - The new check ``kubespray_inventory`` holds Kubespray's inventory against
          the cluster and against the release that will read it. If a checkout of
          Kubespray holds the inventory, or the option ``checkout`` names one, its
          own assertions, defaults and checksums give the answer.
        - The new roles ``pre_node`` and ``post_node`` stop any play with ``serial``
          at the first bad node. They say which nodes are done, failed and untouched,
          also under the report's new key ``nodes``. With the lookup ``done_hosts``,
          running the play again carries on where it stopped. ``examples/upgrade/kubeadm.yml``
          is a complete rolling kubeadm upgrade.
        - '``upgrade_guard_upgrader_log`` names the saved output of kubeadm or of
          an Ansible run. The step that failed, its host and its innermost error are
          reported as the cause of an unfinished upgrade. Without the variable, Ansible''s
          ``log_path`` and openshift-ansible''s log are read if they are of this upgrade.'
        - k3s, RKE2 and kOps are read on their own terms. The new check ``rancher_config``
          reads the unit of k3s or RKE2, its ``config.yaml`` and its drop-ins. With
          no kubeconfig on the controller, the roles borrow that of a k3s or RKE2
          server.
      minor_changes:
        - A file or ConfigMap that changed after its program started gives a warning,
          unless the program reloads it.
        - A fix that runs a playbook of Kubespray or openshift-ansible names the play's
          inventory if that is the upgrader's own, and is otherwise a step by hand.
        - A warning of something that is down comes before forecasts and cordons.
        - After an upgrade of OpenShift 3, ``host_packages`` says if a host is behind
          because no repository has the target.
        - Every check that meets a broken pod or workload explains it in the same
          way, so the rollout checks now quote the pod's log and Events too. The evidence
          has the new keys ``since`` and ``said_at``.
        - Every report with a fault has a to-do list, whose tasks name every node
          and host that they cover. The page copies a whole ticket, with each fix,
          what was not checked and the command that checks again.
        - For a target that is several minors away, ``upgrade_path`` lists the hops
          and what each needs. ``addon_versions`` does the same for Cilium, cert-manager,
          Istio, Longhorn and Rook, which skip no minor.
        - 'Four new checks warn of what the target changes: ``applied_manifests``
          of objects that were last applied through a removed API, ``prometheus_rules``
          of rules that ask for a removed metric, ``volume_labels`` of pods that share
          a volume under different SELinux labels, and ``network_deprecations`` of
          kube-proxy''s IPVS mode and of ``externalIPs``.'
        - Many more faults come with the commands that mend them. On a host, these
          include a lost ``kubelet.conf``, a key that does not match its certificate,
          a wrong server in a kubeconfig, a misspelt audit level, a disabled CRI plugin
          and swap in ``/etc/fstab``. In the cluster, they include a misspelt Corefile
          or kube-proxy mode, a lost ClusterRoleBinding, etcd's folder in ``kubeadm-config``,
          and a quota, policy or dead webhook that keeps the platform's pods out.
        - On EKS, AKS and GKE, the fix for old nodes names their pools. A stalled
          OpenShift 4 update says how to go on, which later release is offered, and
          that there is no supported way back.
        - On OpenShift 3, the new check ``node_sync`` follows SDN pods that lack ``node-config.yaml``
          to the sync pod, without the hosts. ``node_config`` reports ``sync_reads_wrong_file``
          if that pod's script does not read the file that it mounts.
        - On OpenShift 4, ``cluster_operators`` says why the workload that an operator
          waits for is not up. ``cluster_version`` follows a manifest that cannot
          be applied to the webhook, API or workload behind it. ``machine_config``
          quotes the first error of the daemon's last attempt.
        - On kubeadm, the fix for a refused or misspelt flag, feature gate or kubelet
          setting is the exact edit of the node's file and of the ConfigMap that the
          next upgrade reads. Flags that kubeadm would drop come with the commands
          that store them.
        - One reading of a live cluster, and one of a host, each have an overall time
          limit. The report says so if memory ran out.
        - The JSON report has the new keys ``check_again``, and ``covers`` and ``foretold_by``
          on a finding. Its format is still 1.
        - The checks of a large live cluster take half the CPU time, and a large List
          that was saved as YAML takes less than half the memory. The playbook ``pre_upgrade``
          runs one task for each host in place of five. Python keeps the collection's
          bytecode between runs, which saves each run about half a second.
        - The checks of pools, webhooks, aggregated APIs, OLM, Services and Helm releases,
          and the comparisons of hosts' clocks, DNS and etcd, no longer take quadratic
          time. A very long line in a log no longer slows the checks that read it.
        - The examples ``guarded`` and ``report_on_failure.yml`` hand a failed upgrade's
          output to the post-check, in a file that only you can read. Under ``guarded``,
          the upgrader now writes to a pipe, with its standard error joined to its
          output.
        - The new check ``health_job`` tells from Events that kubeadm's preflight
          Job kept an upgrade from beginning.
        - The new check ``host_cgroups`` warns if a host has gone back to cgroup v1.
        - The option ``dry_run`` of ``platform_pods`` asks the API server whether
          it would admit the platform's pods. It creates nothing.
        - The report lists stuck nodes apart from those that are updating or waiting.
          It ties a finding of the pre-check that came true to its failure, and no
          longer counts it as resolved.
        - Under ansible-core 2.16 or later, the hooks of the installed collection
          run in the upgrader's own play, unless ``upgrade_guard_ansible_playbook``
          is set. Kubespray's hook runs a master's checks only on masters and etcd
          hosts.
        - While something is newly broken, a fix that would upgrade further nodes
          says to mend that first.
        - '``bootstrap_progress`` words a failed pull and a full disk as the other
          checks do, and its fixes name the host for each command.'
        - '``certificates`` reports ``not_accepted`` if the controllers die on the
          certificate of an aggregated API that counts as Available.'
        - '``component_flags`` warns if kube-proxy''s mode or range has changed since
          the baseline, or if k3s or RKE2 has lost an argument (``settings_lost``).
          It notes other changes of the stored settings.'
        - '``control_plane`` reports ``not_scheduling`` if pods wait and no scheduler
          tries to place them, also in a capture or on a managed cluster.'
        - '``kubeadm_config`` warns if the upgrade would take etcd or CoreDNS back
          to an older version.'
        - '``kubelet_edits`` also sees a local edit to a path, an address or a mode.'
        - '``pod_health`` reads the logs of the Ready kube-proxy, network plugin and
          DNS pods beneath a failing pod, and reports one that is being refused as
          ``not_working``. It also finds restarts by a liveness probe.'
        - '``regressions`` warns of a kubelet, runtime, kernel or platform image whose
          version went down (``downgraded``), of a Service that is gone (``service_gone``),
          and of an address that changed (``address_changed``).'
        - '``service_endpoints`` warns of an application''s Service whose selector
          or named port misses its Ready pods.'
        - '``upgrader_inventory`` warns of an image tag that would keep the old images,
          and of an edit in ``openshift_node_groups`` that gives a kubelet argument
          no list. ``master_config`` warns if the inventory would replace the cluster''s
          mirror or its default node selector. ``node_name`` also warns before an
          upgrade to a release below 3.10.'
      release_summary: This release stops a rolling upgrade at the first bad node,
        finds the mistakes that only a restart would set off, and can rehearse an
        upgrade with the target's own programs. Its fixes are exact steps for your
        installer, and the manual is rewritten. Playbooks, logins, baselines and reports
        of 1.0.0 and 1.1.0 keep working. Before you use it, run ``pip install -r requirements.txt``
        and apply ``examples/rbac/cluster-role.yml`` again. The porting guide lists
        each verdict that has changed, with what to do about it.
      security_fixes:
        - A finding's own message and evidence are masked, and not only what it quotes.
        - Credentials are also masked in printed lists of arguments, in Go structs,
          after ``Bearer``, in passwords with a quote, and in addresses whose password
          starts with digits.
    fragments:
      - 1.2.0.yml
    objects:
      role:
        - description: Check that this node is really back
          name: post_node
          namespace: null
        - description: Check that this node may go down now
          name: pre_node
          namespace: null
    plugins:
      lookup:
        - description: Name the hosts that have passed post\_node in this upgrade
          name: done_hosts
          namespace: null
    release_date: '2027-01-04'
