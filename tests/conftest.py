"""Fixtures for every tier, and the closing note on what was skipped."""

import os
from collections import Counter
from pathlib import Path

import pytest

from tests.lab import require
from tests.lab.ansible import Ansible

pytest_plugins = ["tests.recording"]


@pytest.fixture
def ansible(tmp_path) -> Ansible:
    return Ansible(tmp_path)


@pytest.fixture(scope="session")
def captures() -> Path:
    """The folder of real cluster captures, which are too large to commit."""
    folder = os.environ.get("UPGRADE_GUARD_CAPTURES")
    require(folder and Path(folder).is_dir(), "real cluster captures", "set UPGRADE_GUARD_CAPTURES (docs/testing.md)")
    return Path(folder).resolve()


def pytest_collection_modifyitems(items):
    """The unit tests go first. Then come the real clusters, the largest first, so that the rest fills the gaps."""

    def turn(item):
        name = item.path.stem
        if item.path.parent.name != "integration":
            return 0
        return 1 if name == "test_kubeadm_rolling" else 2 if name.startswith("test_kubeadm") else 3

    items.sort(key=turn)


def pytest_terminal_summary(terminalreporter):
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if isinstance(report.longrepr, tuple)]
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("not tested on this machine", yellow=True)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:4} skipped. {reason}")
