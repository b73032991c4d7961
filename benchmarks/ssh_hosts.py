"""host_checks through a real sshd and sudo."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tests.lab import ROOT, installed
from tests.lab.sshd import Sshd

from .measure import Bench, Json, Run, expect, play

HOSTS = 50
CORE_CHECKS = ["sysconfig_credentials", "node_config"]


def hosts(bench: Bench) -> None:
    """host_checks for the two core checks on 50 SSH hosts, beside ping"""
    # Only ping needs this Python.
    python = installed("ansible-oldest")
    with Sshd(volumes=[f"{python}:{python}:ro", f"{ROOT}/examples/demo:/demo:ro"]) as host:
        # Both settings spare ping round trips, and do nothing for us.
        tuned = {"ansible_pipelining": True, "ansible_python_interpreter": python / "bin" / "python"}
        members = {f"master-{number}": None for number in range(HOSTS)}
        inventory = {"masters": {"hosts": members, "vars": host.vars | tuned | {"ansible_become": True}}}

        # A master has the most to read, and to hash.
        host.run("/demo/host / master rotate")
        _beside_ping(bench, inventory, {"phase": "pre", "target_version": "3.10"}, ("files_disagree", "no_node_group"))
        baseline = _record_baseline(bench, inventory)
        host.run("/demo/host / upgrade stall")
        _beside_ping(
            bench, inventory, {"phase": "post", "baseline": baseline}, ("credentials_differ", "config_missing")
        )


def _beside_ping(bench: Bench, inventory: Json, args: Json, faults: Sequence[str]) -> None:
    def verify(run: Run, _folder: Path) -> None:
        failures = re.findall(r"^fatal: \[master-\d+\]: FAILED! => (.*)", run.output, re.MULTILINE)
        found = [text for text in failures if all(f'"code": "{code}"' in text for code in faults)]
        expect("hosts on which both faults were found", len(found), HOSTS)

    def verify_ping(run: Run, _folder: Path) -> None:
        expect("hosts pinged", run.output.count("ok: [master-"), HOSTS)

    checks = play("upgrade_guard.cluster.host_checks", {"only": CORE_CHECKS, **args}, "masters")
    ours, ping = bench.compare(
        bench.playbook(f"host_checks, {args['phase']}", checks, verify, inventory=inventory, runs=3),
        bench.playbook("ping", play("ansible.builtin.ping", {}, "masters"), verify_ping, inventory=inventory, runs=3),
    )
    bench.at_most(f"of the time of ping, {args['phase']}", ours.seconds / ping.seconds, 1)


def _record_baseline(bench: Bench, inventory: Json) -> Path:
    baseline = bench.folder / "baseline.json"

    def verify(_run: Run, _folder: Path) -> None:
        expect("recorded", baseline.exists(), True)

    variables = {"only": CORE_CHECKS, "target_version": "3.10", "baseline": baseline}
    prefixed = {f"upgrade_guard_{name}": value for name, value in variables.items()}
    bench.playbook("the baseline", "pre_upgrade", verify, prefixed, inventory).run()
    return baseline
