---
ancestor: null
releases:
  1.0.0:
    release_date: "2026-12-25"
    changes:
      release_summary: >-
        The first release: read-only checks before and after an upgrade of OpenShift 3, OpenShift 4 or Kubernetes.
      major_changes:
        - The roles and playbooks ``pre_upgrade`` and ``post_upgrade`` check hosts and cluster, and compare the two
          moments through a baseline.
        - The playbook ``diagnose`` reads a live cluster, a must-gather, an Insights archive or saved objects.
        - The role and playbook ``bootstrap`` name the stage at which an OpenShift 4 installation stopped.
        - The playbook ``fleet`` checks many clusters in parallel, and writes one overview.
        - The files in ``hooks/`` check each host during an upgrade by openshift-ansible or Kubespray.
        - Reports are written as HTML, Markdown, JUnit XML and JSON, with causes before their symptoms.
        - On AWX, the verdict and the baseline pass from job to job as artifacts.
    modules:
      - name: cluster_checks
        description: Run every cluster check in one pass.
        namespace: ""
      - name: daemonset_images
        description: Check that DaemonSets' pods run the images of their templates.
        namespace: ""
      - name: fleet_member
        description: Check the cluster that an inventory host stands for, and write its report.
        namespace: ""
      - name: fleet_report
        description: Write the overview of a fleet.
        namespace: ""
      - name: host_checks
        description: Run every host check in one pass.
        namespace: ""
      - name: node_config
        description: Check that an OpenShift 3 node got its configuration.
        namespace: ""
      - name: report
        description: Join the results of the checks, link causes and write the reports.
        namespace: ""
      - name: restore_baseline
        description: Write out the baseline that an earlier job left as an artifact.
        namespace: ""
      - name: sysconfig_credentials
        description: Check that OpenShift 3's credentials survive the move to master.env.
        namespace: ""
