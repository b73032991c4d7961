"""The peak memory of bootstrap_progress on a log bundle with a very large journal."""

from __future__ import annotations

import itertools
import tarfile
from pathlib import Path

from .measure import Bench, Run, expect, take_report

JOURNAL_BYTES = 2**30
PREFIX = "Oct 31 14:45:33 bootstrap.example.com bootkube.sh[1783]: "
FILLER = "".join(f"{PREFIX}I1031 14:45:33.{n:06} 1 bootstrap.go:142] manifests/file-{n}.yaml\n" for n in range(1000))
FAULT = f"\n{PREFIX}https://etcd-0.example.com:2379 is unhealthy: dial tcp 192.0.2.1:2379: connection refused\n"


def journal(bench: Bench) -> None:
    """diagnose on an installer's log bundle with a journal of 1 GB"""
    folder, archive = bench.folder / "log-bundle", bench.folder / "log-bundle.tar.gz"
    peaks = []
    for shape, filler in (("ordinary lines", FILLER), ("one line", FILLER.replace("\n", " "))):
        _write_bundle(folder, filler)
        with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
            packed.add(folder, folder.name)
        for form, source in (("folder", folder), (".tar.gz", archive)):
            variables = {"upgrade_guard_source": source}
            # Memory does not vary from run to run as time does.
            contender = bench.playbook(f"{shape}, {form}", "diagnose", _verify, variables, runs=1, warm_up=False)
            peaks += [figures.megabytes for figures in bench.compare(contender)]
    bench.at_most("MB in the largest process", max(peaks), 200)


def _write_bundle(folder: Path, filler: str) -> None:
    """The fault is on the last line, so only a reader of the whole journal finds it."""
    path = folder / "bootstrap/journals/bootkube.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as stream:
        stream.writelines(itertools.repeat(filler, JOURNAL_BYTES // len(filler) + 1))
        stream.write(FAULT)


def _verify(_run: Run, folder: Path) -> None:
    codes = [finding["code"] for finding in take_report(folder, "diagnose")["findings"]]
    expect("found the fault on the last line", "etcd_not_formed" in codes, True)
