import json
import re
import subprocess
import sys

import pytest
import yaml

from plugins.module_utils._checks import custom
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._model import errors
from tests.lab import ROOT
from tests.unit.harness import codes, run_check
from tests.unit.module_utils._checks.readiness_builders import archive, thing

RULE = {
    "id": "two_replicas",
    "kind": "Deployment",
    "assert": "spec.replicas >= `2`",
    "message": "{name} in {namespace} has one replica.",
    "remedy": "{cli} scale deployment -n {namespace} {name} --replicas=2",
}


def declare(**changes):
    (check,) = custom.custom_checks([RULE | changes], ["storage"])
    return check


def deployment(name="web", replicas=1, namespace="shop", **labels):
    return thing("Deployment", name, namespace, {"labels": labels}, spec={"replicas": replicas})


def test_each_object_that_breaks_the_rule_is_a_finding():
    outcome = run_check(declare(), [deployment(), deployment("db", 2)])
    (finding,) = outcome.records()
    assert (outcome.examined, finding["status"]) == (2, "fail")
    assert finding["id"] == "two_replicas:assertion_failed:Deployment/shop/web"
    assert finding["message"] == "web in shop has one replica."
    assert finding["remedy"] == "kubectl scale deployment -n shop web --replicas=2"


def test_status_phases_and_the_other_name_of_assert():
    check = declare(**{"assert": None, "assertion": "spec.paused", "status": "warn", "phases": "pre"})
    assert (check.phases, run_check(check, [deployment()]).status) == (["pre"], "warn")


def test_declarations_may_arrive_as_text_or_not_at_all():
    assert [check.id for check in custom.custom_checks(json.dumps([RULE]), [])] == ["two_replicas"]
    assert custom.custom_checks(None, []) == []


@pytest.mark.parametrize(
    "narrowing",
    [
        {"name": "db"},
        {"namespace": "bank"},
        {"label_selectors": "tier in (a,b)"},
        {"label_selectors": ["tier", "tier!=c"]},
        {"label_selectors": {"tier": "a"}},
        {"field_selectors": ["metadata.name!=web"]},
    ],
)
def test_narrowing(narrowing):
    outcome = run_check(declare(**narrowing), [deployment(), deployment("db", 2, "bank", tier="a")])
    assert (outcome.status, outcome.examined) == ("pass", 1)


@pytest.mark.parametrize(
    ("value", "status"), [(0, "pass"), ("x", "pass"), *((v, "fail") for v in (None, False, "", [], {}))]
)
def test_truth_is_that_of_jmespath(value, status):
    assert run_check(declare(**{"assert": "spec.replicas"}), [deployment(replicas=value)]).status == status


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "skip"),
        ({"required": "yes"}, "fail"),
        ({"name": "web"}, "fail"),
        ({"name": "web", "required": False}, "skip"),
    ],
)
def test_no_matching_object_is_never_a_pass(changes, status):
    assert run_check(declare(**changes), []).status == status


@pytest.mark.parametrize(("namespace", "status"), [(None, "unknown"), ("shop", "pass")])
def test_part_of_a_kind_is_unknown(namespace, status):
    source = archive([deployment(replicas=2)], partial=["Deployment"], whole=["shop"])
    assert run_check(declare(namespace=namespace), source).status == status


def test_a_flood_of_findings_ends_in_one_that_counts_the_rest():
    findings = run_check(declare(), [deployment(f"d{n}") for n in range(custom.MAX_FINDINGS + 5)]).findings
    assert (len(findings), findings[-1].details["count"]) == (custom.MAX_FINDINGS + 1, 5)


@pytest.mark.parametrize(
    ("expression", "found"),
    [("abs(data.password)", ("not_evaluable", "error")), ("data.password == 'x'", ("assertion_failed", "fail"))],
)
def test_no_value_of_a_secret_reaches_a_finding(expression, found):
    check = declare(**{"kind": "Secret", "assert": expression, "message": "{data} {data.password} {name.__class__}"})
    outcome = run_check(check, [thing("Secret", "db", "shop", data={"password": "aHVudGVyMg=="})])
    assert codes(outcome) == [found]
    assert "aHVudGVyMg" not in str([outcome.records(), outcome.row()])


@pytest.mark.parametrize("word", ["{name}", "'{name}'", '"{name}"'])
def test_a_name_stays_one_inert_word_in_the_remedy(word):
    name = """a b'c"$(echo d)"""
    check = declare(remedy=f"# Don't mind {{name}}.\nprintf '%s|' {word} '{{\"x\": 1}}' {{other}}")
    remedy = run_check(check, [deployment(name)]).findings[0].remedy
    assert subprocess.check_output(["sh", "-c", remedy], text=True) == f'{name}|{{"x": 1}}|{{other}}|'


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"assert": "spec.replicas >= 2"}, "not valid JMESPath.*backticks"),
        ({"assert": "spec.["}, "not valid JMESPath"),
        ({"assert": "lenght(spec)"}, "no function lenght"),
        ({"assert": "contains(spec)"}, "takes 2 argument"),
        ({"assert": "spec.paused != true"}, "a field named true"),
        ({"assert": True}, "arrived as a boolean"),
        ({"assertion": "spec"}, "two names of one key"),
        ({"label_selector": "a=b"}, "Did you mean label_selectors"),
        ({"label_selectors": "a=b=c"}, "not a label selector"),
        ({"field_selectors": "a=b,c"}, "not a field selector"),
        ({"kind": None, "remedy": " "}, "lacks kind and remedy"),
        ({"kind": "apps/Deployment"}, "kind does not take"),
        ({"api_version": "apps"}, "api_version does not take"),
        ({"status": "error"}, "status does not take"),
        ({"phases": ["before"]}, "phases does not take"),
        ({"message": ["a"]}, "message must be text"),
    ],
)
def test_bad_input_names_the_check_and_the_cause(changes, said):
    with pytest.raises(errors.BadInput, match=f"Custom check 'two_replicas': .*{said}"):
        declare(**changes)


@pytest.mark.parametrize(
    ("declarations", "said"),
    [
        ([RULE, RULE], "an earlier custom check"),
        ([RULE | {"id": "storage"}], "a built-in check"),
        ([RULE | {"id": "a,b"}], "id does not take"),
        ([RULE, RULE | {"id": None}], "number 2: it lacks id"),
        (["two_replicas"], "Entry 1 of custom_checks must be a mapping"),
    ],
)
def test_bad_ids(declarations, said):
    with pytest.raises(errors.BadInput, match=said):
        custom.custom_checks(declarations, ["storage"])


def test_jmespath_is_needed_only_with_a_declaration(monkeypatch):
    monkeypatch.setitem(sys.modules, "jmespath", None)
    assert custom.custom_checks([], []) == []
    with pytest.raises(ImportError):
        declare()


def test_the_examples_in_the_manual_are_valid():
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/custom-checks.md").read_text(), re.DOTALL)
    declarations = [entry for block in blocks for entry in yaml.safe_load(block)["upgrade_guard_custom_checks"]]
    assert len(custom.custom_checks(declarations, BY_ID)) == 3
