"""The row of one node's gates."""

from __future__ import annotations

from pathlib import Path

from plugins.module_utils._model.text import counted
from tests.fixtures.upgraders import NEEDS_A_MACHINE
from tests.unit.harness import write_files

from .large_cluster import DAEMON_SETS, node_name
from .live_cluster import NODES, largest, whole_post_check
from .measure import Bench, Contender, Run, expect, play, take_report

# The longer play has so many nodes more than the play of one.
FURTHER_NODES = 5


def node_gate(bench: Bench) -> None:
    """what pre_node and post_node add to a play for each of 500 nodes with 10,000 pods, beside all of post_upgrade"""
    cluster, pods_read = largest(), []
    root = write_files(bench.folder / "host", {"/etc/kubernetes/kubelet.conf": "kind: Config"})
    variables = {
        "upgrade_guard_kubeconfig": cluster.kubeconfig,
        "upgrade_guard_target_version": cluster.version,
        "upgrade_guard_skip": NEEDS_A_MACHINE,
        "upgrade_guard_settle_seconds": 0,
        "upgrade_guard_host_root": root,
    }

    def gate(role: str, count: int) -> Contender:
        nodes = [node_name(number) for number in range(count)]

        def verify(run: Run, folder: Path) -> None:
            expect("exit status", run.status, 0)
            pods_read.append(len(cluster.objects_read("pods", cluster.requests())) / count)
            for node in nodes:
                examined = {row["id"]: row["examined"] for row in take_report(folder, role, f"hooks/{node}")["checks"]}
                expect("nodes examined", examined["node_health"], 1)
                if role == "post_node":
                    expect("pods examined", examined["pod_health"], DAEMON_SETS)

        (one_play,) = play("ansible.builtin.include_role", {"name": f"upgrade_guard.cluster.{role}"}, "kube_node")
        inventory = {"kube_node": {"hosts": {node: {"ansible_connection": "local"} for node in nodes}}}
        title = f"{role}, {counted(count, 'node')}"
        return bench.playbook(title, [one_play | {"serial": 1}], verify, variables, inventory)

    roles = ("pre_node", "post_node")
    whole, *plays = bench.compare(
        whole_post_check(bench, cluster, cluster.kubeconfig, NODES),
        *(gate(role, count) for role in roles for count in (1, 1 + FURTHER_NODES)),
    )
    for role, short, long in zip(roles, plays[::2], plays[1::2], strict=True):
        each = (long.seconds - short.seconds) / FURTHER_NODES
        bench.note(f"seconds that {role} adds for each node", each)
        bench.at_most(f"of the time of post_upgrade, for each node's {role}", each / whole.seconds, 0.33)
        bench.note(f"of the time of post_upgrade, for a whole playbook of one {role}", short.seconds / whole.seconds)
    # This cluster has no pod in kube-system, so all that a gate may read are its node's.
    bench.at_most("pods read by one gate", max(pods_read), DAEMON_SETS)
