"""The row of one node's gates."""

from __future__ import annotations

from pathlib import Path

from tests.fixtures.upgraders import NEEDS_A_MACHINE
from tests.unit.harness import write_files

from .large_cluster import DAEMON_SETS, node_name
from .live_cluster import NODES, largest, whole_post_check
from .measure import Bench, Contender, Run, expect, play, take_report


def node_gate(bench: Bench) -> None:
    """pre_node and post_node of a healthy node among 500 nodes and 10,000 pods, beside all of post_upgrade"""
    cluster, node, pods_read = largest(), node_name(0), []
    root = write_files(bench.folder / "host", {"/etc/kubernetes/kubelet.conf": "kind: Config"})
    inventory = {"kube_node": {"hosts": {node: {"ansible_connection": "local", "upgrade_guard_host_root": root}}}}
    variables = {
        "upgrade_guard_kubeconfig": cluster.kubeconfig,
        "upgrade_guard_target_version": cluster.version,
        "upgrade_guard_skip": NEEDS_A_MACHINE,
        "upgrade_guard_settle_seconds": 0,
    }

    def gate(role: str) -> Contender:
        def verify(run: Run, folder: Path) -> None:
            pods_read.append(len(cluster.objects_read("pods", cluster.requests())))
            report = take_report(folder, role, f"hooks/{node}")
            examined = {row["id"]: row["examined"] for row in report["checks"]}
            expect("exit status, and nodes examined", (run.status, examined["node_health"]), (0, 1))
            if role == "post_node":
                expect("pods examined", examined["pod_health"], DAEMON_SETS)

        plays = play("ansible.builtin.include_role", {"name": f"upgrade_guard.cluster.{role}"}, node)
        return bench.playbook(role, plays, verify, variables, inventory)

    whole, before, after = bench.compare(
        whole_post_check(bench, cluster, cluster.kubeconfig, NODES), gate("pre_node"), gate("post_node")
    )
    bench.at_most("of the time of post_upgrade, for pre_node", before.seconds / whole.seconds, 0.33)
    bench.at_most("of the time of post_upgrade, for post_node", after.seconds / whole.seconds, 0.33)
    # This cluster has no pod in kube-system, so all that a gate may read are its node's.
    bench.at_most("pods read by one gate", max(pods_read), DAEMON_SETS)
