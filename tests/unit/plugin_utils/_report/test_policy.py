import pytest

from plugins.plugin_utils._report.policy import Policy
from tests.unit.harness import codes

ONLY = {"only": ["node_health", "cluster_version"]}
WAIVER = {"check": "node_health", "reason": "Being replaced."}


def post(gate, down=("m1",), version="1.34.1", **options):
    return gate.run("post", "1.34", ONLY, options, down=down, version=version)


def test_findings_are_new_or_existing_and_those_that_went_are_listed(gate):
    gate.run("pre", "1.34", down=["m1", "m2"])
    report = post(gate, down=["m1", "m3"])
    assert {f["subject"]: f["change"] for f in report["findings"]} == {"Node/m1": "existing", "Node/m3": "new"}
    assert [finding["subject"] for finding in report["resolved"]] == ["Node/m2"]


def test_a_check_that_did_not_look_again_resolves_nothing(gate):
    gate.run("pre", "1.34", down=["m1"])
    assert gate.run("post", params={"skip": ["node_health"]}, version="1.34.1")["resolved"] == []


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ({"status": "warn"}, {}, "worse"),
        ({}, {"evidence": {"count": 2}}, "worse"),
        ({}, {"status": "warn"}, "existing"),
    ],
)
def test_a_higher_status_or_count_is_worse(gate, before, after, change):
    for phase, edit in (("pre", before), ("post", after)):
        result = gate.cluster(phase, {"only": ["node_health"]}, down=["m1"])
        result["findings"][0] |= edit
        report = gate.report(result, only_new=True)
    assert (report["findings"][0]["change"], report["blocked"]) == (change, change == "worse")


@pytest.mark.parametrize(
    ("kind", "before", "after", "change"),
    [
        ("DaemonSet", {"nodes": ["m1"]}, {"nodes": ["m2"]}, "new"),
        ("DaemonSet", {"nodes": ["m1", "m2"], "count": 2}, {"nodes": ["m1", "m3"], "count": 2}, "worse"),
        ("DaemonSet", {"nodes": ["m1", "m2"], "count": 2}, {"nodes": ["m2"]}, "existing"),
        ("DaemonSet", {"nodes": ["m1"]}, {"nodes": ["its-replacement"]}, "existing"),
        ("DaemonSet", {"nodes": ["m1"], "count": 3}, {"nodes": ["m2"]}, "existing"),
        ("Deployment", {"nodes": ["m1"]}, {"nodes": ["m2"]}, "existing"),
        ("Deployment", {"nodes": ["m1"]}, {"nodes": ["m2"], "signature": "b"}, "new"),
        ("Deployment", {"nodes": ["m1"], "signature": "a"}, {"nodes": ["m1"], "signature": "b"}, "new"),
        ("Deployment", {"nodes": ["m1"], "signature": "a"}, {"nodes": ["m2"]}, "existing"),
    ],
)
def test_another_fault_of_the_same_object_is_not_the_old_one(gate, kind, before, after, change):
    for phase, evidence in (("pre", before), ("post", after)):
        result = gate.cluster(phase, {"only": ["node_health"]}, down=["m1"])
        result["findings"][0] |= {"subject": f"{kind}/kube-system/agent", "evidence": evidence}
        report = gate.report(result, only_new=True)
    assert (report["findings"][0]["change"], report["blocked"]) == (change, change != "existing")


def test_only_new_excuses_what_was_there_before_the_upgrade_and_nothing_before_it(gate):
    for _rerun in range(2):
        assert gate.run("pre", "1.34", options={"only_new": True}, down=["m1"])["blocked"]
    assert post(gate)["blocked"]
    assert not post(gate, only_new="yes")["blocked"]
    assert post(gate, down=["m1", "m2"], only_new=True)["blocked"]


@pytest.mark.parametrize(
    "edit", [{"status": "error"}, {"check": "daemonset_images", "code": "on_delete"}], ids=["error", "unfinished"]
)
def test_only_new_never_excuses_an_error_or_an_unfinished_upgrade(edit):
    finding = {"check": "node_health", "code": "not_ready", "status": "fail", "change": "existing", "waiver": None}
    policy = Policy(only_new=True)
    assert policy.excuses(finding)
    assert not policy.excuses(finding | edit)


