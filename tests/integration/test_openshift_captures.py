"""The OpenShift checks on captures that others published, and on a rebuilt incident."""

import json
import re

import pytest

from plugins.module_utils._run.cluster import check_cluster
from tests.fixtures import stuck_upgrade

IDS = [
    "upgrade_path",
    "cluster_version",
    "machine_config",
    "cluster_operators",
    "upgradeable",
    "etcd_health",
    "olm_operators",
    "alerts",
]
STATUS_CASES = [
    "4.14.1-degraded",
    "4.14.1-paused-worker-pool",
    "4.16.0-ec2-control-plane-updated-pdb-prohibits-draining",
    "4.16.0-single-node",
    "not-upgrading",
]


def check(source, phase="post", **params):
    return check_cluster({"source": str(source), "phase": phase, "only": IDS, **params})


def subjects(result, *statuses):
    return {finding["subject"] for finding in result["findings"] if finding["status"] in statuses}


def words(value):
    return {word.rstrip(".") for word in re.findall(r"[\w.-]+", json.dumps(value))}


def test_no_case_is_left_out(captures):
    assert sorted(path.name for path in (captures / "oc-status").iterdir() if path.is_dir()) == STATUS_CASES


@pytest.mark.parametrize("case", STATUS_CASES)
def test_we_name_what_oc_adm_upgrade_status_names(captures, case):
    expected = (captures / "oc-status" / f"{case}.expected.txt").read_text()
    result = check(captures / "oc-status" / case)
    assert not subjects(result, "error")

    nodes = re.findall(r"^(\S+) +(?:Outdated|Degraded|Unavailable|Excluded) +[A-Z]", expected, re.MULTILINE)
    updating = re.findall(r"^Updating: +(\S+)", expected, re.MULTILINE)
    target = re.findall(r"^Target Version: +(\S+)", expected, re.MULTILINE)
    assert bool(nodes) == ("not updating" not in expected)
    assert {*nodes, *updating, *target} <= words([result["findings"], result["checks"]])

    errors = re.findall(r" Error .* (Cluster Operator|Node) (\S+) is ", expected)
    wanted = {f"{kind.replace(' ', '')}/{name}" for kind, name in errors}
    assert len(wanted) == expected.count(" Error ")
    # An operator that is merely not updated yet is no error to oc.
    unhealthy = [f for f in result["findings"] if f["status"] == "fail" and f["code"] != "not_updated"]
    assert {f["subject"] for f in unhealthy if f["subject"].startswith(("Node/", "ClusterOperator/"))} == wanted

    paused = {f"MachineConfigPool/{name}" for name in re.findall(r"paused pool '(\S+)'", expected)}
    assert {f["subject"] for f in result["findings"] if f["code"] == "pool_paused"} == paused
    failing = any(f["code"] in ("stalled", "failing") for f in result["findings"])
    assert failing == ("is failing to proceed" in expected)
    assert bool(subjects(result, "fail", "warn")) == bool(nodes)


@pytest.mark.parametrize("case", STATUS_CASES[:-1])
def test_diagnose_is_as_calm_as_oc_and_has_its_figures(captures, case):
    expected = (captures / "oc-status" / f"{case}.expected.txt").read_text()
    result = check_cluster({"source": str(captures / "oc-status" / case), "phase": "auto"})
    assert bool(subjects(result, "fail", "error")) == (" Error " in expected)
    (update,) = (finding for finding in result["findings"] if finding["check"] == "cluster_version")
    if "proceeding well" in expected:
        assert subjects(result, "warn") == {update["subject"]}
    for pool, updated, size in re.findall(r"^(\S+) +\w+ +\d+% \((\d+)/(\d+)\)", expected, re.MULTILINE):
        assert f"{pool} {updated} of {size}" in update["message"]
    for updated in re.findall(r"\((\d+) operators updated", expected):
        assert f"Operators: {updated} of" in update["message"]
    for hours, minutes in re.findall(r"Remaining: (\d+)h(\d+)m", expected):
        assert abs(update["evidence"]["minutes_left"] - 60 * int(hours) - int(minutes)) <= 2


