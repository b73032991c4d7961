from functools import partial

import pytest

from plugins.module_utils._checks.declaration import cluster_check
from plugins.module_utils._checks.nodes.node_runtime import node_runtime
from plugins.module_utils._checks.registry import CHECKS, CLUSTER_CHECKS
from plugins.module_utils._evidence.kinds import PODS, SECRETS
from plugins.module_utils._evidence.needs import Kind
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._formats.objects import name_of
from plugins.module_utils._model import errors, findings
from plugins.module_utils._model.codes import Code, Effect
from plugins.module_utils._model.fixes import by_hand
from plugins.module_utils._model.refs import Ref
from plugins.module_utils._model.statuses import FAIL
from plugins.module_utils._run import runner
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import node
from tests.unit.module_utils._checks.workload_builders import pod

code = partial(Code, severity=[FAIL], fix="Fix it.")
CODE = code("fault", "A fault.")


def finding(message, code=CODE, **fields):
    fields = {"status": FAIL, "subject": Ref.node("a"), "fix": by_hand("Fix it."), **fields}
    return findings.Finding(code, message=message, **fields)


FAULT = finding("It is broken.")


def outcome_of(*steps, source=None, **declaration):
    @cluster_check(**{"codes": [CODE], **declaration})
    def sample(cluster, run):
        for step in steps:
            if isinstance(step, Exception):
                raise step
            yield step(cluster) if callable(step) else step

    return run_check(sample, source or [])


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (findings.Examined(1), "pass"),
        (findings.Note("Nothing is examined, so this is no pass."), "unknown"),
        (findings.Gap("Only a part."), "unknown"),
        (errors.NotCarried("Not here."), "unknown"),
        (errors.NotApplicable("Not this platform."), "skip"),
        (errors.Unreadable("Denied."), "error"),
        (lambda cluster: cluster.objects(PODS), "error"),
        (finding("Odd.", code("undeclared", "Odd.")), "error"),
    ],
)
def test_what_a_check_yields_or_raises_makes_its_status(step, status):
    assert outcome_of(step).status == status


def test_a_crash_keeps_earlier_findings_and_quotes_no_data():
    outcome = outcome_of(FAULT, ValueError("s3cr3t"))
    assert codes(outcome) == [("fault", "fail"), ("internal_error", "error")]
    assert "s3cr3t" not in str(outcome.records())


def test_a_checks_own_words_are_masked():
    leak = "https://admin:hunter2@db.test/"
    outcome = outcome_of(finding(f"It calls {leak}.", details={"url": leak}, fix=by_hand(leak)), findings.Note(leak))
    assert "hunter2" not in str((outcome.records(), outcome.row()))


def test_a_code_that_others_explain_needs_depends_on():
    symptom = code("symptom", "A symptom.", explained_by=[Effect.NODE_DOWN])
    assert codes(outcome_of(finding("Down.", symptom), codes=[symptom])) == [("internal_error", "error")]
    linked = finding("Down.", symptom, depends_on={Ref.node("a")})
    assert codes(outcome_of(linked, codes=[symptom])) == [("symptom", "fail")]


@pytest.mark.parametrize(
    ("running", "target", "status"),
    [("1.33.4", "1.34", "pass"), ("1.33.4", "1.69", "unknown"), ("1.69.0", "1.69.1", "pass")],
)
def test_a_release_beyond_the_tables_is_unknown_unless_it_runs_already(running, target, status):
    assert run_check(node_runtime, MemorySource([node("a")], running), "pre", target).status == status


def test_ids_are_unique_and_a_finding_is_said_once():
    other = finding("It is also slow.")
    ids = [finding["id"] for finding in runner.result_of([outcome_of(FAULT, FAULT, other)], {})["findings"]]
    assert ids == ["sample:fault:Node/a", "sample:fault:Node/a#2"]


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.id)
def test_every_check_is_described(check):
    assert check.summary.endswith(".")
    assert all(code.meaning.endswith(".") for code in check.codes)
    assert len({code.name for code in check.codes}) == len(check.codes)


