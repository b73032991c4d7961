"""The parts of hooks/bridge that need no running Ansible. tests/integration/test_hooks.py runs it in the old ones."""

import inspect
import re
from pathlib import Path

import pytest

from hooks.bridge.upgrade_guard_hooks.outcome import reason_to_stop
from hooks.bridge.upgrade_guard_hooks.settings import UPGRADERS_VARIABLES
from plugins.module_utils._checks.registry import HOST_CHECKS
from tests.lab import ROOT


def report(*findings, status="pass", examined=1):
    records = [
        {"subject": subject, "message": message, "blocking": blocking} for subject, message, blocking in findings
    ]
    return {"findings": records, "checks": [{"status": status, "examined": examined}]}


@pytest.mark.parametrize(
    ("written", "status", "reason"),
    [
        (report(), 0, None),
        (report(("Node/a", "Waived.", False)), 0, None),
        (report(status="unknown"), 0, None),
        (report(), 4, "The checks exited with 4. See the output above."),
        (None, 0, "The checks wrote no report, and exited with 0. See the output above."),
        (report(("a:/etc/x", "/etc/x is empty.", True)), 0, "/etc/x is empty."),
        (
            report(("Node/a", "It\nis\x1b down.", True), *[("cluster", "No.", True)] * 3),
            0,
            "Node/a: It is  down. (And 1 more.)",
        ),
    ],
)
def test_the_reason_to_stop(written, status, reason):
    assert reason_to_stop(written, status) == reason


@pytest.mark.parametrize("status", ["skip", "unknown", "error"])
def test_a_report_that_examined_nothing_stops_the_upgrade(status):
    assert reason_to_stop(report(status=status, examined=0), 0).startswith("Nothing was checked")


def test_the_inventory_variables_that_the_hooks_checks_read_are_handed_over():
    checks = ROOT / "plugins/module_utils/_checks"
    in_hooks = [Path(inspect.getfile(check.function)) for check in HOST_CHECKS if check.moments]
    own = [file for main in in_hooks for file in (main.parent.glob("*.py") if main.name == "check.py" else [main])]
    files = [*own, *checks.glob("common/hosts/*.py")]
    read = {name for path in files for name in re.findall(r'\bvariable\("(\w+)"\)', path.read_text())}
    assert read - {"upgrade_guard_hook_name"} == set(UPGRADERS_VARIABLES)
