"""The peak memory of a post-check that reads a very large log of the upgrader."""

from __future__ import annotations

import itertools
import json
from pathlib import Path

from .measure import Bench, Run, expect, take_report

LOG_BYTES = 2**30
PREFIX = "2026-10-06 09:50:00,123 p=4711 u=root n=ansible | "
RESULT = json.dumps({"changed": False, "stdout_lines": [f"/etc/kubernetes/file-{n}.yaml" for n in range(20)]}, indent=4)
TASK = f"{PREFIX}TASK [Upgrade a file] ***\n" + "".join(f"{PREFIX}ok: [node-{n}] => {RESULT}\n" for n in range(50))
FAULT = f'\n{PREFIX}TASK [Drain] ***\n{PREFIX}fatal: [node-1]: FAILED! => {{"msg": "the last line"}}\n'


def upgrader_log(bench: Bench) -> None:
    """post_upgrade with an upgrader's log of 1 GB"""
    log, peaks = bench.folder / "upgrader.log", []
    variables = {
        "upgrade_guard_source": Path(__file__).parents[1] / "examples/demo/kubernetes/cluster.yaml",
        "upgrade_guard_target_version": "1.34",
        "upgrade_guard_upgrader_log": log,
    }
    for shape, filler in (("ordinary lines", TASK), ("one line", TASK.replace("\n", " "))):
        with log.open("w") as stream:
            stream.write(f"{PREFIX}TASK [Read] ***\n{PREFIX}ok: [node-1] => ")
            stream.writelines(itertools.repeat(filler, LOG_BYTES // len(filler) + 1))
            stream.write(FAULT)
        contender = bench.playbook(shape, "post_upgrade", _verify, variables, runs=1, warm_up=False)
        peaks += [figures.megabytes for figures in bench.compare(contender)]
    bench.at_most("MB in the largest process", max(peaks), 200)


def _verify(_run: Run, folder: Path) -> None:
    quotes = [finding["evidence"].get("log_line") for finding in take_report(folder, "post_upgrade")["findings"]]
    expect("found the failure on the last line", "the last line" in quotes, True)