@pytest.mark.parametrize("narrowing", [{}, {"code": "not_ready"}, {"subject": "Node/m*"}, {"expires": "2026-03-01"}])
def test_a_waived_finding_stays_with_its_reason(gate, narrowing):
    report = post(gate, waivers=[WAIVER | narrowing])
    assert (report["verdict"], report["blocked"]) == ("pass", False)
    assert [(f["status"], f["waiver"]) for f in report["findings"]] == [("fail", "Being replaced.")]


@pytest.mark.parametrize(
    ("narrowing", "code"),
    [
        ({"code": "cordoned"}, "unused_waiver"),
        ({"subject": "Node/x*"}, "unused_waiver"),
        ({"expires": "2026-02-28"}, "expired_waiver"),
    ],
)
def test_a_waiver_that_does_not_hold_is_reported(gate, narrowing, code):
    report = post(gate, waivers=[WAIVER | narrowing])
    assert report["blocked"]
    assert set(codes(report)) == {("not_ready", "fail"), (code, "warn")}


def test_a_waiver_for_no_check_names_the_nearest(gate):
    report = gate.run("post", "1.33", options={"waivers": [WAIVER | {"check": "node_helth"}]})
    assert "Did you mean node_health?" in report["findings"][0]["message"]


def test_an_error_is_waived_only_by_its_code_and_never_becomes_a_pass(gate, tmp_path):
    unreadable = gate.cluster("post", {"only": ["node_health"], "source": str(tmp_path / "gone")})
    assert gate.report(unreadable, waivers=[WAIVER])["blocked"]
    waived = gate.report(unreadable, waivers=[WAIVER | {"code": "unreadable"}])
    assert waived["checks"][0]["status"] == "skip"
    assert [finding["code"] for finding in waived["findings"] if finding["blocking"]] == ["nothing_examined"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"waivers": [{"check": "node_health"}]}, "Waiver 1 has no reason"),
        ({"waivers": [WAIVER, WAIVER | {"expire": "2030-01-01"}]}, "Waiver 2 has the unknown key 'expire'"),
        ({"waivers": [WAIVER | {"expires": "soon"}]}, "expires is not a date"),
        ({"waivers": [WAIVER | {"subject": ""}]}, "Waiver 1 has an empty subject"),
        ({"waivers": [WAIVER | {"code": None}]}, "Waiver 1 has an empty code"),
        ({"waivers": "node_health"}, "must be a mapping"),
        ({"fail_on": ["failed"]}, "fail_on does not take 'failed'"),
    ],
)
def test_a_wrong_policy_stops_the_play(gate, options, cause):
    report = post(gate, down=[], **{"fail_on": [], **options})
    assert report["blocked"]
    assert cause in report["findings"][0]["message"]


def test_fail_on_chooses_what_stops_the_play(gate):
    assert not post(gate, fail_on=[])["blocked"]
    assert post(gate, fail_on="")["blocked"]
    assert not gate.run("post", "1.33")["blocked"]
    assert gate.run("post", "1.33", options={"fail_on": "fail,unknown"})["blocked"]


def test_warn_in_fail_on_includes_fail(gate):
    report = post(gate, fail_on=["warn"])
    assert (codes(report), report["blocked"], report["fail_on"]) == ([("not_ready", "fail")], True, ["fail", "warn"])


def test_unknown_outranks_warn_in_the_verdict_but_warnings_are_listed_first(gate):
    report = gate.run("pre", "1.34", options={"waivers": [WAIVER]})
    assert (report["verdict"], report["findings"][0]["status"]) == ("unknown", "warn")


def test_no_results_and_mixed_phases_are_errors(gate):
    assert codes(gate.report()) == [("nothing_examined", "error")]
    assert ("bad_input", "error") in codes(gate.report(gate.cluster("pre"), gate.cluster("post")))


@pytest.mark.parametrize(
    "foreign",
    [{"stdout": "hello"}, {"phase": "Running"}, {"checks": [1], "findings": []}, {"checks": "a"}, "text", None],
)
def test_a_result_of_some_other_module_is_an_error(gate, foreign):
    assert codes(gate.report(foreign)) == [("bad_input", "error")]
