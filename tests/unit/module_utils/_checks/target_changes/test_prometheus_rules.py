import pytest

from plugins.module_utils._checks.target_changes.prometheus_rules import prometheus_rules
from tests.unit.harness import MemorySource, run_check


def check(expression, minor=37):
    rules = [{"alert": "TooManyObjects", "expr": expression}, {"record": "one", "expr": 1}]
    item = {
        "kind": "PrometheusRule",
        "metadata": {"namespace": "monitoring", "name": "api"},
        "spec": {"groups": [{"rules": rules}]},
    }
    return run_check(prometheus_rules, MemorySource([item], f"1.{minor - 1}.1"), "pre", f"1.{minor}")


@pytest.mark.parametrize(
    ("expression", "minor", "successor"),
    [
        ('max(apiserver_storage_objects{resource="pods"}) > 1e5', 37, "apiserver_resource_objects"),
        ("rate(apiserver_request_slo_duration_seconds_bucket[5m])", 28, "apiserver_request_sli_duration_seconds"),
        ('{__name__="container_tasks_state"}', 37, "drop container_tasks_state"),
    ],
)
def test_a_rule_that_will_go_silent_is_named_with_the_successor(expression, minor, successor):
    (finding,) = check(expression, minor).records()
    assert (finding["status"], finding["evidence"]["rules"]) == ("warn", ["TooManyObjects"])
    assert successor in finding["remedy"]


@pytest.mark.parametrize(
    "expression",
    [
        "apiserver_resource_objects or apiserver_storage_objects",
        "cluster:apiserver_storage_objects:sum > 0",
        "my_apiserver_storage_objects",
        "etcd_object_counts",
    ],
)
def test_a_prepared_rule_a_longer_name_and_a_past_removal_pass(expression):
    assert check(expression).status == "pass"


def test_an_upgrade_that_removes_no_metric_asks_for_no_rule():
    assert check("apiserver_storage_objects", 34).status == "skip"
