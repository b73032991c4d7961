import pytest

from plugins.module_utils._checks.openshift4.machine_config.check import machine_config
from plugins.module_utils._checks.workloads.virtual_machines import virtual_machines
from tests.fixtures import openshift as make
from tests.fixtures import openshift_readiness as ready
from tests.unit.harness import codes, links, run_check

HELD = ready.virtual_machine(migratable=False)


def check(*objects, phase="pre", **intent):
    return run_check(virtual_machines, [make.node("w0"), make.node("w1"), *objects], phase, **intent)


def kubevirt(**configuration):
    return ready.item("kubevirt.io/v1", "KubeVirt", "kubevirt", "openshift-cnv", spec={"configuration": configuration})


def test_a_vm_that_must_migrate_and_cannot_fails():
    outcome = check(HELD)
    assert codes(outcome) == [("cannot_migrate", "fail")]
    assert "w0 cannot be drained: cannot migrate VMI: PVC disk is not shared." in outcome.findings[0].message


@pytest.mark.parametrize(
    "fields",
    [{"migratable": True}, {"strategy": "LiveMigrateIfPossible"}, {"strategy": "None"}, {"phase": "Succeeded"}],
)
def test_one_that_moves_or_stops_passes(fields):
    assert check(ready.virtual_machine(**{"migratable": False, **fields})).status == "pass"


def test_the_strategy_may_be_that_of_the_cluster():
    silent = ready.virtual_machine(migratable=False, strategy=None)
    assert check(silent, kubevirt(evictionStrategy="LiveMigrate")).status == "fail"
    assert check(silent, kubevirt()).status == "pass"
    assert check(silent).status == "unknown"


def test_it_counts_only_where_its_node_is_drained():
    assert check(HELD, scope="control_plane").status == "warn"
    assert check(HELD, phase="post").status == "pass"
    assert run_check(virtual_machines, [make.node("w0"), HELD], "pre").status == "skip"


def test_it_is_why_a_drain_fails():
    stuck = make.node("w0", current="old", desired="new", state="Degraded", reason="failed to drain", cordoned=True)
    objects = [make.clusterversion(), make.pool("worker", 2, updated=1), stuck, make.node("w1"), HELD]
    found = links(run_check(virtual_machines, objects), run_check(machine_config, objects))
    assert found["machine_config:drain_failed"] == "virtual_machines:cannot_migrate"
