"""What a rehearsal adds to the pre-check of a large cluster."""

from __future__ import annotations

from pathlib import Path

from tests.fixtures.rehearsal import cluster, master, save_cluster, worker
from tests.lab import kubernetes_bin
from tests.unit.harness import write_files

from .measure import Bench, Contender, Json, Run, expect, take_report

NODES, MASTERS, POOLS = 500, 3, 4
# These read the kubelet's files and the manifests with or without a rehearsal, as a whole pre-check does.
CHECKS = ["rehearsal", "host_rehearsal", "kubelet_config", "static_manifests"]


def rehearsal(bench: Bench) -> None:
    """pre_upgrade's checks of settings on 500 nodes in four pools and 3 masters, with the programs and without"""
    hosts = {f"cp{n}": master([f"--advertise-address=10.1.0.{n + 1}"]) for n in range(MASTERS)}
    for n in range(NODES):
        flags = f"--node-ip=10.0.{n // 250}.{n % 250 + 1} --hostname-override=w{n} --max-pods={100 + n % POOLS}"
        hosts[f"w{n}"] = worker(flags)
    inventory = {
        name: {"ansible_connection": "local", "upgrade_guard_host_root": write_files(bench.folder / name, files)}
        for name, files in hosts.items()
    }
    variables = {
        "upgrade_guard_target_version": "1.34",
        "upgrade_guard_source": save_cluster(bench.folder / "cluster", cluster()),
        "upgrade_guard_only": CHECKS,
        "upgrade_guard_fail_on": [],
    }

    def contender(title: str, further: Json, status: str) -> Contender:
        def verify(_run: Run, folder: Path) -> None:
            rows = take_report(folder, "pre_upgrade")["checks"]
            expect("hosts", [row["status"] for row in rows if row["id"] == "host_rehearsal"], [status] * len(hosts))

        given = variables | further
        return bench.playbook(title, "pre_upgrade", verify, given, {"all": {"hosts": inventory}}, warm_up=False)

    ours, plain = bench.compare(
        contender("with the programs", {"upgrade_guard_target_programs": kubernetes_bin()}, "pass"),
        contender("without", {}, "skip"),
    )
    bench.at_most("seconds added", ours.seconds - plain.seconds, 15)
