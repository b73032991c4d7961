"""A real kubeadm cluster through one real upgrade, and then through faults.

The tests share the cluster and run in order. Each fault's first finding must be its cause, and its fix must clear it.
"""

import pytest

from tests.lab.kubeadm import MANIFESTS, PATIENCE, KubeadmCluster, Node
from tests.lab.pasted import paste
from tests.lab.planted import FUNCTIONS
from tests.lab.process import wait_for

# 1.33 knows it, and 1.34 does not.
GATE = "DevicePluginCDIDevices"
SCHEDULER = f"{MANIFESTS}/kube-scheduler.yaml"
SCHEDULER_IMAGE = "kubectl -n kube-system get pod kube-scheduler-cp1 -o jsonpath={.spec.containers[0].image}"
KUBELET_DIED = "systemctl show kubelet --property=SubState | grep auto-restart"
KUBELET_SERVES = "curl --fail http://127.0.0.1:10248/healthz"


def failures(report: dict) -> list[dict]:
    return [finding for finding in report["findings"] if finding["status"] in ("fail", "error")]


def codes(report: dict) -> set[str]:
    return {f"{finding['check']}:{finding['code']}" for finding in report["findings"]}


def cause(report: dict, node: Node, *words: str) -> dict:
    """The first finding, which must fail, be about that node and hold those words."""
    first = report["findings"][0]
    assert (first["status"], first["nodes"]) == ("fail", [node.name]), first
    assert [word for word in words if word not in first["message"]] == [], first["message"]
    return first


def explained(report: dict) -> bool:
    """Whether every other failure is shown as a symptom."""
    return all(finding["caused_by"] for finding in failures(report)[1:])


def after(cluster: KubeadmCluster, **variables: object) -> dict:
    return cluster.check("post_upgrade", target_version="1.34", **variables)


