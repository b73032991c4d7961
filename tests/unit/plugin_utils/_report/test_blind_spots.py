import pytest

from plugins.module_utils._model.errors import NotCarried
from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._report.about_run import empty_settings
from tests.fixtures.small_cluster import kubeadm_master
from tests.unit.harness import codes


def of_the_run(report):
    return [(f["code"], f["status"]) for f in report["findings"] if f["check"] == "upgrade_guard"]


def without_a_login(**params):
    def login(_options, _environ):
        raise NotCarried("No kubeconfig was found.")

    return check_cluster({"phase": "pre", **params}, environ={}, login=login)


@pytest.fixture
def master(gate, tmp_path):
    def check(name="m1", **params):
        return gate.host("pre", kubeadm_master(tmp_path / name), **{"checks": ["static_manifests"], **params})

    return check


def test_sound_hosts_do_not_pass_for_a_cluster_that_was_not_read(gate, master):
    report = gate.report(master(), without_a_login())
    assert (of_the_run(report), report["blocked"]) == ([("cluster_not_read", "error")], True)
    assert "No kubeconfig was found." in report["findings"][0]["message"]


def test_a_run_of_host_checks_alone_needs_no_cluster(gate, master):
    report = gate.report(master(), without_a_login(only=["static_manifests"]))
    assert (of_the_run(report), report["blocked"]) == ([], False)


@pytest.mark.parametrize(
    ("target", "only", "expected"),
    [
        (None, [], [("nothing_to_compare", "error")]),
        ("1.33", [], [("no_baseline", "unknown")]),
        (None, ["node_health"], []),
        ("1.33", ["cluster_version"], []),
    ],
)
def test_a_post_check_without_a_baseline(gate, target, only, expected):
    assert of_the_run(gate.run("post", target, {"only": only})) == expected


def test_a_baseline_without_the_workloads_is_said_too(gate):
    gate.run("pre", "1.34", {"only": ["node_health"]})
    assert of_the_run(gate.run("post", version="1.34.1")) == [("no_baseline", "unknown")]


def test_nodes_that_the_inventory_lacks_are_named(gate, master):
    report = gate.report(master(), gate.cluster("pre"), inventory=["m1", "m2.example.com"])
    assert (of_the_run(report), report["blocked"]) == ([("not_in_inventory", "unknown")], False)
    (finding,) = (f for f in report["findings"] if f["code"] == "not_in_inventory")
    assert finding["message"].endswith(": m3.")
    assert of_the_run(gate.report(master(), gate.cluster("pre", nodes=["m1"]))) == []


def test_a_host_on_which_every_check_was_skipped_is_said(gate, master):
    idle = master("m2", skip=["static_manifests"])
    assert of_the_run(gate.report(master(), idle)) == [("all_skipped", "unknown")]
    idle["plan"]["only"] = ["static_manifests"]
    report = gate.report(master(), idle)
    assert of_the_run(report) == []
    assert ["Every check was skipped on m2, so nothing is known of it."] in [r["unchecked"] for r in report["checks"]]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {}, [("unchanged", "fail")]),
        ({}, {"version": "1.33.9"}, []),
        ({"behind": {"m3": "1.33.1"}}, {}, [("unchanged", "warn")]),
    ],
    ids=["never ran", "ran", "only a node was left to do"],
)
def test_a_patch_upgrade(gate, before, after, expected):
    gate.run("pre", "1.33", **before)
    assert codes(gate.run("post", params={"only": ["cluster_version"]}, **after)) == expected


def test_only_the_settings_that_choose_the_cluster_may_not_be_empty():
    settings = {"source": "", "kubeconfig": {}, "context": " ", "api_host": "https://a", "target_version": ""}
    subjects = [finding["subject"] for finding in empty_settings(settings)]
    assert subjects == ["upgrade_guard_source", "upgrade_guard_kubeconfig", "upgrade_guard_context"]
