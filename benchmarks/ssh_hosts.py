"""host_checks through a real sshd and sudo."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tests.lab import ROOT, installed
from tests.lab.sshd import Sshd

from .measure import Bench, Contender, Json, Run, expect, play

HOSTS = 50
CORE_CHECKS = ["sysconfig_credentials", "node_config"]


def hosts(bench: Bench) -> None:
    """host_checks for the two core checks on 50 SSH hosts, beside ping"""
    # Only ping needs this Python.
    python = installed("ansible-oldest")
    volumes = [f"{python}:{python}:ro", f"{ROOT}/examples/demo:/demo:ro"]
    # Both settings spare ping round trips, and do nothing for us.
    tuned = {"ansible_pipelining": True, "ansible_python_interpreter": python / "bin" / "python"}
    with Sshd(volumes=volumes) as old_host, Sshd(volumes=volumes) as new_host:
        for host in (old_host, new_host):
            # A master has the most to read, and to hash.
            host.run("/demo/host / master rotate")
        old, new = _inventory(old_host.vars | tuned), _inventory(new_host.vars | tuned)
        baseline = _record_baseline(bench, new)
        new_host.run("/demo/host / upgrade stall")
        pre, post, ping = bench.compare(
            _checks(bench, old, {"phase": "pre", "target_version": "3.10"}, ("files_disagree", "no_node_group")),
            _checks(bench, new, {"phase": "post", "baseline": baseline}, ("credentials_differ", "config_missing")),
            bench.playbook("ping", play("ansible.builtin.ping", {}, "masters"), _verify_ping, inventory=old),
        )
    bench.at_most("of the time of ping, before an upgrade", pre.seconds / ping.seconds, 1)
    bench.at_most("of the time of ping, after it", post.seconds / ping.seconds, 1)


def _inventory(variables: Json) -> Json:
    members = {f"master-{number}": None for number in range(HOSTS)}
    return {"masters": {"hosts": members, "vars": variables | {"ansible_become": True}}}


def _checks(bench: Bench, inventory: Json, args: Json, faults: Sequence[str]) -> Contender:
    def verify(run: Run, _folder: Path) -> None:
        failures = re.findall(r"^fatal: \[master-\d+\]: FAILED! => (.*)", run.output, re.MULTILINE)
        found = [text for text in failures if all(f'"code": "{code}"' in text for code in faults)]
        expect("hosts on which both faults were found", len(found), HOSTS)

    plays = play("upgrade_guard.cluster.host_checks", {"only": CORE_CHECKS, **args}, "masters")
    return bench.playbook(f"host_checks, {args['phase']}", plays, verify, inventory=inventory)


def _verify_ping(run: Run, _folder: Path) -> None:
    expect("hosts pinged", run.output.count("ok: [master-"), HOSTS)


def _record_baseline(bench: Bench, inventory: Json) -> Path:
    baseline = bench.folder / "baseline.json"

    def verify(_run: Run, _folder: Path) -> None:
        expect("recorded", baseline.exists(), True)

    variables = {"only": CORE_CHECKS, "target_version": "3.10", "baseline": baseline}
    prefixed = {f"upgrade_guard_{name}": value for name, value in variables.items()}
    bench.playbook("the baseline", "pre_upgrade", verify, prefixed, inventory).run()
    return baseline
