"""Faults planted one at a time in a real kubeadm cluster: is each foreseen, then named first, then fixed?"""

import json
import os
import re
from dataclasses import dataclass

import pytest

from tests.lab import planted
from tests.lab.kubeadm import PATIENCE, KubeadmCluster
from tests.lab.pasted import ByHand, paste
from tests.lab.process import wait_for


@dataclass(frozen=True)
class Expected:
    """Patterns for a finding's subject and message, and for its status."""

    # In the first finding of `playbook`, once the fault has bitten.
    cause: str
    # In a finding of `pre_upgrade`, while it is latent, and that finding's status.
    foreseen: str = ""
    status: str = "fail"
    # Only `post_upgrade` compares with what was before.
    playbook: str = "diagnose"


EXPECTED = {
    "kubelet_config_bad_value": Expected("best_effort", "best_effort"),
    "kubeadm_config_misspelt_flag": Expected("gc-treshold", "gc-treshold"),
    "kubelet_config_misspelt_signal": Expected("nodefs.availble.*silent on w1", "ConfigMap.*nodefs.availble"),
    "audit_policy_invalid": Expected("Metdata", "policy.yaml.*Metdata"),
    "containerd_syntax_error": Expected("config.toml|cannot parse its configuration", "config.toml"),
    "containerd_cri_disabled": Expected("disabled_plugins", "disabled_plugins"),
    "kubelet_conf_missing": Expected("^w1:/etc/kubernetes/kubelet.conf", "^w1:/etc/kubernetes/kubelet.conf"),
    "etcd_client_certificate_expired": Expected("apiserver-etcd-client.crt", "apiserver-etcd-client.crt"),
    "api_server_key_mismatch": Expected("apiserver.key", "apiserver.key"),
    "corefile_misspelt_plugin": Expected("^ConfigMap.*foward", "foward"),
    "kube_proxy_misspelt_mode": Expected("^ConfigMap.*iptabels", "iptabels"),
    "etcd_folder_moved": Expected("lost data folder /srv/etcd", "/srv/etcd", playbook="post_upgrade"),
    "quota_in_kube_system": Expected("^ResourceQuota", "^ResourceQuota"),
    "pod_security_baseline": Expected("^Namespace.*baseline", "^Namespace.*baseline"),
    "admission_policy_refuses": Expected("Policy/require-team", "Policy/require-team"),
    "coredns_binding_deleted": Expected("ClusterRoleBinding", "ClusterRoleBinding"),
    "node_left_cordoned": Expected("^Node/w1 .*cordoned"),
    "scheduler_conf_wrong_port": Expected("scheduler.conf.*6444", "scheduler.conf.*6444"),
    "kubelet_disabled": Expected("^w1:kubelet.service", "kubelet.service.*disabled", "warn"),
    "sandbox_image_gone": Expected("sandbox image", "sandbox image"),
    "dead_webhook": Expected("^Service/shop/policy", "^Service/shop/policy"),
    "firewall_before_api_server": Expected("firewall refuses port 6443"),
    "firewall_before_kubelet": Expected("firewall refuses port 10250"),
    "etcd_quota_full": Expected("quota|NOSPACE", "quota", "warn|fail"),
    "target_image_absent": Expected("cannot reach the registry", "target image.*kube-apiserver"),
    "forwarding_off": Expected("ip_forward"),
}
# The faults whose fix takes a person. Any other is cleared by its commands alone.
BY_HAND = {
    "containerd_syntax_error": ByHand(r"/etc/containerd/config\.toml", "w1", "restore /etc/containerd/config.toml"),
    "sandbox_image_gone": ByHand("pause:3.10", "w1", "import_image 1.33 pause"),
    "etcd_quota_full": ByHand("[Dd]elete", "cp1", "in_etcd 'etcdctl del --prefix /ballast/'"),
}
# Its fix lets the API server of 1.34 start, which the other faults cannot follow.
NOT_PASTED = {"target_image_absent"}
# Faults that a node's turn may leave behind, and what the gate after that node must say first.
AT_THE_GATE = {
    "cni_plugin_missing": "plugin bridge.*not in /usr/lib/cni",
    "sandbox_image_gone": "sandbox image",
    "forwarding_off": "ip_forward",
    "firewall_before_api_server": "firewall refuses port 6443",
    "firewall_before_kubelet": "firewall refuses port 10250",
    "scheduler_conf_wrong_port": "scheduler.*6444",
}
# Each takes minutes of waiting for the control plane to restart. UPGRADE_GUARD_SLOW_FAULTS=1 plants them too.
SLOW = {
    "api_server_key_mismatch",
    "etcd_client_certificate_expired",
    "etcd_folder_moved",
    "kubeadm_config_misspelt_flag",
    "scheduler_conf_wrong_port",
}


