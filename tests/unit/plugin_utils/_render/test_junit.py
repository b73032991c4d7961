from xml.etree.ElementTree import fromstring

import pytest

from plugins.plugin_utils._render.junit import render_junit
from tests.unit.plugin_utils._render.reports import finding, lost_credentials, report, row


def parsed(of):
    return fromstring(render_junit(of).encode())


def outcomes(of):
    return [[child.tag for child in case if child.tag != "system-out"] for case in parsed(of).iter("testcase")]


def test_there_is_a_case_for_each_check_and_host():
    of = lost_credentials()
    root = parsed(of)
    cases = [(case.get("name"), suite.get("name")) for suite in root for case in suite.iter("testcase")]
    assert sorted(cases) == sorted((r["id"], r["host"] or "cluster") for r in of["checks"])
    assert [root.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["24", "3", "0", "3"]
    assert "master-restart controllers" in root.find("testsuite[@name='master-1']/testcase/failure").text


@pytest.mark.parametrize(
    ("findings", "outcome"),
    [
        ([finding()], ["failure"]),
        ([finding(status="error")], ["error"]),
        ([finding(status="warn")], []),
        ([finding(status="warn", blocking=True)], ["failure"]),
        ([finding(status="unknown")], ["skipped"]),
        ([finding(status="unknown", blocking=True)], ["failure"]),
        ([finding(status="warn"), finding(subject="cluster", status="unknown")], ["skipped"]),
        ([finding(blocking=False)], ["skipped"]),
        ([finding(waiver="Known.")], ["skipped"]),
        ([finding(waiver="Known."), finding(subject="Node/b")], ["failure"]),
        ([finding("upgrade_guard", "cluster", "error", code="wrong_cluster")], ["error"]),
    ],
)
def test_a_case_is_red_only_if_it_blocks_and_green_only_if_it_was_seen_to_be_fine(findings, outcome):
    assert outcomes(report(findings)) == [outcome]


def test_rows_without_findings():
    rows = [row("a"), row("b", "skip"), row("c", "unknown", "n1"), row("d", "error", "n1")]
    assert outcomes(report(rows=rows, blocked=True)) == [[], ["skipped"], ["skipped"], ["error"]]


def test_a_host_without_a_result_has_no_passing_case():
    lost = finding("upgrade_guard", "n1", "error", code="no_result", host="n1")
    assert outcomes(report([lost], [row("upgrade_guard", "error", "n1")])) == [["error"]]


def test_a_case_with_many_findings_shows_those_that_block():
    findings = [*(finding(subject=f"Node/{number}", status="warn") for number in range(99)), finding(subject="Node/x")]
    text = parsed(report(findings)).find(".//failure").text
    assert text.startswith("FAIL Node/x")
    assert text.endswith(f"tell of 80 more: {', '.join(f'Node/{number}' for number in range(19, 99))}.")
