import math

import pytest

from plugins.module_utils._checks.control_plane.cluster_version.check import cluster_version as CHECK
from plugins.module_utils._model.versions import parse_version as version
from tests.fixtures.openshift import clusterversion, cond, infrastructure
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod

FAILING = cond("Failing", True, "Cluster operators etcd, dns are degraded", since=ago(hours=2))


def check(cluster, target=None, phase="post", **intent):
    source = MemorySource(version=cluster) if isinstance(cluster, str) else [cluster]
    return run_check(CHECK, source, phase, target, **intent)


@pytest.mark.parametrize(
    ("running", "target", "code"),
    [
        ("1.34.3", "1.34", None),
        ("1.34.3+k3s1", "1.34.3", None),
        ("1.34.3-eks-4f4795d", "1.34.3", None),
        ("1.34.3", "1.34.3-1.1", None),
        ("1.34.3-gke.100", "1.34.3-gke.200", "not_at_target"),
        ("1.34.0-rc.1", "1.34.0", "not_at_target"),
        ("1.33.4", "1.34", "not_at_target"),
        ("1.34.1", "1.34.3", "not_at_target"),
        ("1.34.3", "4.21", "wrong_numbering"),
        ("3.10.14", "3.10", None),
        ("3.9.41", "3.10", "not_at_target"),
        ("3.11.200", "1.11", "wrong_numbering"),
        (clusterversion("4.15.3"), "4.15", None),
        (clusterversion("4.15.3"), "4.15.3", None),
        (clusterversion("4.15.3"), "4.16", "not_at_target"),
        (clusterversion("4.16.0-rc.3"), "4.16.0", "not_at_target"),
        (clusterversion("4.15.3"), "1.28", "wrong_numbering"),
    ],
)
def test_the_version_against_the_target(running, target, code):
    assert codes(check(running, target)) == ([(code, "fail")] if code else [])


def test_an_upgrade_that_never_ran_fails_after_a_short_wait():
    (finding,) = check("1.33.4", "1.34", target_origin="baseline", started_from=version("1.33.4")).findings
    assert "from the baseline" in finding.message
    assert "never upgraded" in finding.message
    assert 60 <= finding.patience <= 120


def test_a_cluster_past_the_target_is_not_waited_for():
    (finding,) = check("1.35.0", "1.34").findings
    assert "past the target" in finding.message
    assert finding.patience == 0


@pytest.mark.parametrize(
    ("target", "before", "expected"),
    [("1.34", "1.34.3", [("unchanged", "warn")]), ("1.34", "1.34.1", []), ("1.34.3", "1.34.3", [])],
)
def test_a_minor_as_the_target_warns_if_nothing_moved(target, before, expected):
    assert codes(check("1.34.3", target, started_from=version(before))) == expected


@pytest.mark.parametrize(("target", "before"), [("1.34", "1.34.9"), ("1.36", "1.35.1")])
def test_a_cluster_that_is_older_than_its_baseline_fails(target, before):
    (finding,) = check("1.34.3", target, started_from=version(before)).findings
    assert (finding.status, f"It ran {before} at the pre-check" in finding.message) == ("fail", True)


@pytest.mark.parametrize(("target", "before"), [("1.34.3", "1.34.9"), ("1.34", "1.35.1")])
def test_unless_going_back_was_the_target(target, before):
    assert check("1.34.3", target, started_from=version(before)).status == "pass"


def test_a_target_read_off_the_cluster_proves_nothing():
    outcome = check("1.34.3", "1.34.3", target_origin="current")
    assert outcome.status == "pass"
    assert "no baseline" in outcome.row()["reason"]


def test_a_source_that_shows_only_the_minor_is_judged_by_it():
    node = {"kind": "Node", "metadata": {"name": "a"}, "status": {"nodeInfo": {"kubeletVersion": "v1.11.0+d4cacc0"}}}
    outcome = run_check(CHECK, MemorySource([node], "1.11.0", layout="saved"), target="3.11.200")
    assert outcome.status == "pass"
    assert "patch release" in outcome.row()["reason"]


def test_only_openshift_4_is_checked_beforehand():
    assert check("1.33.4", "1.34", "pre").status == "skip"
    assert check(clusterversion(), "4.16", "pre").status == "pass"


def test_an_update_under_way_is_waited_for_with_its_progress():
    (finding,) = check(clusterversion(to="4.16.2"), "4.16").findings
    assert (finding.code.name, finding.status, finding.patience) == ("updating", "fail", math.inf)
    assert finding.message.startswith("Updating to 4.16.2 for 20 minutes. Working towards 4.16.2: 106 of 873 done")
    assert finding.details["operators"] == ["etcd", "kube-apiserver"]


