"""The peak memory of a post-check on one large file of YAML, as kubectl saves it."""

from __future__ import annotations

import re
import uuid
from pathlib import Path

from .large_cluster import DAEMON_SETS, large_cluster, node_name
from .measure import Bench, Run, expect, take_report

DUMP_BYTES = 60_000_000


def saved_dump(bench: Bench) -> None:
    """post_upgrade on 60 MB of `kubectl get nodes,pods -A -o yaml`"""
    with large_cluster(1) as cluster:
        sample = cluster.plane.kubectl("get", "nodes,pods", "--all-namespaces", "--output=yaml")
    dump = bench.folder / "cluster.yaml"
    nodes = write_dump(dump, sample)

    def verify(_run: Run, folder: Path) -> None:
        examined = {row["id"]: row["examined"] for row in take_report(folder, "post_upgrade")["checks"]}
        expect(
            "nodes and pods examined", (examined["node_health"], examined["pod_health"]), (nodes, nodes * DAEMON_SETS)
        )

    title = f"post_upgrade, {nodes * DAEMON_SETS:,} saved pods"
    variables = {"upgrade_guard_source": dump, "upgrade_guard_target_version": cluster.version}
    # Memory does not vary from run to run as time does.
    (figures,) = bench.compare(bench.playbook(title, "post_upgrade", verify, variables, runs=1, warm_up=False))
    bench.at_most("MB in the largest process", figures.megabytes, 350)


def write_dump(path: Path, sample: str) -> int:
    """Repeat a List of one node and its pods under new names. Returns the number of nodes."""
    head, items, tail = re.split(r"(?m)(?<=^items:\n)|^(?=kind: List)", sample)
    nodes = DUMP_BYTES // len(items) + 1
    with path.open("w") as stream:
        stream.write(head)
        for number in range(nodes):
            renamed = items.replace(node_name(0).removeprefix("worker"), node_name(number).removeprefix("worker"))
            stream.write(re.sub(r"(?m)(?<=^    uid: ).*", lambda _uid: str(uuid.uuid4()), renamed))
        stream.write(tail)
    return nodes
