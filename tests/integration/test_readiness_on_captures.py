"""The shared readiness checks on must-gathers of healthy clusters."""

import pytest

from tests.unit.harness import load

check_cluster = load("_cluster.run").check_cluster
SHARED = [check.id for check in load("_checks.kubernetes.index").CHECKS]


@pytest.mark.parametrize("name", ["aws", "vsphere"])
def test_a_healthy_must_gather_raises_no_alarm(captures, name):
    def statuses(phase):
        result = check_cluster({"source": str(captures / f"must-gather-{name}.tar.xz"), "phase": phase, "only": SHARED})
        return {row["id"]: row["status"] for row in result["checks"] if row["status"] not in ("pass", "skip")}

    assert statuses("pre") == dict.fromkeys(("disruption_budgets", "drain_capacity", "storage"), "unknown")
    assert statuses("post") == {"storage": "unknown"}
