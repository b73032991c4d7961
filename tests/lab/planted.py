"""Faults to plant in the kubeadm cluster. Each starts from a healthy cluster at 1.33, and leaves one behind.

The scripts are bash, with the functions of molecule/kubeadm/root/usr/local/lib/planted.sh.
"""

import contextlib
import shlex
from dataclasses import dataclass

from tests.lab.kubeadm import PATIENCE, KubeadmCluster, Node

FUNCTIONS = "/usr/local/lib/planted.sh"


class OnMaster(str):
    """A script that runs on the first master, whichever node has the fault."""


@dataclass(frozen=True, kw_only=True)
class Fault:
    """Scripts for `node`. `bitten` and `healthy` are conditions.

    `plant` does no harm yet, and is empty for a fault that is never latent. `bite` does what an upgrade would.
    `undo` works at any point after `plant`, and after a repair by other means.
    """

    node: str
    plant: str = ""
    bite: str
    reboots: bool = False
    bitten: str
    undo: tuple[str, ...]
    healthy: str
    # A condition that holds once the next upgrade would not bring the fault back.
    source_mended: str = ""
    # What then runs before `undo`, to spare that a restart.
    after_repair: str = ""


PKI = "/etc/kubernetes/pki"
KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
CONTAINERD_CONFIG = "/etc/containerd/config.toml"
WORKER_RUNS_PODS = OnMaster("worker_runs_pods")
TO_API_SERVER = "OUTPUT -p tcp --dport 6443 -j DROP"
TO_KUBELET = "INPUT -p tcp --dport 10250 -j REJECT --reject-with tcp-reset"


def _api_server_fault(paths: str, plant: str, bitten: str) -> Fault:
    """A fault in files that the API server needs to start. A repair may replace both files of a pair."""
    return Fault(
        node="cp1",
        plant=plant,
        bite="renew kube-apiserver",
        bitten=f"{bitten} && ! api_serves",
        # A pair that was made anew stays.
        after_repair=f"rm -rf $kept$manifests $kept{PKI}",
        undo=(f"for one in {paths}; do restore $one; done; restore $manifests/kube-apiserver.yaml",),
        healthy="api_serves && static_pod_is_ready kube-apiserver",
    )


def _admission_fault(plant: str, refusal: str, undo: str) -> Fault:
    """A rule that refuses kube-proxy's next pod."""
    return Fault(
        node="cp1",
        plant=f"{plant}; while proxy_is_admitted; do sleep 0.5; done",
        bite="system rollout restart daemonset/kube-proxy",
        bitten=f"event_has daemonset/kube-proxy 'FailedCreate.*{refusal}'",
        undo=(undo, "recreate_proxy"),
        healthy="rolled_out daemonset/kube-proxy",
    )


def _addon_fault(workload: str, changed: str, plant: str, bitten: str) -> Fault:
    """A fault in an object that the new pods of an add-on need."""
    return Fault(
        node="cp1",
        plant=plant,
        bite=f"system rollout restart {workload}",
        bitten=bitten,
        undo=(f"restore_object {changed}; system rollout restart {workload}",),
        healthy=f"rolled_out {workload}",
    )


