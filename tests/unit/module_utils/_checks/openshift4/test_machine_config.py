import math

import pytest

from plugins.module_utils._checks.openshift4.machine_config.check import machine_config as CHECK
from plugins.module_utils._model.errors import NotCarried
from tests.fixtures.openshift import MCO, clusterversion, cond, daemon_pod, infrastructure, node, pod, pool
from tests.unit.harness import MemorySource, codes, linked, run_check

MASTERS = [pool("master", 1), node("m", "master,worker")]
WORKING = node("w1", current="old", desired="new", state="Working", cordoned=True)
OLD = node("w2", current="old")


def check(*objects, masters=MASTERS, logs=None, **intent):
    return run_check(CHECK, MemorySource([clusterversion(), *masters, *objects], logs=logs), **intent)


def stuck(reason=None, state="Degraded", name="w1"):
    return node(name, current="old", desired="new", state=state, reason=reason, cordoned=True)


def test_finished_pools_pass_and_are_observed():
    outcome = check(pool("worker", 1), node("w1"))
    assert outcome.status == "pass"
    assert {"subject": "MachineConfigPool/worker", "desired": 1, "updated": 1, "ready": 1} in outcome.observation[
        "rollouts"
    ]


def test_workers_keep_the_wait_alive_after_the_control_plane_completes():
    outcome = check(pool("worker", 3, updated=1), WORKING, OLD, node("w3"))
    (finding,) = outcome.findings
    assert (finding.code.name, finding.status, finding.patience) == ("pool_updating", "fail", math.inf)
    assert "1 of 3 nodes updated. Now on w1." in finding.message
    assert outcome.observation["rollouts"][0]["subject"] == "MachineConfigPool/worker"


def test_a_working_node_is_no_failure_beforehand():
    assert codes(check(pool("worker", 1, updated=0), WORKING, phase="pre")) == [("pool_updating", "warn")]


def test_green_counters_do_not_hide_a_node_on_an_old_config():
    assert codes(check(pool("worker", 1), OLD)) == [("pool_updating", "fail")]


def test_a_node_that_someone_cordoned_is_not_an_update():
    assert check(pool("worker", 1, cond("Updating", True)), node("w1", cordoned=True)).status == "pass"


def test_a_pool_that_cannot_start_names_the_node_that_holds_it_up():
    _no_room, finding = check(pool("worker", 2, updated=1), node("w1", cordoned=True), OLD).findings
    assert "held up by w1" in finding.message


def test_a_node_in_a_custom_pool_is_not_behind_the_worker_pool():
    windows = {"kind": "Node", "metadata": {"name": "win", "labels": node("win")["metadata"]["labels"]}}
    windows["metadata"]["labels"]["kubernetes.io/os"] = "windows"
    assert check(pool("worker", 0), pool("zone", 1), node("z1", "zone,worker"), windows).status == "pass"
    (finding,) = check(pool("worker", 0), pool("zone", 1), node("z1", "zone,worker", "old")).findings
    assert str(finding.subject) == "MachineConfigPool/zone"


def test_each_stuck_node_has_a_finding_apart_from_its_pool():
    nodes = stuck("unexpected on-disk state"), stuck("bad ignition", "Unreconcilable", "w2")
    degraded, unreconcilable, of_pool = check(pool("worker", 2, updated=0), *nodes).findings
    assert (degraded.code.name, str(degraded.subject), degraded.details["nodes"]) == (
        "node_degraded",
        "Node/w1",
        ["w1"],
    )
    assert "machine-config-daemon-force" in degraded.remedy
    assert (unreconcilable.code.name, unreconcilable.details["log_line"]) == ("node_unreconcilable", "bad ignition")
    assert (of_pool.code.name, of_pool.details["nodes"], of_pool.patience) == ("pool_degraded", ["w1", "w2"], 0)


@pytest.mark.parametrize(
    ("log", "said"),
    [
        ("E0403 1:1:1.1 1 a.go:1] Marking Degraded due to: disk full\nE0403 1:1:2.1 1 b.go:2] noise\n", "disk full"),
        ("E0403 1:1:1.1 1 a.go:1] pull failed, token=abc123\nI0403 1:1:2.1 1 b.go:2] retry\n", "token=[redacted]"),
        ("", "says why"),
    ],
)
def test_without_a_reason_the_nodes_own_daemon_is_read(log, said):
    logs = {"machine-config-daemon-a": "Marking Degraded due to: another node", "machine-config-daemon-b": log}
    outcome = check(pool("worker", 1, updated=0), stuck(), daemon_pod("a", "m"), daemon_pod("b", "w1"), logs=logs)
    assert said in outcome.findings[0].message
    assert "machine-config-daemon-b" in outcome.findings[0].remedy


@pytest.mark.parametrize(
    ("detail", "pods", "namespaces"),
    [
        ('error when evicting pods/"db-0" -n "shop": global timeout reached', ["shop/db-0"], ["shop"]),
        ('error when waiting for pod "db-0" in namespace "shop" to terminate', ["shop/db-0"], ["shop"]),
        ('error when evicting pod "db-0": global timeout reached', ["db-0"], []),
        ("timed out waiting for the condition", [], []),
    ],
)
def test_a_failed_drain_names_the_pod(detail, pods, namespaces):
    finding = check(pool("worker", 1, updated=0), stuck(f"failed to drain node (5 tries): {detail}")).findings[0]
    assert (finding.code.name, finding.details["pods"], finding.details["namespaces"]) == (
        "drain_failed",
        pods,
        namespaces,
    )