def chosen(names: list[str]) -> list[str]:
    return [name for name in names if name not in SLOW or os.environ.get("UPGRADE_GUARD_SLOW_FAULTS")]


def words(finding: dict) -> str:
    return f"{finding['subject']} {finding['message']}"


def alarms(report: dict) -> list[dict]:
    """kubeadm 1.33 installs an etcd that is older than etcd's makers ask for."""
    found = (finding for finding in report["findings"] if finding["status"] in ("fail", "error", "warn"))
    return [finding for finding in found if finding["code"] != "patch_too_old"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with KubeadmCluster(tmp_path_factory.mktemp("planted")) as cluster:
        yield cluster


def leave_no_alarm(cluster: KubeadmCluster) -> None:
    """An alarm that outlasts a fault is false. It fails that fault's test, and is cleared away for the next."""
    failures = []

    def is_quiet() -> bool:
        found = alarms(cluster.check("diagnose", "afterwards"))
        failures[:] = [words(finding) for finding in found if finding["status"] != "warn"]
        return not failures

    try:
        wait_for(is_quiet, PATIENCE / 10)
    except TimeoutError:
        planted.replace_restarted_pods(cluster)
        pytest.fail(f"The cluster is healthy again, but still has these alarms: {failures}")


def expect_a_stop_at_the_gate(cluster: KubeadmCluster, name: str) -> None:
    fault, reports = planted.FAULTS[name], cluster.folder / f"gate-{name}"
    (following,) = cluster.nodes.keys() - {fault.node}
    play = {
        "hosts": [fault.node, following],
        "gather_facts": False,
        "serial": 1,
        # Ansible by itself would then go on to the next node.
        "max_fail_percentage": 100,
        "tasks": [
            {"ansible.builtin.include_role": {"name": "upgrade_guard.cluster.pre_node"}},
            {"ansible.builtin.raw": f"touch /root/turn-{name}"},
            *planted.as_tasks(fault),
            {"ansible.builtin.include_role": {"name": "upgrade_guard.cluster.post_node"}},
        ],
    }
    try:
        run = cluster.play([play], {"upgrade_guard_report_dir": reports, "upgrade_guard_wait_timeout": 5})
    finally:
        planted.undo(cluster, fault)
    assert run.rc != 0
    assert [node.name for node in cluster.nodes.values() if (node.root / f"root/turn-{name}").exists()] == [fault.node]
    report = json.loads((reports / "hooks" / fault.node / "post_node.json").read_text())
    assert re.search(AT_THE_GATE[name], words(alarms(report)[0])), alarms(report)
    assert (report["nodes"]["failed"], report["nodes"]["untouched"]) == ([fault.node], [following])


def expect_foreseen_named_first_and_cleared(cluster: KubeadmCluster, name: str) -> None:
    fault, expected = planted.FAULTS[name], EXPECTED[name]

    def cause_if_first() -> dict | None:
        found = alarms(cluster.check(expected.playbook, name, retry_timeout=0, request_timeout=10))
        return found[0] if found and re.search(expected.cause, words(found[0])) else None

    with planted.planted(cluster, fault):
        if expected.foreseen:
            found = alarms(cluster.check("pre_upgrade", name, target_version="1.34"))
            foreseen = (one for one in found if re.search(expected.foreseen, words(one)))
            assert any(re.fullmatch(expected.status, one["status"]) for one in foreseen), found
        planted.bite(cluster, fault)
        cause = wait_for(cause_if_first, PATIENCE / 5, f"the cause of {name} to come first")
        if name not in NOT_PASTED:
            paste(cluster, cause, BY_HAND.get(name))
            planted.wait_until_cleared(cluster, fault)
    leave_no_alarm(cluster)


# Most of the time goes to waiting for restarts. So there are two classes, which two workers run on a cluster each.
class TestOneHalf:
    @pytest.mark.parametrize("name", chosen(list(EXPECTED)[1::2]))
    def test_a_fault_is_foreseen_named_first_and_cleared_by_its_fix(self, cluster, name):
        expect_foreseen_named_first_and_cleared(cluster, name)


class TestOtherHalf:
    def test_every_fault_is_planted(self):
        assert {*EXPECTED, *AT_THE_GATE} == planted.FAULTS.keys()

    @pytest.mark.parametrize("name", AT_THE_GATE)
    def test_a_broken_node_stops_the_play_at_its_gate(self, cluster, name):
        expect_a_stop_at_the_gate(cluster, name)

    @pytest.mark.parametrize("name", chosen(list(EXPECTED)[::2]))
    def test_a_fault_is_foreseen_named_first_and_cleared_by_its_fix(self, cluster, name):
        expect_foreseen_named_first_and_cleared(cluster, name)
