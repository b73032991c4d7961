from plugins.module_utils._model.codes import Code
from plugins.module_utils._model.findings import Finding
from plugins.module_utils._model.fixes import Fix
from plugins.module_utils._model.refs import Ref
from plugins.module_utils._model.results import finding_record
from plugins.module_utils._model.statuses import FAIL
from tests.unit.harness import linked

NAMES = [f"node-{number:03}" for number in range(300)]


def record(host=None, **fields):
    found = Finding(
        Code("a", "A.", severity=[FAIL], fix="B."),
        status=FAIL,
        subject=Ref.named("a"),
        message="A.",
        fix=Fix(),
        **fields,
    )
    return finding_record("a", found, host)


def test_a_list_of_names_is_kept_whole_and_any_other_is_cut():
    evidence = record(details={"nodes": NAMES, "pods": set(NAMES), "lines": ["a line"] * 300})["evidence"]
    assert (evidence["nodes"], evidence["pods"], len(evidence["lines"])) == (NAMES, NAMES, 50)


def test_a_finding_covers_what_it_affects_or_lists_and_not_what_it_depends_on():
    found = record(details={"nodes": NAMES[:200]}, affects=Ref.nodes(NAMES[200:]), depends_on={Ref.node("master")})
    assert linked({"findings": [found]})[0]["covers"] == NAMES


def test_a_host_is_covered_once_by_its_name_in_the_inventory():
    found = record("Web", details={"nodes": ["web.example", "peer"]})
    [reported] = linked({"findings": [found]}, machine_of={"web": "ip-1", "web.example": "ip-1"})
    assert reported["covers"] == ["Web", "peer"]
