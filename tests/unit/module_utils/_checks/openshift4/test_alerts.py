import json

import pytest

from plugins.module_utils._checks.openshift4.alerts.check import alerts as CHECK
from plugins.module_utils._model.errors import Unreadable
from tests.fixtures.openshift import alert, clusterversion, querier_route
from tests.unit.harness import MemorySource, ago, codes, run_check


def answer(*alerts):
    return json.dumps({"status": "success", "data": {"alerts": alerts}})


def live(*alerts, options=None):
    source = MemorySource([clusterversion(), querier_route("q")], documents={"q/api/v1/alerts": answer(*alerts)})
    return run_check(CHECK, source, options=options)


def archived(path, content):
    text = content if isinstance(content, str) else json.dumps(content)
    return run_check(CHECK, MemorySource([clusterversion()], documents={path: text}, layout="must-gather"))


@pytest.mark.parametrize(
    ("firing", "expected"),
    [
        (alert("etcdNoLeader"), [("critical", "fail")]),
        (alert("etcdNoLeader", state="pending"), []),
        (alert("Watchdog", "none"), []),
        (alert("AlertmanagerReceiversNotConfigured", "warning"), []),
        (alert("PodDisruptionBudgetAtLimit", "warning"), [("update_risk", "warn")]),
        (alert("KubeContainerWaiting", "warning", "pending"), []),
        (alert("Mine", "info", openShiftUpdatePrecheck="true"), [("update_risk", "warn")]),
    ],
)
def test_which_alerts_count(firing, expected):
    assert codes(live(firing)) == expected


def test_instances_of_one_alert_are_one_finding():
    (finding,) = live(*(alert("KubeNodeNotReady", "warning", namespace="mon", node=name) for name in "ba")).findings
    assert (str(finding.subject), finding.details["nodes"]) == ("Alert/mon/KubeNodeNotReady", ["a", "b"])
    assert "for 3 hours, in 2 instances" in finding.message
    assert "https://runbooks.invalid/KubeNodeNotReady" in finding.remedy


def test_options_leave_alerts_out_and_take_them_in():
    outcome = live(alert("Known"), alert("Mine", "warning"), options={"ignore": ["Known"], "also": ["Mine"]})
    assert codes(outcome) == [("update_risk", "warn")]
    assert "Known" in outcome.row()["reason"]


RULES = {"status": "success", "data": {"groups": [{"rules": [{"alerts": [alert("A"), alert("B", state="pending")]}]}]}}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("monitoring/alerts.json", answer(alert("A"))),
        ("monitoring/alerts.json", RULES),
        ("monitoring/prometheus/rules.json", RULES),
        ("config/alerts.json", [{"labels": alert("A")["labels"], "status": {"state": "active"}}]),
    ],
)
def test_every_layout_is_read(path, content):
    assert [(str(finding.subject), finding.status) for finding in archived(path, content).findings] == [
        ("Alert/A", "fail")
    ]


def test_a_silenced_alert_only_warns():
    silenced = {"labels": alert("A")["labels"], "status": {"state": "suppressed", "silencedBy": ["id"]}}
    assert codes(archived("config/alerts.json", [silenced])) == [("critical", "warn")]


@pytest.mark.parametrize("content", ["<html>", '{"status": "error"}', "{}"])
def test_what_is_not_a_list_of_alerts_is_an_error(content):
    (finding,) = archived("monitoring/alerts.json", content).findings
    assert finding.status == "error"
    assert "monitoring/alerts.json" in finding.message


def test_alerts_that_cannot_be_had_are_unknown():
    assert archived("monitoring/alerts.json", "").status == "unknown"
    assert run_check(CHECK, [clusterversion()]).status == "unknown"


def test_the_next_router_is_tried():
    documents = {"a/api/v1/alerts": Unreadable("a is down."), "b/api/v1/alerts": answer()}
    for hosts, status in (("ab", "pass"), ("a", "error")):
        source = MemorySource([clusterversion(), querier_route(*hosts)], documents=documents)
        assert run_check(CHECK, source).status == status


def test_an_alert_newer_than_the_captures_time_has_no_age():
    (finding,) = archived("monitoring/alerts.json", answer(alert("A") | {"activeAt": ago(days=-1)})).findings
    assert finding.message.startswith("The critical alert A is firing.")
