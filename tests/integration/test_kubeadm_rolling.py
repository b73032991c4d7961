"""examples/upgrade/kubeadm.yml, as it is shipped, on a real cluster with three masters and stacked etcd."""

import json

import pytest

from tests.lab import ROOT
from tests.lab.kubeadm import MANIFESTS, PATIENCE, KubeadmCluster

NODES = ["cp1", "cp2", "cp3", "w1"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with KubeadmCluster(tmp_path_factory.mktemp("rolling"), masters=3) as cluster:
        yield cluster


def test_a_healthy_rolling_upgrade_stops_nowhere(cluster):
    offered = cluster.master.run("apt-cache show --no-all-versions kubeadm | sed -n 's/^Version: //p'")
    release = offered.partition("-")[0]
    variables = {"upgrade_guard_target_version": release, "kubeadm_upgrade_options": "{{ lab_preflight }}"}

    run = cluster.play(ROOT / "examples/upgrade/kubeadm.yml", variables, timeout=6 * PATIENCE)

    assert run.rc == 0
    nodes = json.loads(cluster.master.run("kubectl get nodes --output json"))["items"]
    states = [(node["status"]["nodeInfo"]["kubeletVersion"], node["spec"].get("unschedulable")) for node in nodes]
    assert states == [(f"v{release}", None)] * len(NODES)
    order = run.report("hooks/w1/post_node")["nodes"]["done"]
    assert (sorted(order), order[-1]) == (NODES, "w1")
    for turn, node in enumerate(order, 1):
        progress = {"done": order[:turn], "failed": [], "under_way": [], "untouched": order[turn:]}
        assert run.report(f"hooks/{node}/post_node")["nodes"] == progress
    assert "SUCCESS" in (cluster.folder / f"upgrade-guard/hooks/{order[0]}/kubeadm.log").read_text()
    assert run.report("post_upgrade")["blocked"] is False


def test_the_upgraded_cluster_is_ready_for_the_next_upgrade(cluster):
    findings = cluster.check("pre_upgrade", "next")["findings"]
    alarms = [finding for finding in findings if finding["status"] in ("fail", "error", "warn")]
    # The nodes have this machine's cgroups, and kubelet 1.35 does refuse version 1.
    assert [finding for finding in alarms if finding["code"] != "cgroup_v1"] == []


def test_a_second_etcd_member_may_not_go_down(cluster):
    """This comes last, since it leaves the cluster broken."""
    third, reports = cluster.nodes["cp3"], cluster.folder / "quorum"
    play = {"hosts": "cp1:cp2", "gather_facts": False, "serial": 1, "roles": ["upgrade_guard.cluster.pre_node"]}
    third.run(f"rm {MANIFESTS}/etcd.yaml")
    third.wait_until("! grep -x etcd /proc/[0-9]*/comm | grep etcd")
    run = cluster.play([play], {"upgrade_guard_report_dir": reports, "upgrade_guard_wait_timeout": 0})
    assert run.rc != 0
    findings = json.loads((reports / "hooks/cp1/pre_node.json").read_text())["findings"]
    assert "fail" in [finding["status"] for finding in findings if finding["code"] == "last_spare"], findings
    assert not (reports / "hooks/cp2").exists()