FAULTS = {
    "kubelet_config_bad_value": Fault(
        node="w1",
        plant=f"edit {KUBELET_CONFIG} '$a topologyManagerPolicy: best_effort'",
        bite="systemctl restart kubelet",
        bitten="kubelet_died_of best_effort",
        undo=(f"restore {KUBELET_CONFIG}; systemctl restart kubelet",),
        healthy=WORKER_RUNS_PODS,
    ),
    "kubeadm_config_misspelt_flag": Fault(
        node="cp1",
        plant=r"edit_object configmap/kubeadm-config "
        r"""'s/^\( *\)- name: node-monitor-period$/\1- name: terminated-pod-gc-treshold\n\1  value: "100"\n&/'""",
        bite="fetch_kubeadm_config; render kube-controller-manager control-plane controller-manager",
        bitten="log_has kube-controller-manager 'unknown flag: --terminated-pod-gc-treshold'",
        source_mended="fetch_kubeadm_config; grep terminated-pod-gc-threshold /root/stored.yaml",
        undo=("restore_object configmap/kubeadm-config; restore $manifests/kube-controller-manager.yaml",),
        healthy="task_of kube-controller-manager && static_pod_is_ready kube-controller-manager"
        " && ! system get pods -l component=kube-controller-manager -o yaml | grep -e --terminated-pod-gc-treshold",
    ),
    "kubelet_config_misspelt_signal": Fault(
        node="w1",
        plant=OnMaster("edit_object configmap/kubelet-config s/nodefs.available/nodefs.availble/"),
        bite=f"keep {KUBELET_CONFIG}; kubeadm upgrade node phase kubelet-config; systemctl restart kubelet",
        bitten="kubelet_died_of nodefs.availble",
        source_mended=OnMaster("system get configmap kubelet-config -o yaml | grep nodefs.available"),
        undo=(
            OnMaster("restore_object configmap/kubelet-config"),
            f"restore {KUBELET_CONFIG}; rm -rf /etc/kubernetes/tmp; systemctl restart kubelet",
        ),
        healthy=WORKER_RUNS_PODS,
    ),
    "audit_policy_invalid": _api_server_fault(
        "/etc/kubernetes/audit/policy.yaml",
        plant="edit /etc/kubernetes/audit/policy.yaml 's/level: None/level: Metdata/'",
        bitten="log_has kube-apiserver 'loading audit policy file'",
    ),
    "containerd_syntax_error": Fault(
        node="w1",
        plant=f'edit {CONTAINERD_CONFIG} \'s/^  bin_dir = .*[^"]/&" "/\'',
        bite="systemctl restart containerd || true",
        bitten="journal_has containerd 'failed to load TOML'",
        undo=(f"restore {CONTAINERD_CONFIG}; systemctl restart containerd kubelet",),
        healthy=WORKER_RUNS_PODS,
    ),
    "containerd_cri_disabled": Fault(
        node="w1",
        plant=f"""edit {CONTAINERD_CONFIG} '1a disabled_plugins = ["io.containerd.grpc.v1.cri"]'""",
        bite="systemctl restart containerd; systemctl restart kubelet",
        bitten="kubelet_died_of 'unknown service runtime.v1.RuntimeService'",
        undo=(f"restore {CONTAINERD_CONFIG}; systemctl restart containerd; systemctl restart kubelet",),
        healthy=WORKER_RUNS_PODS,
    ),
    "kubelet_conf_missing": Fault(
        node="w1",
        plant="remove /etc/kubernetes/kubelet.conf",
        bite="systemctl restart kubelet",
        bitten="kubelet_died_of 'kubelet.conf: no such file'",
        undo=("restore /etc/kubernetes/kubelet.conf; systemctl restart kubelet",),
        healthy=WORKER_RUNS_PODS,
    ),
    "etcd_client_certificate_expired": _api_server_fault(
        f"{PKI}/apiserver-etcd-client.{{crt,key}}",
        plant=f"keep {PKI}/apiserver-etcd-client.key; expire {PKI}/apiserver-etcd-client {PKI}/etcd/ca",
        bitten="log_has kube-apiserver 'tls: (expired|bad) certificate'",
    ),
    "api_server_key_mismatch": _api_server_fault(
        f"{PKI}/apiserver.{{crt,key}}",
        plant=f"keep {PKI}/apiserver.crt; keep {PKI}/apiserver.key; "
        f"openssl genrsa -traditional -out {PKI}/apiserver.key 2048",
        bitten="log_has kube-apiserver 'command failed.*private key does not match public key'",
    ),
    "corefile_misspelt_plugin": _addon_fault(
        "deployment/coredns",
        "configmap/coredns",
        plant="edit_object configmap/coredns 's/forward /foward /'",
        bitten="pods_log_has kube-dns 'Unknown directive .foward'",
    ),
    "kube_proxy_misspelt_mode": _addon_fault(
        "daemonset/kube-proxy",
        "configmap/kube-proxy",
        plant="""edit_object configmap/kube-proxy 's/^    mode: ""/    mode: iptabels/'""",
        bitten="pods_log_has kube-proxy iptabels",
    ),
    # The manifest is edited to match, and kubeadm-config is not. So the upgrade starts etcd on an empty folder.
    # The API server is stopped too: the kubelet would wait a minute for its answer before it started etcd.
    "etcd_folder_moved": Fault(
        node="cp1",
        plant="fetch_kubeadm_config; keep_object configmap/kubeadm-config; "
        "stop_static_pods kube-apiserver etcd; mv /var/lib/etcd /srv/etcd; "
        "sed 's|path: /var/lib/etcd$|path: /srv/etcd|' $kept$manifests/etcd.yaml >/root/edited; "
        "mv /root/edited $manifests/etcd.yaml; restore $manifests/kube-apiserver.yaml",
        bite="stop_static_pods kube-apiserver; render etcd etcd local; restore $manifests/kube-apiserver.yaml",
        bitten="test -d /var/lib/etcd/member && kubectl get nodes 2>&1 | grep Forbidden",
        source_mended="fetch_kubeadm_config; grep 'dataDir: /srv/etcd' /root/stored.yaml",
        undo=(
            "stop_static_pods kube-apiserver etcd",
            "if test -d /srv/etcd; then rm -rf /var/lib/etcd; mv /srv/etcd /var/lib/etcd; fi",
            "restore $manifests/etcd.yaml; restore $manifests/kube-apiserver.yaml",
            "until api_serves; do sleep 1; done; restore_object configmap/kubeadm-config",
        ),
        # The API shows the old pod for up to a minute.
        healthy="api_serves && static_pod_is_ready etcd && worker_runs_pods && test "
        "$(system get pod etcd-cp1 -o yaml | grep -c /srv/etcd) = $(grep -c /srv/etcd $manifests/etcd.yaml)",
    ),
    "quota_in_kube_system": _admission_fault(
        plant="system create quota compute --hard=requests.cpu=8",
        refusal="failed quota",
        undo="system delete quota compute --ignore-not-found",
    ),
    "pod_security_baseline": _admission_fault(
        plant="kubectl label namespace kube-system pod-security.kubernetes.io/enforce=baseline",
        refusal="violates PodSecurity",
        undo="kubectl label namespace kube-system pod-security.kubernetes.io/enforce-",
    ),
    "admission_policy_refuses": _admission_fault(
        plant="kubectl apply --filename /etc/lab/team-policy.yaml",
        refusal="require-team",
        undo="kubectl delete --ignore-not-found --filename /etc/lab/team-policy.yaml",
    ),
    "coredns_binding_deleted": _addon_fault(
        "deployment/coredns",
        "clusterrolebinding/system:coredns",
        plant="keep_object clusterrolebinding/system:coredns; kubectl delete clusterrolebinding system:coredns",
        bitten="pods_log_has kube-dns forbidden && system get pods -l k8s-app=kube-dns | grep '0/1 *Running'",
    ),
    "node_left_cordoned": Fault(
        node="w1",
        bite=OnMaster("kubectl cordon w1"),
        bitten=OnMaster("kubectl get node w1 | grep SchedulingDisabled"),
        undo=(OnMaster("kubectl uncordon w1"),),
        healthy=OnMaster("kubectl get node w1 | grep ' Ready '"),
    ),
    "scheduler_conf_wrong_port": Fault(
        node="cp1",
        plant="edit /etc/kubernetes/scheduler.conf s/:6443$/:6444/",
        bite="renew kube-scheduler",
        bitten="log_has kube-scheduler '6444.*connection refused' && system get pods -l lab=renewed | grep 0/1",
        undo=("restore /etc/kubernetes/scheduler.conf; restore $manifests/kube-scheduler.yaml",),
        healthy="static_pod_is_ready kube-scheduler",
    ),
    "kubelet_disabled": Fault(
        node="w1",
        plant="systemctl disable kubelet",
        source_mended="systemctl is-enabled kubelet",
        bite="sync",
        reboots=True,
        bitten="systemctl is-active multi-user.target && ! systemctl is-active kubelet",
        undo=("systemctl enable --now kubelet",),
        healthy=WORKER_RUNS_PODS,
    ),
    "sandbox_image_gone": Fault(
        node="w1",
        plant="remove_image 'pause:3.10$'",
        bite=OnMaster("system delete $(worker_proxy)"),
        bitten=OnMaster("event_has $(worker_proxy) 'failed to get sandbox image'"),
        undo=("import_image 1.33 pause", OnMaster("system delete $(worker_proxy)")),
        healthy=WORKER_RUNS_PODS,
    ),
    "dead_webhook": _admission_fault(
        plant="kubectl apply --filename /etc/lab/dead-webhook.yaml",
        refusal="failed calling webhook",
        undo="kubectl delete --ignore-not-found --filename /etc/lab/dead-webhook.yaml",
    ),
    "firewall_before_api_server": Fault(
        node="w1",
        bite=f"iptables -I {TO_API_SERVER}",
        bitten=OnMaster("kubectl get node w1 | grep NotReady"),
        undo=(f"iptables -D {TO_API_SERVER} || true; systemctl restart kubelet",),
        healthy=OnMaster("kubectl get node w1 | grep ' Ready ' && worker_runs_pods"),
    ),
    "firewall_before_kubelet": Fault(
        node="w1",
        bite=f"iptables -I {TO_KUBELET}",
        bitten=OnMaster("system logs $(worker_proxy) 2>&1 | grep '10250.*connection refused'"),
        undo=(f"iptables -D {TO_KUBELET} || true",),
        healthy=WORKER_RUNS_PODS,
    ),
    "etcd_quota_full": Fault(
        node="cp1",
        plant="fill_etcd 84",
        bite="fill_etcd 110",
        bitten="in_etcd 'etcdctl alarm list' | grep NOSPACE",
        undo=("empty_etcd",),
        healthy="system annotate --overwrite serviceaccount default written=$RANDOM",
    ),
    "target_image_absent": Fault(
        node="cp1",
        plant="remove_image kube-apiserver:v1.34",
        bite="upgrade_api_server",
        bitten="journal_has kubelet 'ErrImagePull.*kube-apiserver' && ! api_serves",
        undo=("restore $manifests/kube-apiserver.yaml; import_image 1.34 kube-apiserver",),
        healthy="api_serves && static_pod_is_ready kube-apiserver",
    ),
    "cni_plugin_missing": Fault(
        node="w1",
        plant="remove /usr/lib/cni/bridge",
        bite=OnMaster("kubectl apply --filename /etc/lab/cart.yaml"),
        bitten=OnMaster(
            "kubectl -n shop describe pods -l app=cart | grep 'FailedCreatePodSandBox.*failed to find plugin'"
        ),
        undo=(
            "restore /usr/lib/cni/bridge",
            OnMaster("kubectl delete --ignore-not-found --cascade=foreground --filename /etc/lab/cart.yaml"),
        ),
        healthy=OnMaster("! kubectl -n shop get pods -l app=cart | grep ContainerCreating"),
    ),
    "forwarding_off": Fault(
        node="w1",
        bite="sysctl -w net.ipv4.ip_forward=0",
        bitten="grep 0 /proc/sys/net/ipv4/ip_forward",
        undo=("sysctl -w net.ipv4.ip_forward=1",),
        healthy="grep 1 /proc/sys/net/ipv4/ip_forward",
    ),
}


