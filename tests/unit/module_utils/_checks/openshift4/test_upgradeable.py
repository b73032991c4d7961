import pytest

from plugins.module_utils._checks.openshift4.upgradeable import upgradeable as CHECK
from plugins.module_utils._evidence.source import Coverage
from tests.fixtures.openshift import (
    cloud_credential,
    clusterversion,
    cond,
    config_map,
    infrastructure,
    network,
    operator,
)
from tests.unit.harness import MemorySource, codes, run_check

BLOCKED = cond("Upgradeable", False, "Cluster operator etcd should not be upgraded", "UnsupportedOverrides")
GATE = "ack-4.15-route-config-in-4.16"


def check(*objects, cluster=None, target="4.16", **intent):
    return run_check(CHECK, [cluster or clusterversion(), *objects], "pre", target, **intent)


def gates(*names):
    return config_map("openshift-config-managed", "admin-gates", dict.fromkeys(names, "Read the article"))


def acks(data):
    return config_map("openshift-config", "admin-acks", data)


@pytest.mark.parametrize("status", [True, "Unknown"])
def test_only_false_blocks(status):
    said = cond("Upgradeable", status)
    assert check(operator("etcd", said), cluster=clusterversion("4.15.3", said)).status == "pass"


def test_a_blocking_operator_is_reported_once():
    (finding,) = check(operator("etcd", BLOCKED), cluster=clusterversion("4.15.3", BLOCKED)).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == (
        "not_upgradeable",
        "fail",
        "ClusterOperator/etcd",
    )


@pytest.mark.parametrize("others", [[], [operator("etcd", BLOCKED)]])
def test_what_only_the_cluster_version_knows_is_reported(others):
    several = {**BLOCKED, "reason": "MultipleReasons"}
    outcome = check(*others, cluster=clusterversion("4.15.3", several))
    assert "ClusterVersion/version" in [str(finding.subject) for finding in outcome.findings]


def test_a_patch_is_not_blocked():
    blockers = operator("etcd", BLOCKED), gates(GATE), cloud_credential("Manual")
    outcome = check(*blockers, cluster=clusterversion("4.15.3", BLOCKED), target="4.15.9")
    assert outcome.status == "pass"
    assert "not this patch update" in outcome.row()["reason"]


def test_an_assumed_target_is_said_to_be_assumed():
    (finding,) = check(operator("etcd", BLOCKED), target_origin="next_minor").findings
    assert finding.status == "fail"
    assert "4.16 is assumed" in finding.message


@pytest.mark.parametrize("intent", [{"diagnosing": True}, {"node": "n1"}])
def test_neither_diagnose_nor_a_hook_fails_on_an_assumed_target(intent):
    assert check(operator("etcd", BLOCKED), target_origin="next_minor", **intent).status == "warn"


@pytest.mark.parametrize(
    ("current", "target", "status"),
    [("4.21.1", "4.21.3", "fail"), ("4.22.1", "4.22.3", "warn"), ("4.22.1", "5.0", "fail")],
)
def test_from_4_22_overrides_let_a_patch_through(current, target, status):
    cluster = clusterversion(current, spec={"overrides": [{"kind": "Deployment", "name": "dns", "unmanaged": True}]})
    assert codes(check(cluster=cluster, target=target)) == [("overrides_set", status)]


@pytest.mark.parametrize(("unmanaged", "expected"), [(True, [("overrides_set", "fail")]), (False, [])])
def test_overrides_block_a_patch_too(unmanaged, expected):
    cluster = clusterversion(spec={"overrides": [{"kind": "Deployment", "name": "dns", "unmanaged": unmanaged}]})
    assert codes(check(cluster=cluster, target="4.15.9")) == expected


@pytest.mark.parametrize(
    ("objects", "blocked"),
    [
        ([gates(GATE), acks(None)], True),
        ([gates(GATE)], True),
        ([gates(GATE), acks({GATE: "false"})], True),
        ([gates(GATE), acks({GATE: "true"})], False),
        ([gates("ack-4.16-later", "ack-4.14-earlier", "ack-4.1-earlier"), acks({})], False),
    ],
)
def test_gates_name_the_current_minor(objects, blocked):
    assert codes(check(*objects)) == ([("admin_ack_missing", "fail")] if blocked else [])


def test_a_gate_is_not_reported_again_from_the_cluster_version():
    cluster = clusterversion("4.15.3", cond("Upgradeable", False, "Read the article", "AdminAckRequired"))
    assert codes(check(gates(GATE), cluster=cluster)) == [("admin_ack_missing", "fail")]


