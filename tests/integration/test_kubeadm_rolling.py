"""examples/upgrade/kubeadm.yml, as it is shipped, on a real cluster with three masters and stacked etcd."""

import json

from tests.lab import ROOT
from tests.lab.kubeadm import PATIENCE, KubeadmCluster

NODES = ["cp1", "cp2", "cp3", "w1"]


def test_a_healthy_rolling_upgrade_stops_nowhere(tmp_path):
    with KubeadmCluster(tmp_path, masters=3) as cluster:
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
    assert "SUCCESS" in (tmp_path / f"upgrade-guard/hooks/{order[0]}/kubeadm.log").read_text()
    assert run.report("post_upgrade")["blocked"] is False
