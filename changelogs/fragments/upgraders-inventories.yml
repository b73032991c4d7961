---
minor_changes:
  - >-
    The new check ``kubespray_inventory`` holds Kubespray's inventory against the cluster and against the release that will read it.
    Where a checkout of Kubespray holds the inventory, or the option ``checkout`` names one, its own assertions, defaults and checksums
    answer. It fails for what Kubespray will stop over. Give the checks any ``-e`` options that you give Kubespray.
  - >-
    ``upgrader_inventory`` warns of a floating or fixed image tag that would keep the old images, and of an edit in
    ``openshift_node_groups`` that gives a kubelet argument no list.
  - "``master_config`` warns where the inventory would replace the cluster's mirror or its default node selector."
  - "``node_name`` also warns before an upgrade to a release below 3.10."
  - "``host_etcd_version`` fails if ``etcd_version`` in the inventory would take etcd back by a minor."
  - A fix that runs a playbook of Kubespray or openshift-ansible names the play's inventory if it is the upgrader's own, and is otherwise a step by hand.
  - The fixes for OpenShift 3 back up the files that they edit, and open no editor.
  - In an upgrader's log, two more of Kubespray's errors are known, a version without a checksum and ``--limit`` without cached facts.
bugfixes:
  - "``host_etcd_version`` no longer says that Kubespray stops when ``etcd_version`` holds etcd at its minor, and names no version that Kubespray lacks."
  - "``host_packages`` no longer fails on OKD for want of the repository that openshift-ansible adds itself, and only warns if ``openshift_additional_repos`` is set."
  - The fix that upgrades one node with Kubespray runs ``facts.yml`` first, which ``--limit`` needs.