def test_acks_that_were_not_collected_are_not_called_missing():
    some = {"ConfigMap": Coverage("Only some.", frozenset(["openshift-config-managed"]))}
    assert run_check(CHECK, MemorySource([clusterversion(), gates(GATE)], gaps=some), "pre", "4.16").status == "pass"


@pytest.mark.parametrize(
    ("objects", "blocked"),
    [
        ([cloud_credential("Manual")], True),
        ([cloud_credential("Manual", "4.15.3"), infrastructure()], True),
        ([cloud_credential("Manual"), operator("cloud-credential", cond("Upgradeable", False, "annotation"))], True),
        ([cloud_credential("Manual", "v4.16")], False),
        ([cloud_credential("Mint")], False),
        ([cloud_credential("Manual"), infrastructure("None")], False),
        ([cloud_credential("Manual"), infrastructure(topology="External")], False),
    ],
)
def test_manual_credentials(objects, blocked):
    assert codes(check(*objects)) == ([("manual_credentials", "fail")] if blocked else [])


@pytest.mark.parametrize(
    ("plugin", "current", "target", "blocked"),
    [
        ("OpenShiftSDN", "4.16.9", "4.17", True),
        ("OpenShiftSDN", "4.15.3", "4.16", False),
        ("OVNKubernetes", "4.16.9", "4.17", False),
        ("Kuryr", "4.14.9", "4.15", True),
    ],
)
def test_removed_network_plugins(plugin, current, target, blocked):
    outcome = check(network(plugin), cluster=clusterversion(current), target=target)
    assert codes(outcome) == ([("network_removed", "fail")] if blocked else [])


def test_a_gate_that_only_the_cluster_version_shows_says_where_to_acknowledge_it():
    gated = clusterversion("4.15.3", cond("Upgradeable", False, "Read the article", "AdminAckRequired"))
    assert "openshift-config/admin-acks" in check(cluster=gated).findings[0].remedy


SEVERAL = "Cluster should not be upgraded between minor or major versions for multiple reasons:"
TWO_LINES = "Two things are wrong:\n* a disk\n* a flag"


@pytest.mark.parametrize(
    ("reason", "message", "is_reported"),
    [
        ("RiskNameNotCompatibleWithReasonProperty", TWO_LINES, False),
        ("RiskNameNotCompatibleWithReasonProperty", "Something else is wrong.", True),
        ("MultipleReasons", f"{SEVERAL}\n* Read the article\n* {TWO_LINES}", False),
        ("MultipleReasons", f"{SEVERAL}\n* {TWO_LINES}\n* Resource deletions are in progress", True),
    ],
)
def test_blockers_that_the_cluster_version_repeats_without_their_names(reason, message, is_reported):
    blockers = operator("storage", cond("Upgradeable", False, TWO_LINES)), gates(GATE), acks({})
    outcome = check(*blockers, cluster=clusterversion("4.15.3", cond("Upgradeable", False, message, reason)))
    assert len(outcome.findings) == 2 + is_reported
    assert all("RiskName" not in finding.message for finding in outcome.findings)


@pytest.mark.parametrize(
    ("platform", "upgradeable", "status"),
    [("PowerVS", True, "warn"), ("IBMCloud", True, "warn"), ("IBMCloud", False, "fail"), ("GCP", True, "fail")],
)
def test_manual_credentials_fail_only_where_they_block(platform, upgradeable, status):
    says = operator("cloud-credential", cond("Upgradeable", upgradeable, "The annotation needs updating"))
    assert codes(check(cloud_credential("Manual"), infrastructure(platform), says)) == [("manual_credentials", status)]


def test_credentials_are_extracted_from_the_offered_release():
    cluster = clusterversion(availableUpdates=[{"version": "4.16.2", "image": "registry.invalid/release@sha256:ab"}])
    (finding,) = check(cloud_credential("Manual"), cluster=cluster).findings
    assert "--from=registry.invalid/release@sha256:ab" in finding.fix.steps[0].command


def test_diagnose_only_warns_of_a_minor_that_nobody_asked_for():
    blockers = gates(GATE), acks({}), cloud_credential("Manual"), network("Kuryr")
    outcome = check(*blockers, target_origin="next_minor", diagnosing=True)
    assert codes(outcome) == [(code, "warn") for code in ("admin_ack_missing", "manual_credentials", "network_removed")]
