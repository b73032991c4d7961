import pytest

from plugins.module_utils._checks.control_plane.cluster_version.check import cluster_version
from plugins.module_utils._checks.nodes.version_skew.check import version_skew
from plugins.module_utils._checks.openshift4.machine_config.check import machine_config as CHECK
from tests.fixtures.openshift import clusterversion, cond, node, operator, pool
from tests.unit.harness import MemorySource, ago, codes, links, run_check


def cluster_of(role, size, at_once=None, cordoned=1, **state):
    """A pool of this role with some nodes cordoned, beside a healthy one of the other role."""
    mine, other = pool(role, size), "worker" if role == "master" else "master"
    mine["spec"]["maxUnavailable"] = at_once
    nodes = [node(f"n{n}", role, **({"cordoned": True, **state} if n < cordoned else {})) for n in range(size)]
    return [clusterversion(), mine, *nodes, pool(other, 1), node("other", other)]


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        (cluster_of("master", 3), [("no_room", "fail")]),
        (cluster_of("arbiter", 1), [("no_room", "fail")]),
        (cluster_of("master", 3, 2), [("masters_at_once", "warn"), ("no_room", "fail")]),
        (cluster_of("master", 3, cordoned=0), []),
        (cluster_of("worker", 3), [("no_room", "warn")]),
        (cluster_of("worker", 3, 2), []),
        (cluster_of("worker", 10, "20%"), []),
        (cluster_of("worker", 9, "20%"), [("no_room", "warn")]),
        (cluster_of("worker", 3, "10%"), [("no_room", "warn")]),
        (cluster_of("master", 3, current="old", desired="new", state="Working"), [("pool_updating", "warn")]),
    ],
)
def test_room_before_an_update(objects, expected):
    assert codes(run_check(CHECK, objects, "pre")) == expected


def test_the_fix_is_that_of_the_obstacle():
    (finding,) = run_check(CHECK, cluster_of("master", 3), "pre").findings
    assert [step.command for step in finding.fix.steps] == ["oc adm uncordon n0"]
    (finding,) = run_check(CHECK, cluster_of("master", 3, ready=False), "pre").findings
    assert "n0 is not Ready" in finding.message
    assert "uncordon" not in finding.remedy


def test_a_cordoned_master_matters_only_until_the_update_has_ended():
    objects = cluster_of("master", 3)
    assert run_check(CHECK, objects).status == "pass"
    assert codes(run_check(CHECK, [clusterversion(to="4.16.2"), *objects[1:]])) == [("no_room", "fail")]


def test_paused_masters_are_why_an_update_is_held_up():
    objects = [clusterversion(to="4.16.2"), pool("master", 1, paused=True), node("m", "master")]
    found = (run_check(check, objects) for check in (CHECK, cluster_version))
    assert links(*found) == {"cluster_version:stalled": "machine_config:pool_paused"}


BASE = [clusterversion(), pool("master", 1), node("m", "master"), pool("worker", 0), pool("infra", 0), pool("gpu", 0)]


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ("infra,gpu,worker", [("several_pools", "fail")]),
        ("master,infra,gpu", [("several_pools", "fail")]),
        ("edge", [("no_pool", "warn")]),
        ("master,infra", []),
        ("infra,worker", []),
    ],
)
def test_a_node_is_in_exactly_one_pool(roles, expected):
    assert codes(run_check(CHECK, [*BASE, node("n", roles)], "pre")) == expected


def test_two_pools_are_why_a_kubelet_stayed_behind():
    left = node("n", "infra,gpu")
    left["status"]["nodeInfo"] = {"kubeletVersion": "v1.27.9"}
    found = (run_check(check, MemorySource([*BASE, left], "1.28.6"), target="4.15") for check in (CHECK, version_skew))
    assert links(*found) == {"version_skew:left_behind": "machine_config:several_pools"}


@pytest.mark.parametrize(("progressing", "worker_finished", "updated"), [(False, 5, 0), (True, 500, 0), (True, 5, 1)])
def test_a_pool_counts_as_updated_only_once_the_update_has_reached_it(progressing, worker_finished, updated):
    objects = [
        clusterversion(to="4.16.2", started=ago(hours=1)),
        operator("machine-config", cond("Progressing", progressing, since=ago(minutes=20))),
        *(pool("worker", 1, cond("Updated", True, since=ago(minutes=worker_finished))), node("w")),
        *(pool("master", 1, updated=0), node("m", "master", "old")),
    ]
    rollouts = {row["subject"]: row["updated"] for row in run_check(CHECK, objects).observation["rollouts"]}
    assert rollouts == {"MachineConfigPool/master": 0, "MachineConfigPool/worker": updated}


@pytest.mark.parametrize(("paused", "advice"), [(True, "unpause it once"), (False, "also reboot for 4.15")])
def test_an_eus_update_may_pause_its_workers(paused, advice):
    outcome = run_check(CHECK, [clusterversion("4.14.9"), pool("worker", 1, paused=paused), node("w")], "pre", "4.16")
    assert outcome.status == "pass"
    assert advice in outcome.advice[0]