def plant(cluster: KubeadmCluster, fault: Fault) -> None:
    """Plant the fault, and see that it does no harm yet."""
    if fault.plant:
        _run(cluster, fault, fault.plant)
        wait_until_healthy(cluster, fault)


def bite(cluster: KubeadmCluster, fault: Fault) -> None:
    """Set off a planted fault, and wait until it shows."""
    _run(cluster, fault, "touch $kept/bite")
    _run(cluster, fault, fault.bite)
    if fault.reboots:
        cluster.nodes[fault.node].reboot()
    _wait(cluster, fault, fault.bitten)


def undo(cluster: KubeadmCluster, fault: Fault) -> None:
    for script in fault.undo:
        _run(cluster, fault, script)
    wait_until_healthy(cluster, fault)


def wait_until_healthy(cluster: KubeadmCluster, fault: Fault) -> None:
    """Wait for what the fault breaks to work, and then for the whole cluster."""
    _wait(cluster, fault, fault.healthy)
    cluster.wait_until_healthy()


def wait_until_cleared(cluster: KubeadmCluster, fault: Fault) -> None:
    """After a repair by other means. If that has not worked, `undo` still may."""
    try:
        wait_until_healthy(cluster, fault)
    finally:
        for node in cluster.nodes.values():
            node.stuck = False
    for script in filter(None, (fault.source_mended, fault.after_repair)):
        _run(cluster, fault, script)


