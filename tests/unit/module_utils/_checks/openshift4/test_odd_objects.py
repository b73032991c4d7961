"""Any one field of any object may be null."""

import copy

import pytest

from plugins.module_utils._checks.registry import CHECKS, CLUSTER_CHECKS
from tests.fixtures import openshift as make
from tests.fixtures import openshift_readiness as ready
from tests.fixtures.openshift import cond
from tests.unit.harness import run_check

RISKY = {"release": {"version": "4.16.2"}, "risks": [{"name": "R"}], "conditions": [cond("Recommended", False)]}
OBJECTS = [
    make.clusterversion("4.15.3", cond("Failing", True), cond("Upgradeable", False), conditionalUpdates=[RISKY]),
    make.clusterversion(to="4.16.2", spec={"desiredUpdate": {"version": "4.16.3"}}),
    make.operator("etcd", cond("Degraded", True), cond("Upgradeable", False)),
    make.pool("master", 1, cond("NodeDegraded", True), updated=0),
    make.node("m", "master", "old", "new", "Degraded"),
    make.csv("db.v1", phase="Failed", limit="4.15"),
    make.install_plan("plan", ["db.v2"]),
    make.cloud_credential("Manual"),
    make.config_map("openshift-config-managed", "admin-gates", {"ack-4.15-x": "y"}),
    make.querier_route("q"),
]


def with_one_null(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for replacement in () if key == "kind" else (None, *with_one_null(value[key])):
            changed = copy.copy(value)
            changed[key] = replacement
            yield changed


@pytest.mark.parametrize("index", range(len(OBJECTS)), ids=[item["kind"] for item in OBJECTS])
def test_no_check_stops_on_a_null(index):
    kind = OBJECTS[index]["kind"]
    readers = [check for check in CLUSTER_CHECKS if kind in {getattr(need, "kind", None) for need in check.declared}]
    assert readers
    for odd in with_one_null(OBJECTS[index]):
        objects = [odd, *(item for item in OBJECTS if item["kind"] != kind)]
        for check in readers:
            for phase in check.phases:
                findings = run_check(check, objects, phase, "4.16").findings
                assert not [finding.message for finding in findings if finding.code.name == "internal_error"], odd


@pytest.mark.parametrize("name", ready.UNREADY)
def test_no_check_of_readiness_stops_on_a_null(name):
    (check,) = (check for check in CHECKS if check.id == name)
    reads = {need.kind for need in check.declared}
    objects = [item for item in ready.unready_cluster() if item["kind"] in {*reads, "ClusterVersion"}]
    for index, item in enumerate(objects):
        for odd in with_one_null(item) if item["kind"] != "Node" else ():
            findings = run_check(check, [*objects[:index], odd, *objects[index + 1 :]], "pre", "4.17").findings
            assert not [finding.message for finding in findings if finding.code.name == "internal_error"], odd
