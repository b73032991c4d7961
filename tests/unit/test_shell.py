"""Every probe is POSIX shell that shellcheck accepts."""

import shutil
import subprocess

import pytest

from tests.lab import ROOT, require

PROBES = sorted(ROOT.glob("plugins/**/*.sh"))


@pytest.mark.parametrize("probe", PROBES, ids=lambda path: str(path.relative_to(ROOT / "plugins")))
def test_shellcheck_accepts_a_probe(probe):
    require(shutil.which("shellcheck"), "shellcheck", "install shellcheck")
    done = subprocess.run(["shellcheck", "--format=gcc", probe], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("", 0)
