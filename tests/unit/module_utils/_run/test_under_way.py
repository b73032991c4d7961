"""What diagnose says of an OpenShift 4 update, with every check running."""

import pytest

from plugins.module_utils._checks.registry import CLUSTER_CHECKS
from plugins.module_utils._run.under_way import fold_into_update
from tests.fixtures import openshift as make
from tests.fixtures.openshift import cond
from tests.unit.harness import MemorySource, ago, linked, run_check

OLD, NEW = "4.15.3", "4.16.2"
WORKING = {"current": "old", "desired": "new", "state": "Working", "cordoned": True}
MASTER_AWAY = cond("Degraded", True, 'The master nodes not ready: node "m0" not ready', since=ago(minutes=7))


def node(name, role, kubelet="v1.28.6", since=make.LONG_AGO, **state):
    item = make.node(name, role, **{"current": "old", **state})
    item["status"]["nodeInfo"] = {"kubeletVersion": kubelet}
    item["status"]["conditions"][0]["lastTransitionTime"] = since
    return item


def unready(pod):
    pod["metadata"]["creationTimestamp"] = make.LONG_AGO
    pod["status"]["conditions"][0]["lastTransitionTime"] = ago(minutes=7)
    return pod


def rebooting_master(minutes=7, *more):
    """The machine-config operator's turn has come, and the first master is away."""
    return [
        make.clusterversion(OLD, to=NEW, started=ago(minutes=55)),
        make.operator("machine-config", cond("Progressing", True, since=ago(minutes=12))),
        make.operator("etcd", MASTER_AWAY, version=NEW),
        *(make.pool("master", 3, updated=0), make.pool("worker", 2, updated=0)),
        node("m0", "master", since=ago(minutes=minutes), ready=False, **WORKING),
        *(node(name, "master") for name in ("m1", "m2")),
        *(node("w0", "worker", **WORKING), node("w1", "worker")),
        *(unready(make.etcd_pod(f"m{n}", ready=n > 0)) for n in range(3)),
        *more,
    ]


def workers_following(*workers):
    cluster = make.clusterversion(NEW)
    pools = make.pool("master", 1), make.pool("worker", len(workers), updated=0)
    return [cluster, make.operator("dns", version=NEW), *pools, node("m", "master", "v1.29.5", current="new"), *workers]


def outcomes(objects, **intent):
    source = MemorySource(objects, "1.29.5", {"/readyz": "ok", "/healthz": "ok"})
    checks = [check for check in CLUSTER_CHECKS if "post" in check.phases]
    return [run_check(check, source, "post", NEW, target_origin="desired", **intent) for check in checks]


def diagnose(objects):
    found = outcomes(objects, diagnosing=True)
    fold_into_update(found)
    return [finding for finding in linked(*found) if finding["status"] != "unknown"]


def named(findings):
    return [(finding["code"], finding["status"]) for finding in findings]


def test_a_master_that_reboots_for_the_update_is_part_of_one_calm_finding():
    findings = diagnose(rebooting_master())
    assert named(findings) == [("updating", "warn")]
    assert findings[0]["message"].endswith(
        "Phase: control plane nodes. Operators: 1 of 2 updated, now machine-config. Nodes updated: master 0 of 3 and "
        "worker 0 of 2. Working on m0 (rebooting) and w0 (updating). About 30 minutes left."
    )


def test_what_was_folded_is_still_named_by_its_check():
    found = outcomes(rebooting_master(), diagnosing=True)
    fold_into_update(found)
    assert "Node/m0 (not_ready)" in next(o for o in found if o.check.id == "node_health").row()["reason"]


def test_post_upgrade_fails_until_the_end():
    assert {("updating", "fail"), ("pool_updating", "fail")} <= set(named(linked(*outcomes(rebooting_master()))))


def test_a_master_that_does_not_come_back_is_the_cause():
    findings = diagnose(rebooting_master(minutes=45))
    assert findings[0]["id"] == "node_health:not_ready:Node/m0"
    stalled = next(finding for finding in findings if finding["code"] == "stalled")
    assert stalled["caused_by"] == findings[0]["id"]
    assert "m0 has not been Ready for 45 minutes" in stalled["message"]


def test_a_fault_that_also_shows_on_another_node_is_not_folded():
    pods = [unready(make.pod("openshift-dns", f"dns-{on}", on, ready=False)) for on in ("m0", "m1")]
    assert [f["subject"] for f in diagnose(rebooting_master(7, *pods)) if f["status"] == "fail"] == [
        "Pod/openshift-dns/dns-m1"
    ]


def test_workers_that_follow_the_control_plane_are_calm_too():
    (finding,) = diagnose(workers_following(node("w0", "worker", **WORKING), node("w1", "worker")))
    assert (finding["status"], finding["evidence"]["phase"]) == ("warn", "worker nodes")
    assert finding["evidence"]["minutes_left"] == 20


def test_a_worker_that_someone_cordoned_holds_its_pool_up():
    findings = diagnose(workers_following(node("w0", "worker", cordoned=True), node("w1", "worker")))
    assert [(f["code"], f["status"]) for f in findings if not f["caused_by"]] == [
        ("no_room", "fail"),
        ("cordoned", "warn"),
    ]


def test_a_node_that_has_been_cordoned_for_hours_is_not_calm():
    slow = node("w0", "worker", **WORKING)
    slow["spec"]["taints"] = [{"key": "node.kubernetes.io/unschedulable", "timeAdded": ago(hours=3)}]
    assert ("stalled", "fail") in named(diagnose(workers_following(slow)))


@pytest.mark.parametrize(("minutes", "expected"), [(3, []), (10, [("degraded", "warn")]), (50, [("degraded", "fail")])])
def test_an_operators_fault_counts_from_when_oc_counts_it(minutes, expected):
    dns = make.operator("dns", cond("Degraded", True, since=ago(minutes=minutes)))
    assert named(diagnose([make.clusterversion(to=NEW), dns])) == [*expected, ("updating", "warn")]


@pytest.mark.parametrize(
    ("said", "minutes", "slow"),
    [
        ("waiting on network over 30 minutes which is longer than expected", 35, ["network"]),
        (
            "waiting on network over 30 minutes and machine-config over 90 minutes which is longer than expected",
            35,
            ["machine-config", "network"],
        ),
        ("", 35, []),
        ("", 70, ["network"]),
    ],
)
def test_a_slow_operator_is_the_cause(said, minutes, slow):
    failing = cond("Failing", "Unknown", said, "SlowClusterOperator") if said else cond("Failing", False)
    progressing = cond("Progressing", True, "5 out of 6 updated", since=ago(minutes=minutes))
    operators = [make.operator(name, progressing) for name in ("network", "machine-config")]
    findings = diagnose([make.clusterversion(OLD, failing, to=NEW, started=ago(hours=2)), *operators])
    assert sorted(f["evidence"]["operator"] for f in findings if not f["caused_by"] and f["status"] == "fail") == slow
    assert ("Let it finish" in str(findings)) == (not slow)


def test_an_installation_is_not_called_an_update():
    cluster = make.clusterversion(to=NEW)
    del cluster["status"]["history"][1]
    (finding,) = diagnose([cluster, make.operator("dns", version=NEW)])
    assert finding["message"].startswith("Installing 4.16.2")
    assert "updat" not in finding["message"].lower()