def fix(cluster: KubeadmCluster, node: Node, finding: dict, playbook: str = "post_upgrade") -> None:
    """Run the printed fix, and see the finding go."""
    node.run(finding["remedy"])

    def is_gone() -> bool:
        report = cluster.check(playbook, only=finding["check"], target_version="1.34")
        return finding["id"] not in [other["id"] for other in report["findings"]] and report["verdict"] != "error"

    wait_for(is_gone, PATIENCE / 5, f"the fix to clear {finding['id']}")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with KubeadmCluster(tmp_path_factory.mktemp("kubeadm")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def healthy(cluster):
    return cluster.step("converge").report("pre_upgrade")


@pytest.fixture(scope="module")
def planted(cluster, healthy):
    """The pre-check of three faults that do no harm until the upgrade, which then goes ahead regardless."""
    master = cluster.master
    cluster.check("pre_upgrade", "no-target")
    master.add_flags("kube-apiserver", "--oidc-issuer-url=https://login.example.com", "--oidc-client-id=kubernetes")
    master.wait_until("kubectl -n kube-system get pod kube-apiserver-cp1 -o yaml | grep oidc")
    cluster.worker.run(f"echo KUBELET_EXTRA_ARGS=--feature-gates={GATE}=true >/etc/default/kubelet")
    cluster.wait_until_healthy()
    master.run(f"cp {SCHEDULER} {SCHEDULER}.bak")
    return cluster.check("pre_upgrade", "planted", target_version="1.34")


@pytest.fixture(scope="module")
def waiting(cluster, planted):
    """post_upgrade with kubeadm's admin login, started before the upgrade, against the healthy baseline."""
    process = cluster.start("verify")
    assert any("Waiting" in line for line in process.stdout), "post_upgrade did not wait"
    return process


def test_the_healthy_cluster_passes(healthy):
    # kubeadm 1.33 installs an etcd that is older than etcd's makers ask for.
    assert codes(healthy) == {"etcd_version:patch_too_old"}
    assert failures(healthy) == []
    assert [row["examined"] for row in healthy["checks"] if row["id"] == "cluster_dns"] == [3, 3]


def test_swap_is_foreseen_and_kills_the_kubelet_at_its_next_restart(cluster):
    worker = cluster.worker
    with cluster.fault(worker, r"printf '/swap.img\tfile\t2097148\t0\t-2\n' >>/var/lib/lab/swaps", "swapoff -a"):
        cause(cluster.check("pre_upgrade", "swap", target_version="1.34"), worker, "Swap is on")
        worker.run(f"{KUBELET_SERVES}; systemctl restart kubelet")
        worker.wait_until(KUBELET_DIED)
        report = cluster.check("diagnose")
        assert "host_services:inactive" in codes(report)
        assert explained(report)
        fix(cluster, worker, cause(report, worker, "Swap is on"), "diagnose")
        worker.wait_until(KUBELET_SERVES)


@pytest.mark.parametrize(("word", "node"), [("--oidc-issuer-url", "cp1"), (".yaml.bak", "cp1"), (GATE, "w1")])
def test_the_fault_is_foreseen(planted, word, node):
    assert [finding["nodes"] for finding in failures(planted) if word in finding["message"]] == [[node]]


def test_the_copy_of_a_manifest_keeps_the_old_scheduler_running(cluster, waiting):
    master, upgrade = cluster.master, cluster.start("side-effect", LAB_NODES="cp1")
    try:
        master.wait_until(f"grep v1.34 {MANIFESTS}/kube-apiserver.yaml")
        # By then the kubelet has read the new manifest several times over.
        replaced = f"grep v1.34 {SCHEDULER} && (($(date +%s) - $(stat --format %Z {SCHEDULER}) > 10))"
        master.wait_until(f"{replaced} && {SCHEDULER_IMAGE} | grep v1.33")
        cluster.wait_for_leader("kube-controller-manager")
        fix(cluster, master, cause(after(cluster), master, ".yaml.bak"))
    finally:
        master.run(f"rm -f {SCHEDULER}.bak")
        assert cluster.ansible.finish(upgrade, PATIENCE).rc == 0


def test_a_worker_left_behind_fails_without_a_target(cluster):
    cluster.master.wait_until("kubectl get node cp1 | grep ' Ready .*v1.34'")
    report = cluster.check("post_upgrade", "no-target")
    behind = [finding for finding in failures(report) if finding["check"] == "version_skew"]
    assert [finding["nodes"] for finding in behind] == [["w1"]]


def test_the_removed_gate_kills_the_upgraded_kubelet(cluster):
    worker = cluster.worker
    cluster.step("side-effect", LAB_NODES="w1")
    with cluster.fault(worker, "true", f"sed -i /{GATE}/d /etc/default/kubelet; systemctl restart kubelet"):
        cluster.wait_until_down(worker)
        report = after(cluster)
        cause(report, worker, GATE, "/etc/default/kubelet")
        assert {"host_services:inactive", "node_health:not_ready"} <= codes(report)
        assert explained(report)


def test_the_post_check_waited_through_it_all(cluster, waiting):
    run = cluster.ansible.finish(waiting, PATIENCE)
    assert (run.rc, failures(run.report("post_upgrade"))) == (0, [])


def test_kubeadm_dropped_the_flags_that_were_added_by_hand(cluster):
    assert "oidc" not in cluster.master.run(f"cat {MANIFESTS}/kube-apiserver.yaml")
    cause(cluster.check("post_upgrade", "planted"), cluster.master, "--oidc-issuer-url")


def test_a_half_upgraded_master_is_finished_by_its_fix(cluster):
    """As a `kubeadm upgrade apply` leaves it that was cut off before the scheduler."""
    master, old = cluster.master, "$(ctr -n k8s.io images list -q | sed -n 's/.*kube-scheduler:\\(v1.33.*\\)/\\1/p')"
    master.run(
        f'. {FUNCTIONS}; edit {SCHEDULER} "s/v1.34.*/{old}/"; edit_object configmap/kubeadm-config "s/v1.34.*/{old}/"'
    )
    master.wait_until(f"{SCHEDULER_IMAGE} | grep v1.33")
    cluster.wait_until_healthy()
    paste(cluster, cause(after(cluster), master, "has not reached", "scheduler"))
    master.wait_until(f"{SCHEDULER_IMAGE} | grep v1.34")
    cluster.wait_until_healthy()


def test_a_worker_that_does_not_forward(cluster):
    worker = cluster.worker
    with cluster.fault(worker, "sysctl -w net.ipv4.ip_forward=0", "sysctl -w net.ipv4.ip_forward=1"):
        fix(cluster, worker, cause(after(cluster), worker, "net.ipv4.ip_forward"))


def test_a_dns_port_that_leads_nowhere(cluster):
    patch = """kubectl -n kube-system patch service kube-dns --type=json \
        -p '[{"op": "replace", "path": "/spec/ports/0/targetPort", "value": %s}]'"""
    refused = "iptables -S | grep 'kube-dns:dns has no endpoints'"
    with cluster.fault(cluster.master, patch % '"dns-tcp"', patch % 53):
        for node in (cluster.master, cluster.worker):
            node.wait_until(refused)
        report = after(cluster)
        first, *rest = failures(report)
        assert first["id"] == "service_endpoints:port_unserved:Service/kube-system/kube-dns"
        assert [(found["code"], found["caused_by"]) for found in rest] == [("service_silent", first["id"])] * 2
        fix(cluster, cluster.master, first)


def test_a_rollout_that_waits_for_a_terminating_pod_is_not_stuck(cluster):
    master, kubectl = cluster.master, "kubectl -n kube-system"
    remove = f"{kubectl} delete deployment router; {kubectl} delete pods -l app=router --force"
    with cluster.fault(master, f"{kubectl} apply -f /etc/lab/router.yaml", remove):
        master.wait_until(f"{kubectl} rollout status deployment/router --timeout=5s")
        master.run(f"{kubectl} set env deployment/router RELEASE=2")
        master.wait_until(f"{kubectl} get pods -l app=router -o yaml | grep Unschedulable")
        assert {finding["code"] for finding in after(cluster)["findings"]} == {"in_progress", "no_baseline"}


def test_a_kubelet_that_was_not_restarted_after_its_package(cluster):
    worker, install = cluster.worker, "dpkg -i /releases/{}/apt/kubelet.deb"
    with cluster.fault(worker, f"{install.format('1.33')}; systemctl restart kubelet", "systemctl restart kubelet"):
        cluster.master.wait_until("kubectl get node w1 | grep ' Ready .*v1.33'")
        worker.run(install.format("1.34"))
        report = after(cluster)
        assert explained(report)
        fix(cluster, worker, cause(report, worker, "restart"))
        cluster.master.wait_until("kubectl get node w1 | grep ' Ready .*v1.34'")


def test_a_runtime_that_is_down(cluster):
    worker = cluster.worker
    with cluster.fault(worker, "systemctl stop containerd", "systemctl start containerd"):
        cluster.wait_until_down(worker)
        report = after(cluster)
        assert explained(report)
        fix(cluster, worker, cause(report, worker, "containerd"))


def test_a_node_without_a_cni_configuration(cluster):
    worker, path = cluster.worker, "/etc/cni/net.d/10-bridge.conflist"
    with cluster.fault(worker, f"mv {path} /root/cni", f"cp /root/cni {path}"):
        cluster.wait_until_down(worker)
        assert "/etc/cni/net.d" in cause(after(cluster), worker, "no CNI configuration")["remedy"]


def test_a_manifest_that_does_not_parse(cluster):
    master = cluster.master
    indent_with_a_tab = rf"cp {SCHEDULER} /root/good; sed 's/^    - --leader/\t- --leader/' /root/good >{SCHEDULER}"
    with cluster.fault(master, indent_with_a_tab, f"cp /root/good {SCHEDULER}"):
        master.wait_until("kubectl -n kube-system get pod kube-scheduler-cp1 2>&1 | grep NotFound")
        report = after(cluster)
        cause(report, master, SCHEDULER, "not valid YAML near line")
        assert explained(report)


def test_a_silent_kubelet_is_no_lost_quorum(cluster):
    master = cluster.master
    with cluster.fault(master, "systemctl stop kubelet", "systemctl start kubelet"):
        master.wait_until("kubectl -n kube-system wait --for=condition=Ready=false --timeout=5s pod/etcd-cp1")
        report = after(cluster)
        assert "etcd_health:quorum_lost" not in codes(report)
        assert explained(report)
        fix(cluster, master, cause(report, master, "kubelet.service"))


def test_a_reboot_is_no_crash_loop(cluster):
    cluster.master.reboot()
    # The pods' status is that of before the reboot until the kubelet has reported on their new containers.
    cluster.master.wait_until("kubectl -n kube-system get pod etcd-cp1 -o yaml | grep 'reason: Unknown'")
    assert [finding for finding in after(cluster)["findings"] if finding["code"] == "crash_loop"] == []
    assert failures(after(cluster, wait_timeout=PATIENCE // 2)) == []


def test_with_the_api_server_down_the_hosts_name_its_removed_gate(cluster):
    master = cluster.master
    master.add_flags("kube-apiserver", f"--feature-gates={GATE}=true")
    master.wait_until(f"grep -r 'unrecognized feature gate: {GATE}' /var/log/pods")
    report = after(cluster, retry_timeout=0)
    cause(report, master, GATE, f"{MANIFESTS}/kube-apiserver.yaml")
    assert any(f"unrecognized feature gate: {GATE}" in finding["message"] for finding in failures(report))
