import pytest

from plugins.plugin_utils._render.tables import earlier_findings
from plugins.plugin_utils._report.changes import findings_before, recorded_finding
from plugins.plugin_utils._report.foretold import mark_foretold
from tests.unit.plugin_utils._render.reports import finding, report


def baseline_with(warning):
    entry = {"checks": {warning["check"]: {"findings": [recorded_finding(warning)]}}}
    return {"cluster": None, "hosts": {warning["host"]: entry}} if warning["host"] else {"cluster": entry, "hosts": {}}


def warned(message, subject="ConfigMap/a/b", **fields):
    return finding("forecast", subject, "warn", message=message, **fields)


def failed(message, subject="Pod/a/b", covers=("n1",), change="new", **fields):
    return finding("outcome", subject, message=message, covers=list(covers), change=change, **fields)


def tied(warning, *findings):
    mark_foretold(findings, baseline_with(warning), {"alias": "n1"})
    return [one["subject"] for one in findings if one.get("foretold_by")]


@pytest.mark.parametrize(
    ("warning", "failure"),
    [
        ("The upgrade drops --audit-log-path.", "It has lost --audit-log-path and --v."),
        ("The files disagree on HTTPS_PROXY.", "HTTPS_PROXY is missing now."),
        ("It sets cgroupDriver, which will be refused.", "Its log says: invalid cgroupDriver"),
        ("It is given the feature gate CSIMigration.", "panic: unrecognized feature gate: CSIMigration"),
        ("It sets mode to 'ipvz'.", 'Its log says: err="Invalid value: \\"ipvz\\""'),
    ],
)
def test_a_failure_that_names_the_setting_of_a_warning_is_its_outcome(warning, failure):
    symptom = failed(failure, "Deployment/a/c")
    assert tied(warned(warning), failed("Another.", "Node/n2"), failed(failure), symptom) == ["Pod/a/b"]


@pytest.mark.parametrize(
    ("warning", "failure"),
    [
        (warned("The node is cordoned.", "Node/n1"), failed("The node is not Ready.", "Node/n1")),
        (warned("It drops --audit-log-path."), failed("It has lost --audit-log-path-two.")),
        (warned("It drops --audit-log-path."), failed("It lacks --audit-log-path.", change="existing")),
        (warned("It drops --audit-log-path.", "n2:/a", host="n2"), failed("It has lost --audit-log-path.")),
        (warned("Its minAvailable is 2.", "Budget/a/one"), failed("Its minAvailable is 3.", "Budget/a/two")),
        (warned('It is in "kube-system".'), failed('It is forbidden in "kube-system".')),
    ],
)
def test_another_fault_place_or_time_is_not(warning, failure):
    assert tied(warning, failure) == []


def test_a_host_is_known_by_any_of_its_names():
    assert tied(warned("It drops NO_PROXY.", "alias:/a", host="alias"), failed("NO_PROXY is gone.")) == ["Pod/a/b"]


def test_a_warning_that_fails_now_or_explains_a_failure_came_true():
    warning = warned("It is nearly full.")
    assert tied(warning, warning | {"status": "fail", "change": "worse"}) == ["ConfigMap/a/b"]
    assert tied(warning, warning | {"change": "existing"}, failed("It was evicted.", cause=warning)) == ["Pod/a/b"]


def test_before_and_after_leads_from_the_warning_to_its_failure():
    warning, failure = warned("It drops NO_PROXY."), failed("NO_PROXY is gone.")
    tied(warning, failure)
    earlier = findings_before(baseline_with(warning))
    assert earlier_findings(report([failure], baseline={"findings": earlier})) == [("came true", earlier, failure)]