def test_an_update_to_another_release_is_said_to_miss_the_target():
    assert codes(check(clusterversion(to="4.15.9"), "4.16")) == [("not_at_target", "fail"), ("updating", "fail")]


def test_a_failing_update_says_for_how_long_and_on_what():
    (finding,) = check(clusterversion("4.15.3", FAILING, to="4.16.2", started=ago(hours=3))).findings
    assert (finding.code.name, finding.patience) == ("stalled", math.inf)
    assert "running for 3 hours, and failing for 2 hours: Cluster operators etcd, dns" in finding.message


def test_a_long_update_is_stalled():
    cluster = clusterversion(to="4.16.2", started=ago(hours=4))
    assert codes(check(cluster)) == [("stalled", "fail")]
    assert codes(check(cluster, options={"stalled_minutes": 300})) == [("updating", "fail")]


@pytest.mark.parametrize("wanted", [{"version": "4.16.2"}, {"version": "", "image": "registry.invalid/r@sha256:1"}])
def test_a_request_that_is_not_yet_taken_up_is_waited_for(wanted):
    (finding,) = check(clusterversion(spec={"desiredUpdate": wanted}), "4.16").findings
    assert (finding.code.name, finding.patience) == ("update_requested", math.inf)


def test_the_request_of_a_finished_update_stays_in_the_spec():
    assert check(clusterversion(spec={"desiredUpdate": {"version": "4.15.3", "image": "x"}}), "4.15").status == "pass"


@pytest.mark.parametrize("refusal", [cond("ReleaseAccepted", False, "not signed"), cond("Invalid", True, "not signed")])
def test_a_refused_release_is_not_waited_for(refusal):
    outcome = check(clusterversion("4.15.3", refusal, spec={"desiredUpdate": {"version": "4.16.2"}}), "4.16")
    assert codes(outcome) == [("not_at_target", "fail"), ("release_not_accepted", "fail")]
    assert not any(finding.patience for finding in outcome.findings)


@pytest.mark.parametrize("phase", ["pre", "post"])
def test_failing_names_its_operators(phase):
    (finding,) = check(clusterversion("4.15.3", FAILING), phase=phase).findings
    assert (finding.code.name, finding.status, finding.patience) == ("failing", "fail", 0)
    assert finding.fix.steps[0].command == "oc describe clusteroperator etcd dns"


def test_an_older_partial_entry_only_warns():
    cluster = clusterversion()
    cluster["status"]["history"].append({"state": "Partial", "version": "4.15.1"})
    assert codes(check(cluster, "4.15")) == [("partial_history", "warn")]


def test_a_cluster_version_without_a_status_is_no_pass():
    assert check({"kind": "ClusterVersion", "metadata": {"name": "version"}}, "4.15").status == "unknown"


def test_a_hosted_control_plane_is_not_updated_from_inside():
    (finding,) = run_check(CHECK, [clusterversion(), infrastructure(topology="External")], "post", "4.16.2").findings
    assert finding.code.name == "not_at_target"
    assert "HostedCluster" in finding.remedy


@pytest.mark.parametrize(("minutes", "patience"), [(2, math.inf), (20, 90)])
def test_a_new_static_pod_is_the_first_sign_of_kubeadms_upgrade(minutes, patience):
    etcd = mirror_pod(program="etcd")
    etcd["metadata"]["creationTimestamp"] = ago(minutes=minutes)
    (finding,) = run_check(CHECK, [etcd], "post", "1.34").findings
    assert (finding.code.name, finding.patience) == ("not_at_target", patience)


def test_a_stalled_update_says_how_to_go_on_and_that_there_is_no_way_back():
    offers = [{"version": version} for version in ("4.16.9", "4.17.1", "4.16.10")]
    cluster = clusterversion("4.15.3", FAILING, to="4.16.2", availableUpdates=offers)
    fix = check(cluster).findings[0].fix
    assert fix.steps[-1].text.endswith("oc adm upgrade --to=4.16.10 --allow-upgrade-with-warnings")
    assert not any("--to" in step.command for step in fix.steps)
    assert "etcd backup" in fix.way_back[0].text


def test_diagnose_only_warns_of_an_update_that_is_on_its_way():
    requested = clusterversion(spec={"desiredUpdate": {"version": "4.15.9"}})
    assert codes(check(requested, diagnosing=True)) == [("update_requested", "warn")]
    assert codes(check(clusterversion(to="4.15.9"), diagnosing=True)) == [("updating", "warn")]
