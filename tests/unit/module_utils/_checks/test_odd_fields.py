import pytest

from plugins.module_utils._checks.registry import CLUSTER_CHECKS
from tests.unit.harness import ago, run_check
from tests.unit.module_utils._checks.addons.test_addon_versions import addon_versions, running
from tests.unit.module_utils._checks.addons.test_core_addons import KUBEADM, core_addons, coredns, proxy, proxy_pod
from tests.unit.module_utils._checks.addons.test_helm_releases import READ, helm_releases, revision
from tests.unit.module_utils._checks.readiness_builders import node, pod, thing
from tests.unit.module_utils._checks.workload_builders import with_each_field_nulled
from tests.unit.module_utils._checks.workloads.test_volume_drivers import (
    CLAIM,
    CSI,
    USER,
    csi_node,
    volume,
    volume_drivers,
)

KINDS = {need.kind for check in CLUSTER_CHECKS for need in check.declared if hasattr(need, "kind")}


@pytest.mark.parametrize("check", CLUSTER_CHECKS, ids=lambda check: check.id)
@pytest.mark.parametrize("filling", [None, {}, [None], "text"])
def test_objects_with_null_or_odd_fields_do_not_stop_a_check(check, filling):
    fields = dict.fromkeys(("spec", "status", "data", "webhooks", "endpoints", "subsets"), filling)
    objects = [node("a", unschedulable=True), *(thing(kind, "x", "kube-system", **fields) for kind in KINDS)]
    for phase in check.phases:
        assert run_check(check, objects, phase, "1.34").status != "error"


def faults_that_no_capture_has():
    yield addon_versions, [running("kedacore/keda:2.8.2"), pod("keda-1")]
    yield core_addons, [KUBEADM, proxy("v1.29.1"), coredns("v1.9.3")]
    yield core_addons, [node("a"), proxy_pod("v1.29.1")]
    yield helm_releases, [revision(takes="<1.30"), revision(number=2, status="pending-upgrade")]
    yield volume_drivers, [CLAIM, USER, volume("rbd"), volume(CSI, deletionTimestamp=ago(days=1)), csi_node("other")]


@pytest.mark.parametrize(("check", "objects"), list(faults_that_no_capture_has()))
def test_a_null_in_any_field_of_a_fault_does_not_stop_its_check(check, objects):
    assert run_check(check, objects, "post", "1.33", enabled=READ).findings
    for variant in with_each_field_nulled(objects):
        for phase, target in ("pre", "1.34"), ("post", "1.33"):
            assert run_check(check, variant, phase, target, enabled=READ).status != "error"
