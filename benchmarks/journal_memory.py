"""Measure the peak memory of bootstrap_progress on a log bundle with a very large journal.

    python benchmarks/journal_memory.py [MEGABYTES]

It needs twice that much room in the temporary folder, and exits with 1 if a run passes the limit or misses the fault.
"""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

LIMIT_MB = 200
ROOT = Path(__file__).resolve().parents[1]
PREFIX = "Oct 31 14:45:33 bootstrap.example.com bootkube.sh[1783]: "
FILLER = "".join(f"{PREFIX}I1031 14:45:33.{n:06} 1 bootstrap.go:142] manifests/file-{n}.yaml\n" for n in range(1000))
FAULT = f"\n{PREFIX}https://etcd-0.example.com:2379 is unhealthy: dial tcp 192.0.2.1:2379: connection refused\n"
CHECK = """
import sys
from plugins.module_utils._cluster.run import check_cluster
result = check_cluster({"source": sys.argv[1], "only": ["bootstrap_progress"]})
sys.exit("etcd_not_formed" not in [finding["code"] for finding in result["findings"]])
"""


def write_bundle(folder: Path, megabytes: int, filler: str) -> None:
    """The fault is on the last line, so only a reader of the whole journal finds it."""
    journal = folder / "bootstrap/journals/bootkube.log"
    journal.parent.mkdir(parents=True, exist_ok=True)
    with journal.open("w") as stream:
        stream.writelines(itertools.repeat(filler, -(-megabytes * 2**20 // len(filler))))
        stream.write(FAULT)


def measure(title: str, source: Path) -> bool:
    start = time.monotonic()
    process = subprocess.Popen([sys.executable, "-c", CHECK, str(source)], cwd=ROOT)
    _pid, status, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    outcome = "missed the fault" if status else "ok" if peak < LIMIT_MB else f"over {LIMIT_MB} MB"
    print(f"{title:<28}{peak:6.0f} MB{time.monotonic() - start:7.1f} s  {outcome}", flush=True)
    return outcome == "ok"


def main(megabytes: int) -> int:
    print(f"bootstrap_progress on a journal of {megabytes} MB: peak memory and time")
    results = []
    with tempfile.TemporaryDirectory(prefix="journal-memory-") as scratch:
        folder, archive = Path(scratch, "log-bundle"), Path(scratch, "log-bundle.tar.gz")
        for title, filler in (("lines", FILLER), ("one line", FILLER.replace("\n", " "))):
            write_bundle(folder, megabytes, filler)
            with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
                packed.add(folder, folder.name)
            results += [measure(f"{title}, folder", folder), measure(f"{title}, .tar.gz", archive)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1024))