def reading(kind):
    return lambda cluster: findings.Examined(len(cluster.optional(kind) or ()))


PLATFORM_ONLY = Coverage("Only the platform's.", frozenset(["kube-system"]))


@pytest.mark.parametrize(
    ("declaration", "coverage", "status"),
    [
        ({"needs": [PODS]}, PLATFORM_ONLY, "unknown"),
        ({"uses": [PODS], "platform_is_enough": [PODS]}, PLATFORM_ONLY, "pass"),
        ({"uses": [PODS], "platform_is_enough": [PODS]}, Coverage("Only a few."), "unknown"),
        ({"part_is_enough": [PODS]}, Coverage("Only a few."), "pass"),
    ],
)
def test_a_check_cannot_forget_that_it_read_only_a_part(declaration, coverage, status):
    source = MemorySource([pod("a")], gaps={"Pod": coverage}, layout="must-gather")
    assert outcome_of(reading(PODS), source=source, **declaration).status == status


def test_nor_that_it_went_without_a_kind_or_found_nothing_to_judge_in_a_part():
    absent = MemorySource(faults={"Pod": errors.NotCarried("No pods.")}, layout="must-gather")
    assert outcome_of(reading(PODS), source=absent, needs=[PODS]).status == "unknown"
    partial, nothing = MemorySource(gaps={"Pod": PLATFORM_ONLY}), errors.NotApplicable("There are no pods.")
    assert outcome_of(reading(PODS), nothing, source=partial, needs=[PODS]).status == "unknown"


def test_a_namespace_that_is_whole_is_no_partial_read():
    source = MemorySource(gaps={"Pod": PLATFORM_ONLY})
    assert outcome_of(reading(PODS.where(namespace="kube-system")), source=source, needs=[PODS]).status == "pass"


def test_what_is_read_only_on_request_is_not_read_without_one():
    source = MemorySource(faults={"Secret": errors.Unreadable("It was asked for.")})
    outcome = outcome_of(reading(SECRETS), source=source, needs=[SECRETS])
    assert (outcome.status, outcome.unchecked) == ("pass", ["Secrets were not read: set upgrade_guard_read_secrets."])


def test_a_denial_is_unknown_unless_the_kind_is_required():
    quotas = Kind("ResourceQuota", "resourcequotas", ("v1",), True, dict)
    source = MemorySource(faults=dict.fromkeys(("Pod", "ResourceQuota"), errors.Unreadable("403", denied=True)))
    assert outcome_of(reading(PODS), source=source, needs=[PODS]).status == "error"
    newer = outcome_of(reading(quotas), source=source, part_is_enough=[quotas])
    assert (newer.status, newer.reasons) == ("unknown", ["The login may not list resourcequotas."])


def test_one_fetch_feeds_every_view_and_narrowing_of_a_list(monkeypatch):
    source, names = MemorySource([pod("a"), pod("b", namespace="other")]), PODS.view(name_of)
    asked, objects = [], source.objects
    monkeypatch.setattr(source, "objects", lambda kind: asked.append(kind.plural) or objects(kind))
    snapshot = Snapshot(source, declared=[PODS, names])
    assert [one.name for one in snapshot.objects(PODS)] == snapshot.objects(names) == ["a", "b"]
    assert snapshot.objects(names.where(namespace="other")) == snapshot.objects(names.where(name="b")) == ["b"]
    assert asked == ["pods"]


def test_checks_that_read_one_resource_ask_for_it_alike():
    declared = [need for check in CLUSTER_CHECKS for need in check.declared if isinstance(need, Kind)]
    kinds = {need.whole.request.where(enabled_by="") for need in declared}
    resources = [(kind.groups[0], kind.plural) for kind in kinds]
    assert sorted(resources) == sorted(set(resources))
