"""Measure whole playbook runs beside their peers. docs/performance.md has the method and the figures."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

import pytest

from . import (
    journal_memory,
    live_cluster,
    must_gather,
    node_gate,
    rehearsal,
    saved_dump,
    scaling,
    ssh_hosts,
    upgrader_log,
)
from .measure import Bench, NotDone

ROWS = {
    "checks": scaling.checks,
    "signatures": scaling.signatures,
    "must_gather": must_gather.must_gather,
    "hosts": ssh_hosts.hosts,
    "many_hosts": ssh_hosts.many_hosts,
    "journal": journal_memory.journal,
    "upgrader_log": upgrader_log.upgrader_log,
    "saved_dump": saved_dump.saved_dump,
    "rehearsal": rehearsal.rehearsal,
    # These come last, because their cluster stays up to the end.
    "daemonsets": live_cluster.daemonsets,
    "post_upgrade": live_cluster.post_upgrade,
    "growth": live_cluster.growth,
    "replay": live_cluster.replay,
    "narrow": live_cluster.narrow,
    "node_gate": node_gate.node_gate,
    "wait": live_cluster.wait,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--runs", type=int, help="timed runs of each command (default: 1 to 15, by its length)")
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if args.runs is not None and args.runs < 1:
        parser.error("--runs must be 1 or more")
    outcomes = {name: run_row(name, args.runs) for name in args.rows or ROWS}
    print()
    for name, outcome in outcomes.items():
        print(f"{name:<14}{outcome}")
    return any(outcome.startswith(("MISSED", "FAILED")) for outcome in outcomes.values())


def run_row(name: str, runs: int | None) -> str:
    print(f"\n{name}: {ROWS[name].__doc__}", flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        bench = Bench(Path(folder), runs)
        try:
            ROWS[name](bench)
        except (pytest.skip.Exception, pytest.fail.Exception) as lack:
            # That is how the lab says that a part of it is missing.
            print(f"  skipped. {lack}")
            return f"skipped. {lack}"
        except NotDone as error:
            print(f"  {error}")
            return "FAILED: a run did not do its work"
    return f"MISSED: {'; '.join(bench.missed)}" if bench.missed else "met"


if __name__ == "__main__":
    sys.exit(main())
