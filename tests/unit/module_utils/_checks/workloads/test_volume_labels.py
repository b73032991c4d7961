import pytest

from plugins.module_utils._checks.workloads.volume_labels import volume_labels
from tests.unit.harness import MemorySource, codes, run_check

CSI = {"csi": {"driver": "disks.example.com"}}


def pod(name, level="", container=None, claim="data", phase="Running", **context):
    options = {"seLinuxOptions": {"level": level}} if level else {}
    spec = {
        "securityContext": options | context,
        "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": claim}}],
        "containers": [
            {"name": "main", "volumeMounts": [{"name": "v"}], "securityContext": container or {}},
            {"name": "beside", "securityContext": {"privileged": True}},
        ],
    }
    return {"kind": "Pod", "metadata": {"namespace": "shop", "name": name}, "spec": spec, "status": {"phase": phase}}


def check(*pods, source=CSI, takes_label=True, minor=37):
    volume = {"kind": "PersistentVolume", "spec": {"claimRef": {"namespace": "shop", "name": "data"}, **source}}
    driver = {"kind": "CSIDriver", "metadata": {"name": "disks.example.com"}, "spec": {"seLinuxMount": takes_label}}
    return run_check(volume_labels, MemorySource([*pods, volume, driver], f"1.{minor - 1}.1"), "pre", f"1.{minor}")


@pytest.mark.parametrize("source", [CSI, {"iscsi": {"lun": 0}}])
@pytest.mark.parametrize(
    "other",
    [
        pod("b", "s0:c3,c4"),
        pod("b"),
        pod("b", "s0:c1,c2", {"privileged": True}),
        pod("b", "s0:c1,c2", seLinuxChangePolicy="Recursive"),
        pod("b", "s0:c1,c2", {"seLinuxOptions": {"level": "s0:c9"}}),
    ],
)
def test_pods_that_would_mount_one_volume_differently_warn(other, source):
    assert codes(check(pod("a", "s0:c1,c2"), other, source=source)) == [("labels_clash", "warn")]


@pytest.mark.parametrize(
    "pods",
    [
        [pod("a", "s0:c1,c2"), pod("b", "s0:c1,c2")],
        [pod("a"), pod("b", container={"privileged": True})],
        [pod("a", "s0:c1", seLinuxChangePolicy="Recursive"), pod("b", "s0:c2", seLinuxChangePolicy="Recursive")],
        [pod("a", "s0:c1"), pod("b", "s0:c2", claim="other")],
        [pod("a", "s0:c1"), pod("b", "s0:c2", phase="Succeeded")],
    ],
)
def test_pods_that_would_mount_it_alike_or_not_together_pass(pods):
    assert check(*pods).status == "pass"


def test_a_volume_that_takes_no_label_and_an_earlier_upgrade_are_not_affected():
    pods = pod("a", "s0:c1"), pod("b", "s0:c2")
    assert check(*pods, takes_label=False).status == check(*pods, source={"nfs": {"path": "/"}}).status == "pass"
    assert check(*pods, minor=36).status == "skip"
