"""Lines of kubeadm and of Ansible, which only an upgrader's saved output holds."""

from __future__ import annotations

from .signature import Program, do

_prints = Program.UPGRADER.prints

ROWS = (
    _prints(
        "health_job",
        "kubeadm, phases/upgrade/health.go",
        r"\[ERROR CreateJob\]",
        "kubeadm's Job upgrade-health-check did not finish in time, so it changed nothing.",
        do(
            "The Events say where its pod ran, or why it did not. It needs a schedulable node that can start it soon.",
            "{cli} get events -n kube-system | grep upgrade-health-check",
        ),
    ),
    _prints(
        "masters_not_ready",
        "kubeadm, phases/upgrade/health.go",
        r"\[ERROR (?:ControlPlane|Master)NodesReady\]",
        "kubeadm upgrades nothing while a control-plane node is not Ready.",
        do("Bring that node back, or delete its Node if the machine is gone for good.", "{cli} get nodes"),
    ),
    _prints(
        "static_pod_not_restarted",
        "kubeadm, util/apiclient/wait.go",
        r"static Pod hash for component (?P<component>[\w-]+) on Node \S+ did not change",
        "The kubelet did not bring up {component} from its new manifest.",
        do(
            "See why in the kubelet's log. If that shows no error, and the upgrade does not change the image of "
            "{component}, the new manifest makes the same pod and kubeadm waits in vain. For etcd, then give kubeadm "
            "--etcd-upgrade=false.",
            on_node=["journalctl -u {unit} -n 200 --no-pager"],
        ),
        symptom=True,
    ),
    _prints(
        "undefined_variable",
        "Ansible, its templates",
        r"'(?P<variable>\w{1,100})' is undefined",
        "The playbook needs the variable {variable}, which nothing sets.",
        do("Set {variable} in the inventory. Compare the inventory with the sample of the upgrader's new release."),
    ),
    _prints(
        "version_without_checksum",
        "Kubespray, roles/kubespray_defaults/defaults/main/download.yml",
        (r"_checksums\[", r"has no attribute '(?P<version>v?\d{1,3}\.\d{1,3}\.\d{1,3})'"),
        "This release of Kubespray has no checksum for the version {version}.",
        do(
            "Remove the variable that pins {version} from the inventory, or set it to a version in Kubespray's "
            "checksums.yml. From Kubespray 2.28, versions have no leading v."
        ),
    ),
    _prints(
        "limit_without_facts",
        "Kubespray, roles/kubernetes/preinstall/tasks/0040-verify-settings.yml",
        r"Kubespray does not support '--limit' without a populated facts cache",
        "With --limit, Kubespray needs the facts of the other hosts in its cache.",
        do("Run Kubespray's playbooks/facts.yml with the same inventory, and without --limit."),
    ),
    _prints(
        "not_a_list",
        "Ansible, executor/task_executor.py",
        r"Invalid data passed to 'loop', it requires a list|The `loop` value must resolve to a 'list'",
        "The task needs a list, and a variable gives it something else.",
        do(
            "Find the variable that the task loops over, and write it as the upgrader's new release does in its sample."
        ),
    ),
)