def test_our_count_of_updated_workers_is_that_of_oc(captures):
    case = captures / "oc-status" / STATUS_CASES[2]
    updated, size = re.search(r"\((\d+)/(\d+)\)", (case.parent / f"{case.name}.expected.txt").read_text()).groups()
    result = check(case)
    rollout = result["observations"]["checks"]["machine_config"]["rollouts"][0]
    assert (rollout["updated"], rollout["desired"]) == (int(updated), int(size))
    assert {f["code"] for f in result["findings"] if f["subject"].startswith("Node/")} == {"drain_failed"}


def test_we_name_what_oc_adm_upgrade_recommend_names(captures):
    outputs = sorted((captures / "oc-recommend").glob("*.expected.txt"))
    assert len(outputs) == 3
    for path in outputs:
        case, _, target = path.name.removesuffix(".expected.txt").partition(".to-")
        expected = path.read_text()
        result = check(path.parent / case, "pre", target_version=target)
        ours = " ".join(finding["message"] for finding in result["findings"])
        # Risks are named by their articles, and outright where the exposure is unknown.
        named = re.findall(r"https://(?:issues\.\S+|access\.\S+/(?:articles|solutions)/\d+)", expected)
        named += re.findall(r"Exposure to (\w+)", expected) + re.findall(r"Working towards .*", expected)
        assert named
        assert [name for name in named if name not in ours] == []
        refused = ("not_recommended", "fail") in [(f["code"], f["status"]) for f in result["findings"]]
        assert refused == ("Recommended=False" in expected)


def test_what_oc_recommends_passes_and_a_risk_that_does_not_apply_is_left_out(captures):
    case = captures / "oc-recommend" / "4.12.16-longest-not-recommended"
    fine = re.findall(r"(\S+) +no known issues", (case.parent / f"{case.name}.expected.txt").read_text())
    assert fine
    for version in fine:
        assert not subjects(check(case, "pre", target_version=version), "fail", "warn", "error")
    risky = check(case, "pre", target_version="4.12.51")["findings"][0]
    assert risky["evidence"]["risks"] == ["HighNodeStatusReportFrequency", "RHELKernelHighLoadIOWait"]


def test_the_insights_sample_is_not_upgradeable(captures):
    result = check(captures / "insights-sample.tar.gz", "pre")
    blockers = {f["subject"] for f in result["findings"] if f["code"] == "not_upgradeable"}
    assert blockers == {"ClusterOperator/authentication", "ClusterOperator/etcd"}
    assert "Alert/ClusterVersionOperatorDown" in subjects(result, "fail")
    assert {row["id"]: row["examined"] for row in result["checks"]}["olm_operators"] == 5


def test_the_stuck_update_is_traced_to_the_cordoned_master(tmp_path):
    result = check(stuck_upgrade.write_must_gather(tmp_path))
    found = {finding["id"]: finding for finding in result["findings"]}
    master = found[f"machine_config:node_degraded:Node/{stuck_upgrade.STUCK_MASTER}"]
    assert f"{stuck_upgrade.STUCK_MASTER} is cordoned" in master["message"]
    assert stuck_upgrade.CAUSE in master["message"]
    assert "1817455" in master["message"]
    assert "later release" in master["remedy"]
    pool = found["machine_config:pool_degraded:MachineConfigPool/master"]
    assert pool["evidence"]["nodes"] == [stuck_upgrade.STUCK_MASTER]
    stalled = found["cluster_version:stalled:ClusterVersion/version"]
    assert "running for 2 hours" in stalled["message"]
    assert stalled["evidence"]["operators"] == ["kube-controller-manager"]
    assert "cloud-credential" not in json.dumps(result["findings"])
