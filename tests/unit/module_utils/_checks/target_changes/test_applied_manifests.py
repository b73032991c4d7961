import json

import pytest

from plugins.module_utils._checks.target_changes.applied_manifests import applied_manifests
from plugins.module_utils._evidence.needs import LAST_APPLIED, trimmed
from plugins.module_utils._model.errors import NotCarried
from tests.unit.harness import MemorySource, codes, run_check

OLD = "batch/v1beta1"


def cron_job(name="report", applied=OLD, **metadata):
    text = json.dumps({"apiVersion": applied, "kind": "CronJob", "spec": {"password": "hunter2"}})
    annotations = {LAST_APPLIED: text} if applied else {}
    return {"kind": "CronJob", "metadata": {"namespace": "shop", "name": name, "annotations": annotations, **metadata}}


def check(*objects, version="1.24.3", target="1.25", **source):
    return run_check(applied_manifests, MemorySource(objects, version, **source), "pre", target)


def test_every_object_of_a_removed_api_is_named_in_one_warning():
    outcome = check(*(cron_job(f"job-{number}") for number in range(5)), cron_job("new", "batch/v1"))
    (finding,) = outcome.records()
    assert (finding["status"], finding["evidence"]["objects"]) == (
        "warn",
        [f"shop/job-{number}" for number in range(5)],
    )
    assert "batch/v1," in finding["remedy"]
    assert "hunter2" not in json.dumps(finding)


@pytest.mark.parametrize(
    ("operation", "fields", "status"),
    [("Apply", "f:spec", "warn"), ("Apply", "f:status", "pass"), ("Update", "f:spec", "pass")],
)
def test_only_an_apply_on_the_servers_side_shows_a_manifest(operation, fields, status):
    entry = {"operation": operation, "apiVersion": OLD, "fieldsV1": {fields: {}}}
    assert check(cron_job(applied="", managedFields=[entry])).status == status


@pytest.mark.parametrize(
    "item",
    [
        cron_job(applied="batch/v1"),
        cron_job(applied=""),
        cron_job(labels={"addonmanager.kubernetes.io/mode": "Reconcile"}),
        {"kind": "CronJob", "metadata": {"name": "torn", "annotations": {LAST_APPLIED: '{"apiVersion": "batch'}}},
    ],
)
def test_a_current_manifest_the_platforms_own_and_a_torn_record_pass(item):
    assert check(item).status == "pass"


@pytest.mark.parametrize(
    ("namespace", "name", "status"),
    [("kube-system", "eks-a", "pass"), ("eks-shop", "a", "warn"), ("shop", "eks-a", "warn")],
)
def test_a_providers_prefix_counts_only_in_its_own_namespace(namespace, name, status):
    assert check(cron_job(name, namespace=namespace)).status == status


def test_a_removal_that_is_past_or_still_to_come_is_no_news():
    assert codes(check(cron_job(), version="1.25.1", target="1.26")) == []
    assert codes(check(cron_job(), version="1.23.1", target="1.24")) == []


def test_a_source_without_the_kinds_is_no_pass():
    absent = dict.fromkeys(("FlowSchema", "PriorityLevelConfiguration"), NotCarried("Not saved."))
    outcome = check(version="1.28.1", target="1.29", faults=absent, layout="saved")
    assert outcome.status == "skip"
    assert "flowschemas" in outcome.unchecked[0]


def test_another_view_of_the_object_leaves_the_record_in_place():
    item = cron_job()
    assert trimmed(item)["metadata"]["annotations"] == {}
    assert LAST_APPLIED in item["metadata"]["annotations"]
