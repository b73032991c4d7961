import pytest

from plugins.module_utils._checks.workloads.volume_drivers import volume_drivers
from plugins.module_utils._model.errors import Unreadable
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import archive, node, openshift, pod, thing

EBS = "ebs.csi.aws.com"
CLAIM = thing("PersistentVolumeClaim", "data", "shop", spec={"volumeName": "pv-1"})
USER = pod("db-0", volumes=[{"persistentVolumeClaim": {"claimName": "data"}}])
CSI = {"csi": {"driver": EBS}}


def volume(source, phase="Bound", namespace="shop", **metadata):
    source = {source: {"id": "1"}} if isinstance(source, str) else source
    spec = {"claimRef": {"namespace": namespace, "name": "data"}, **source}
    return thing("PersistentVolume", "pv-1", None, metadata, spec=spec, status={"phase": phase})


def csi_node(*drivers):
    return thing("CSINode", "a", spec={"drivers": [{"name": name} for name in drivers]})


def before(now, target, *objects, **intent):
    return run_check(volume_drivers, MemorySource([CLAIM, *objects], f"{now}.1"), "pre", target, **intent)


@pytest.mark.parametrize(
    ("source", "now", "target", "found"),
    [
        ("rbd", "1.30", "1.31", [("type_removed", "fail")]),
        ("glusterfs", "1.25", "1.26.3", [("type_removed", "fail")]),
        ("awsElasticBlockStore", "1.22", "1.23", [("no_driver", "fail")]),
        # Its pod runs, so a feature gate has put this off. From 1.25 none can.
        ("awsElasticBlockStore", "1.23", "1.24", [("no_driver", "warn")]),
        ("awsElasticBlockStore", "1.24", "1.25", [("no_driver", "fail")]),
        ("rbd", "1.29", "1.30", []),
        ("rbd", "1.30", "1.30.9", []),
        ("nfs", "1.30", "1.31", []),
    ],
)
def test_a_volume_in_use_against_the_target(source, now, target, found):
    assert codes(before(now, target, volume(source), USER)) == found


def test_the_finding_names_the_volume_its_claim_its_pod_and_the_successor():
    (finding,) = before("1.30", "1.31", volume("cephfs"), USER).findings
    assert "pv-1 (claim shop/data). Without them, shop/db-0 cannot start" in finding.message
    assert "cephfs.csi.ceph.com" in finding.remedy
    assert not finding.affects


def test_an_assumed_target_fails_too_but_an_idle_volume_only_warns():
    assert before("1.30", "1.31", volume("rbd"), USER, target_origin="next_minor").status == "fail"
    assert before("1.30", "1.31", volume("rbd")).status == "warn"
    assert before("1.30", "1.31", volume("rbd", "Released"), USER).status == "pass"


@pytest.mark.parametrize(("phase", "status"), [("Running", "fail"), ("Succeeded", "pass")])
def test_a_volume_inside_a_pod_counts(phase, status):
    inline = pod("docs", phase=phase, volumes=[{"name": "site", "gitRepo": {"repository": "site"}}])
    assert before("1.32", "1.33", inline).status == status


REGISTERED = node("a") | {"metadata": {"annotations": {"csi.volume.kubernetes.io/nodeid": f'{{"{EBS}": "i-1"}}'}}}


@pytest.mark.parametrize("sign", [thing("CSIDriver", EBS), csi_node(EBS), REGISTERED])
@pytest.mark.parametrize("source", ["awsElasticBlockStore", CSI])
def test_any_sign_of_the_driver_will_do(source, sign):
    assert before("1.22", "1.23", volume(source), USER, csi_node(), sign).status == "pass"


@pytest.mark.parametrize(("source", "status"), [("vsphereVolume", "pass"), ("glusterfs", "fail")])
def test_openshift_brings_the_driver_of_its_cloud_and_no_other(source, status):
    objects = MemorySource([openshift("4.11.9"), CLAIM, volume(source), USER], "1.24.6")
    assert run_check(volume_drivers, objects, "pre", "4.13").status == status


def test_a_driver_that_no_node_has_fails_in_any_phase():
    objects = [CLAIM, volume(CSI), USER, csi_node("other.example.com")]
    assert codes(run_check(volume_drivers, objects)) == [("no_driver", "fail")]
    assert run_check(volume_drivers, archive(objects, absent=["CSINode"])).status == "warn"
    assert run_check(volume_drivers, archive(objects, absent=["CSINode", "CSIDriver"])).status == "pass"


def test_a_source_that_cannot_show_the_driver_only_warns():
    source = archive([CLAIM, volume("awsElasticBlockStore"), USER], absent=["CSINode", "CSIDriver"])
    assert codes(run_check(volume_drivers, source)) == [("no_driver", "warn")]


def test_a_deleted_volume_in_use_warns():
    objects = [CLAIM, volume(CSI, deletionTimestamp=ago(days=1)), USER, csi_node(EBS)]
    assert codes(run_check(volume_drivers, objects)) == [("volume_deleted", "warn")]


@pytest.mark.parametrize(("claims", "status"), [([], "pass"), ([CLAIM], "unknown")])
def test_an_older_role_is_asked_for_volumes_only_where_there_are_some(claims, status):
    source = MemorySource(claims, faults={"PersistentVolume": Unreadable("Forbidden.", denied=True)})
    outcome = run_check(volume_drivers, source)
    assert (outcome.status, "list persistentvolumes" in str(outcome.reasons)) == (status, bool(claims))


@pytest.mark.parametrize("target", ["1.34", "1.31"])
def test_volumes_that_were_not_saved_are_unknown(target):
    source = archive([], absent=["PersistentVolume", "PersistentVolumeClaim"], version=f"1.{int(target[2:]) - 1}.0")
    assert run_check(volume_drivers, source, "pre", target).status == "unknown"


def test_a_target_past_the_table_is_unknown():
    assert before("1.37", "1.38", volume("awsElasticBlockStore"), USER, csi_node(EBS)).status == "unknown"


@pytest.mark.parametrize(
    ("provisioner", "target", "drivers", "found"),
    [
        ("aws-ebs", 23, [], [("no_driver", "warn")]),
        ("aws-ebs", 23, [EBS], []),
        ("aws-ebs", 28, [], []),
        ("rbd", 31, [], [("type_removed", "warn")]),
        ("no-provisioner", 31, [], []),
    ],
)
def test_a_class_that_has_made_no_volume_yet(provisioner, target, drivers, found):
    storage_class = thing("StorageClass", "standard", provisioner=f"kubernetes.io/{provisioner}")
    assert codes(before(f"1.{target - 1}", f"1.{target}", storage_class, csi_node(*drivers))) == found