def test_the_controllers_log_names_the_pod_where_the_reason_does_not():
    line = 'node {}: Drain failed. Error message from drain: error when evicting pods/"{}" -n "shop"\n'
    logs = {"machine-config-controller-x": line.format("w1", "db-0") + line.format("w10", "db-1")}
    controller = pod(MCO, "machine-config-controller-x", "m")
    outcome = check(pool("worker", 1, updated=0), stuck("failed to drain node: w1 after 1 hour"), controller, logs=logs)
    assert outcome.findings[0].details["pods"] == ["shop/db-0"]


def test_a_pool_that_cannot_render_says_why():
    (finding,) = check(pool("worker", 1, cond("RenderDegraded", True, "bad base64")), node("w1")).findings
    assert (finding.code.name, finding.status) == ("pool_degraded", "fail")
    assert "bad base64" in finding.message


@pytest.mark.parametrize(
    ("phase", "scope", "config", "expected"),
    [
        ("pre", "all", "new", [("pool_paused", "warn")]),
        ("post", "all", "new", [("pool_paused", "warn")]),
        ("post", "all", "old", [("pool_paused", "fail")]),
        ("pre", "control_plane", "old", []),
        ("post", "control_plane", "old", []),
    ],
)
def test_paused_workers_are_meant_in_an_eus_update(phase, scope, config, expected):
    assert (
        codes(check(pool("worker", 1, paused=True), node("w1", current=config), phase=phase, scope=scope)) == expected
    )


def test_paused_masters_stop_any_update():
    masters = [pool("master", 1, paused=True), node("m", "master")]
    assert codes(check(masters=masters, phase="pre", scope="control_plane")) == [("pool_paused", "fail")]


@pytest.mark.parametrize(("phase", "status"), [("pre", "fail"), ("post", "warn")])
def test_a_stuck_worker_outside_the_scope(phase, status):
    assert check(pool("worker", 1, updated=0), stuck("x"), phase=phase, scope="control_plane").status == status


@pytest.mark.parametrize(
    ("name", "expected"), [("w1", [("node_updating", "fail")]), ("w2", []), ("w3", [("node_degraded", "fail")])]
)
def test_a_hook_judges_only_its_own_node(name, expected):
    assert codes(check(pool("worker", 3, updated=0), WORKING, OLD, stuck("x", name="w3"), node=name)) == expected


def test_nodes_are_judged_where_the_pools_were_not_collected():
    faults = {"MachineConfigPool": NotCarried("No pools.")}
    outcome = run_check(CHECK, MemorySource([clusterversion(), WORKING], faults=faults))
    assert codes(outcome) == [("node_updating", "fail"), ("not_carried", "unknown")]


def test_a_hosted_cluster_has_no_pools():
    assert check(infrastructure(topology="External"), node("w1"), masters=[]).status == "skip"


def test_what_ostree_said_is_the_cause_of_an_old_system_image():
    reason = 'expected target osImageURL "a", have "b"; possible root cause: Installing kernel: No space left on device'
    (finding,) = run_check(CHECK, [clusterversion(), node("w0", state="Degraded", reason=reason)], node="w0").findings
    assert ("osImageURL" in finding.message, "rpm-ostreed" in finding.remedy) == (True, False)


@pytest.mark.parametrize(("paused", "phase"), [(False, "post"), (True, "post"), (True, "pre")])
def test_a_pool_covers_every_node_that_is_behind(paused, phase):
    old = [node(f"old-{number:02}", current="old") for number in range(70)]
    (finding,) = linked(check(pool("worker", 72, updated=1, paused=paused), WORKING, node("w3"), *old, phase=phase))
    assert finding["nodes"] == [*(one["metadata"]["name"] for one in old), "w1"]


def test_a_changed_file_is_saved_before_the_daemon_rewrites_it():
    reason = 'unexpected on-disk state validating against rendered-worker-old: content mismatch for file "/etc/a.conf"'
    fix = check(pool("worker", 1, updated=0), stuck(reason)).findings[0].fix
    (step,) = fix.steps
    assert step.command.startswith("oc debug node/w1 ")
    assert step.command.index("cp -aL") < step.command.index("/etc/a.conf") < step.command.index("daemon-force")
    assert "rebooted" in fix.risk


def test_a_bug_of_the_daemon_takes_a_later_release():
    reason = "rename /etc/machine-config-daemon/orig/etc/x.mcdorig /etc/x: invalid cross-device link"
    finding = check(pool("worker", 1, updated=0), stuck(reason)).findings[0]
    assert "1817455" in finding.message
    assert "later release" in finding.remedy


@pytest.mark.parametrize(
    ("worker", "code"),
    [(stuck("failed to drain node"), "drain_failed"), (stuck("no", "Unreconcilable"), "node_unreconcilable")],
)
def test_a_stuck_worker_outside_the_scope_only_warns(worker, code):
    assert (code, "warn") in codes(check(pool("worker", 1, updated=0), worker, scope="control_plane"))


def test_a_node_that_is_still_updating_warns_at_its_first_gate():
    assert codes(check(pool("worker", 1, updated=0), WORKING, phase="pre", node="w1")) == [("node_updating", "warn")]


def test_a_worker_of_two_pools_outside_the_scope_only_warns():
    objects = pool("worker", 0), pool("gpu", 0), pool("infra", 0), node("w1", "gpu,infra")
    assert codes(check(*objects, scope="control_plane")) == [("several_pools", "warn")]
