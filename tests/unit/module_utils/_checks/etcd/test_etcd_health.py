import json

import pytest

from plugins.module_utils._checks.etcd.etcd_health.check import etcd_health as CHECK
from tests.fixtures.openshift import clusterversion, cond, etcd_pod, infrastructure, node, operator, pod
from tests.unit.harness import MemorySource, ago, codes, run_check

GIB = 1 << 30


def gathered(health=(True, True, True), learners=(), status=None, options=None, **files):
    urls = [(f"https://10.0.0.{n}:2379", f"unixs://10.0.0.{n}:0") for n in range(len(health))]
    members = [{"name": f"m{n}", "clientURLs": pair, "isLearner": n in learners} for n, pair in enumerate(urls)]
    endpoints = [{"endpoint": pair[0], "health": up} for pair, up in zip(urls, health, strict=True)]
    contents = {
        "member_list": {"members": members},
        "endpoint_health": endpoints + [{"endpoint": pair[1], "health": False} for pair in urls],
        "endpoint_status": [{"Endpoint": urls[0][0], "Status": {"dbSize": GIB, **(status or {})}}],
        "alarm_list": {},
    } | files
    documents = {f"etcd_info/{k}.json": v if isinstance(v, str) else json.dumps(v) for k, v in contents.items()}
    source = MemorySource([clusterversion()], documents=documents, layout="must-gather")
    return run_check(CHECK, source, options=options)


def kubeadm(*ready, label="component", version="1.33.4"):
    pods = [pod("kube-system", f"etcd-m{n}", f"m{n}", {label: "etcd"}, ready=up) for n, up in enumerate(ready)]
    return run_check(CHECK, MemorySource([*pods, pod("kube-system", "dns", "m0", ready=False)], version))


def openshift(*objects):
    return run_check(CHECK, [clusterversion(), *(node(f"m{n}", "master") for n in range(3)), *objects])


@pytest.mark.parametrize("run", [gathered, lambda health: kubeadm(*health)], ids=["etcdctl", "pods"])
@pytest.mark.parametrize(
    ("up", "down", "expected"),
    [
        (3, 0, []),
        (1, 0, []),
        (2, 0, [("no_spare_member", "warn")]),
        (2, 1, [("no_spare_member", "fail")]),
        (1, 2, [("quorum_lost", "fail")]),
        (4, 1, [("member_unhealthy", "warn")]),
        (3, 2, [("no_spare_member", "fail")]),
    ],
)
def test_the_quorum_must_survive_one_more_loss(run, up, down, expected):
    assert codes(run([True] * up + [False] * down)) == expected


def test_a_learner_has_no_vote():
    assert gathered([True, True, True, False], learners=[3]).status == "pass"
    assert gathered([True, True, False, True], learners=[3]).findings[0].details["nodes"] == ["m2"]


@pytest.mark.parametrize(
    "shown",
    [{"alarm_list": {"alarms": [{"memberID": 1, "alarm": 1}]}}, {"status": {"errors": ["memberID:1 alarm:NOSPACE "]}}],
)
def test_an_alarm_fails(shown):
    (finding,) = gathered(**shown).findings
    assert (finding.code.name, finding.status, finding.details["alarms"]) == ("alarm", "fail", ["NOSPACE"])


@pytest.mark.parametrize(
    ("status", "options", "expected"),
    [
        ({"dbSize": 5 * GIB}, {}, []),
        ({"dbSize": 7 * GIB}, {}, [("database_size", "warn")]),
        ({"dbSize": 8 * GIB}, {}, [("database_size", "fail")]),
        ({"dbSize": 8 * GIB, "dbSizeQuota": 32 * GIB}, {}, []),
        ({"dbSize": 8 * GIB}, {"quota_gib": 16}, []),
    ],
)
def test_database_size(status, options, expected):
    assert codes(gathered(status=status, options=options)) == expected


@pytest.mark.parametrize("content", ['[{"endpoint": "htt', '{"not": "a list"}'])
def test_a_corrupt_file_is_an_error_that_names_it(content):
    (finding,) = gathered(endpoint_health=content).findings
    assert finding.status == "error"
    assert "etcd_info/endpoint_health.json" in finding.message


