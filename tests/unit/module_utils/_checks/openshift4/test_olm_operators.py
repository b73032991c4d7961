import json

import pytest

from plugins.module_utils._checks.openshift4.olm_operators.check import olm_operators as CHECK
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model.errors import NotCarried
from tests.fixtures.openshift import clusterversion, csv, install_plan
from tests.unit.harness import MemorySource, ago, codes, run_check


def check(*objects, current="4.9.3", target="4.10", phase="pre", **source):
    return run_check(CHECK, MemorySource([clusterversion(current), *objects], **source), phase, target)


@pytest.mark.parametrize(
    ("limit", "current", "target", "blocked"),
    [
        ('"4.9"', "4.9.3", "4.10", True),
        ("4.9", "4.9.3", "4.10", True),
        ('"4.10"', "4.8.3", "4.9", False),
        ("4.10", "4.9.3", "4.10.5", False),
        ('"4.10.0"', "4.9.3", "4.10.5", False),
        ('"4.8"', "4.9.3", "4.9.9", False),
        ('"4.23"', "4.22.1", "5.0", False),
        ('"4.15"', "4.14.1", "4.16", True),
        ('"soon"', "4.9.3", "4.10", True),
        (None, "4.9.3", "4.10", False),
    ],
)
def test_the_limit_is_compared_as_a_version(limit, current, target, blocked):
    outcome = check(csv("db.v1", limit=limit), current=current, target=target)
    assert codes(outcome) == ([("max_version", "fail")] if blocked else [])


def test_the_authors_own_annotation_counts():
    item = csv("db.v1")
    item["metadata"]["annotations"] = {"olm.properties": '[{"type": "olm.maxOpenShiftVersion", "value": "4.9"}]'}
    assert check(item).status == "fail"
    assert check(item, phase="post").status == "pass"


@pytest.mark.parametrize("layout", ["live", "must-gather"])
def test_copies_are_not_counted(layout):
    copies = [csv("db.v1", namespace, limit="4.9", copied_from="team") for namespace in "abc"]
    outcome = check(csv("db.v1", limit="4.9"), *copies, layout=layout)
    assert [str(finding.subject) for finding in outcome.findings] == ["ClusterServiceVersion/team/db.v1"]


def test_a_copy_stands_in_for_an_original_that_was_not_collected():
    gaps = {"ClusterServiceVersion": Coverage("Only some.", frozenset("ab"))}
    copies = [csv("db.v1", namespace, limit="4.9", copied_from="team") for namespace in "ab"]
    assert codes(check(*copies, layout="inspect", gaps=gaps)) == [("max_version", "fail"), ("not_carried", "unknown")]


@pytest.mark.parametrize(
    ("namespace", "phase", "minutes", "expected"),
    [
        ("openshift-logging", "Failed", 60, [("operator_failed", "fail")]),
        ("openshift-logging", "Failed", 2, [("operator_failed", "warn")]),
        ("team", "Failed", 60, [("operator_failed", "warn")]),
        ("team", "Pending", 60, [("operator_stuck", "warn")]),
        ("team", "Installing", 5, []),
        ("team", "Replacing", 60, []),
    ],
)
def test_phases(namespace, phase, minutes, expected):
    assert codes(check(csv("db.v1", namespace, phase, ago(minutes=minutes)))) == expected


def test_only_a_plan_with_work_left_is_waiting():
    plans = [install_plan("done", ["db.v1"]), install_plan("a", ["db.v2"]), install_plan("b", ["db.v2"])]
    outcome = check(csv("db.v1"), *plans, install_plan("approved", ["web.v1"], approved=True))
    assert codes(outcome) == [("approval_waiting", "warn")]


def insights(summary):
    faults = dict.fromkeys(("ClusterServiceVersion", "InstallPlan"), NotCarried("None."))
    documents = {"config/olm_operators.json": json.dumps(summary)} if summary else {}
    return check(layout="insights", faults=faults, documents=documents)


def test_the_summary_in_insights_shows_the_last_phase_but_cannot_pass():
    phases = [{"phase": phase, "lastTransitionTime": ago(days=1)} for phase in ("Succeeded", "Failed")]
    summary = {"name": "db.example.openshift-db", "version": "v1.2.0", "csv_conditions": phases}
    outcome = insights([summary, {"name": "fine.team", "csv_conditions": phases[::-1]}])
    assert codes(outcome) == [("not_carried", "unknown"), ("operator_failed", "fail")]
    assert str(outcome.findings[0].subject) == "ClusterServiceVersion/openshift-db/db.example.v1.2.0"
    assert (insights(None).status, insights({"not": "a list"}).status) == ("unknown", "error")


def test_diagnose_only_warns_of_a_minor_that_nobody_asked_for():
    objects = [clusterversion("4.9.3"), csv("db.v1", limit="4.9")]
    outcome = run_check(CHECK, objects, "pre", "4.10", target_origin="next_minor", diagnosing=True)
    assert codes(outcome) == [("max_version", "warn")]