@contextlib.contextmanager
def planted(cluster: KubeadmCluster, fault: Fault):
    """Plant a fault for a while. Whatever the test finds, the next one gets a healthy cluster."""
    try:
        plant(cluster, fault)
        yield
    finally:
        undo(cluster, fault)


def as_tasks(fault: Fault) -> list[dict]:
    """Tasks that plant the fault and wait until it has bitten, in the turn of its node."""

    def task(script: str, of: str) -> dict:
        return {
            "ansible.builtin.raw": shlex.join(["bash", "-ec", f". {FUNCTIONS}; {script}"]),
            "delegate_to": "cp1" if isinstance(of, OnMaster) else fault.node,
            "when": f"inventory_hostname == '{fault.node}'",
        }

    bite = task(f"touch $kept/bite; {fault.bite}", fault.bite)
    bitten = task(f"until {{ {fault.bitten}; }}; do sleep 1; ((SECONDS < {PATIENCE // 2})); done", fault.bitten)
    return [task(fault.plant, fault.plant), bite, bitten] if fault.plant else [bite, bitten]


def replace_restarted_pods(cluster: KubeadmCluster) -> None:
    """Give the control plane new pods, which have no crashes on record."""
    programs = "kube-controller-manager kube-scheduler kube-apiserver"
    cluster.master.run(f". {FUNCTIONS}; for one in {programs}; do renew $one; done; rm -r $kept$manifests")
    cluster.master.wait_until(f". {FUNCTIONS}; (for one in {programs}; do static_pod_is_ready $one || exit; done)")
    cluster.wait_until_healthy()


def _node(cluster: KubeadmCluster, fault: Fault, script: str) -> Node:
    return cluster.master if isinstance(script, OnMaster) else cluster.nodes[fault.node]


def _run(cluster: KubeadmCluster, fault: Fault, script: str) -> None:
    _node(cluster, fault, script).run(f". {FUNCTIONS}; {script}")


def _wait(cluster: KubeadmCluster, fault: Fault, condition: str) -> None:
    _node(cluster, fault, condition).wait_until(f". {FUNCTIONS}; {condition}")
