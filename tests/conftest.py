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
    """The real cluster takes as long as all the rest, so one worker starts with it."""
    items.sort(key=lambda item: not item.path.name.startswith("test_kubeadm") or item.path.parent.name != "integration")


def pytest_terminal_summary(terminalreporter):
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if isinstance(report.longrepr, tuple)]
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("not tested on this machine", yellow=True)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:4} skipped. {reason}")