def test_an_empty_file_is_no_pass():
    assert gathered(endpoint_health="").status == "unknown"


def test_live_it_says_what_it_could_not_see():
    outcome = openshift(*(etcd_pod(f"m{n}") for n in range(3)))
    assert outcome.status == "pass"
    assert "Alarms and the database size were not checked" in outcome.row()["reason"]


def test_a_master_without_its_pod_is_a_member_down():
    (finding,) = openshift(etcd_pod("m0"), etcd_pod("m1")).findings
    assert (finding.code.name, finding.details["nodes"]) == ("no_spare_member", ["m2"])


def test_the_operator_is_believed_over_ready_pods():
    said = cond("Available", True, "EtcdMembersAvailable: 2 of 3 members are available, m1 is unhealthy")
    (finding,) = openshift(operator("etcd", said), *(etcd_pod(f"m{n}") for n in range(3))).findings
    assert (finding.status, finding.details["nodes"]) == ("fail", ["m1"])


def test_two_members_on_three_masters_is_no_design():
    said = cond("Available", True, "EtcdMembersAvailable: 2 members are available")
    assert codes(openshift(operator("etcd", said))) == [("no_spare_member", "fail")]


def test_openshift_3_labels_its_pods_differently():
    assert kubeadm(True, True, False, label="openshift.io/component", version="3.11.200").status == "fail"


def test_etcd_that_runs_elsewhere_is_skipped():
    assert kubeadm().status == "skip"
    assert run_check(CHECK, [clusterversion(), infrastructure(topology="External")]).status == "skip"


@pytest.mark.parametrize(
    ("roles", "members", "down"),
    [
        (["control-plane"] * 3, 2, ["m2"]),
        (["control-plane"] * 3, 3, None),
        (["control-plane"] * 2, 1, None),
        (["control-plane,etcd"] * 3 + ["control-plane"], 3, None),
    ],
)
def test_a_stacked_member_whose_pod_is_gone_is_down(roles, members, down):
    nodes = [node(f"m{n}", role) for n, role in enumerate(roles)]
    pods = [pod("kube-system", f"etcd-m{n}", f"m{n}", {"component": "etcd"}) for n in range(members)]
    findings = run_check(CHECK, [*nodes, *pods]).findings
    assert [(finding.status, finding.details["nodes"]) for finding in findings] == ([("fail", down)] if down else [])


def unready_member(name, seconds, uptime=9000):
    item = pod("kube-system", f"etcd-{name}", name, {"component": "etcd"}, ready=False)
    item["status"]["conditions"] = [cond("Ready", False, since=ago(seconds=seconds))]
    item["status"]["containerStatuses"][0]["state"] = {"running": {"startedAt": ago(seconds=uptime)}}
    return item


def lease(renewed):
    metadata = {"namespace": "kube-system", "name": "kube-scheduler"}
    return {"kind": "Lease", "metadata": metadata, "spec": {"renewTime": ago(seconds=renewed)}}


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([unready_member("m0", 2)], []),
        ([unready_member("m0", 2, uptime=2)], [("quorum_lost", "fail")]),
        ([unready_member("m0", 300), lease(2)], [("member_unhealthy", "warn")]),
        ([unready_member("m0", 300), lease(290)], [("quorum_lost", "fail")]),
    ],
    ids=["kubelet restarted", "etcd restarted", "kubelet silent", "nothing written"],
)
def test_the_kubelets_word_alone_is_no_lost_quorum(objects, expected):
    assert codes(run_check(CHECK, objects)) == expected


def test_two_nodes_and_an_arbiter_are_not_told_to_add_a_member():
    two = [clusterversion(), *(item for name in ("m0", "m1") for item in (node(name, "master"), etcd_pod(name)))]
    assert run_check(CHECK, [*two, infrastructure(topology="DualReplica")]).findings == []
    with_arbiter = [*two, infrastructure(topology="HighlyAvailableArbiter")]
    assert "arbiter" in run_check(CHECK, with_arbiter).findings[0].remedy
    assert run_check(CHECK, [*with_arbiter, node("a0", "arbiter")]).findings[0].details["nodes"] == ["a0"]
    assert run_check(CHECK, [*with_arbiter, node("a0", "arbiter"), etcd_pod("a0")]).findings == []
