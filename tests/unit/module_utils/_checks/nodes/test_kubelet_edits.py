import json

import pytest

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.nodes.kubelet_edits import kubelet_edits
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._model.errors import NotPermitted
from plugins.module_utils._model.findings import Gap
from plugins.module_utils._model.fixes import by_hand
from plugins.module_utils._model.plan import Run
from plugins.module_utils._run.judge import observe
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import CONFIG, EXTRA, KIND, alarms
from tests.unit.module_utils._checks.nodes.test_kubelet_restart import CGROUP_V1, SWAP
from tests.unit.staged_host import status

SHARED = "cgroupDriver: systemd\nclusterDNS: [10.96.0.10]\nsyncFrequency: 0s\n"
CONFIG_MAP = build.shared_kubelet_config(SHARED)


def before(folder, local, files=None, shared=(CONFIG_MAP,), **params):
    host = build.staged_node(folder / "host", {CONFIG: KIND + SHARED + local} | (files or {}))
    only = ["kubelet_edits", "node_runtime"]
    return build.report(folder, only, objects=[build.mirror_pod(), *shared], host=host, **params)


@pytest.mark.parametrize(
    ("local", "files", "found"),
    [
        ("resolvConf: /run/systemd/resolve/resolv.conf\ncontainerRuntimeEndpoint: unix:///run/c.sock\n", {}, None),
        ("maxPods: 250\n", {}, "warn"),
        ("maxPods: 250\n", {EXTRA: "KUBELET_EXTRA_ARGS=--max-pods=250"}, None),
        ("maxPods: 250\n", {EXTRA: "KUBELET_EXTRA_ARGS=--config-dir=/d", "/d/a.conf": KIND + "maxPods: 9\n"}, None),
        ("maxPods: 250\n", {"/etc/kubernetes/patches/kubeletconfiguration+merge.yaml": "maxPods: 250\n"}, None),
        ("featureGates: {ImageVolume: true}\n", {}, "warn"),
        ("featureGates: {ElasticIndexedJob: true}\n", {}, None),
        ("failSwapOn: false\n", {}, "warn"),
        ("failSwapOn: false\n", SWAP, "fail"),
        ("failCgroupV1: false\n", CGROUP_V1, "fail"),
        ("cpuManagerPolicy: static\n", {}, "fail"),
    ],
)
def test_which_local_edits_are_lost(tmp_path, local, files, found):
    assert alarms(before(tmp_path, local, files, target="1.35")) == [("will_be_lost", found)] * bool(found)


def test_names_and_numbers_are_shown_and_no_other_text(tmp_path):
    result = before(
        tmp_path,
        "maxPods: 250\nproviderID: hunter2\npodPidsLimit: 9\n",
        check_options={"kubelet_edits": {"ignore": ["podPidsLimit"]}},
    )
    assert [f["evidence"]["settings"] for f in result["findings"] if f["status"] == "warn"] == [
        ["maxPods: 250", "providerID"]
    ]
    assert "hunter2" not in json.dumps(result)


@pytest.mark.parametrize(("stored", "found"), [("5m", []), ("300s", []), ("6m", [("will_be_lost", "warn")])])
def test_a_duration_that_kubeadm_respells_is_no_edit(tmp_path, stored, found):
    shared = build.shared_kubelet_config(f"{SHARED}imageMinimumGCAge: {stored}\n")
    assert alarms(before(tmp_path, "imageMinimumGCAge: 5m0s\n", shared=[shared])) == found


def test_without_the_config_map_nothing_is_claimed(tmp_path):
    result = before(tmp_path, "maxPods: 250\n", shared=())
    (row,) = [row for row in result["checks"] if row["id"] == "kubelet_edits" and row["host"]]
    assert (alarms(result), "was not read" in row["unchecked"][0]) == ([], True)


def test_a_login_that_may_not_read_it_is_told_which_permission():
    snapshot = Snapshot(
        build.cluster(build.mirror_pod(), faults={"ConfigMap": NotPermitted("No configmaps.", "Grant.")})
    )
    side = observe(kubelet_edits.observer, snapshot, identify(snapshot), Run("pre"))
    observed = Observed("pre", None, {"cp1": {}}, side["data"], None, {})
    assert list(kubelet_edits.compare(observed)) == [Gap("No configmaps.", by_hand("Grant."))]


def test_kubespray_writes_its_own_file(tmp_path):
    assert status(build.staged_node(tmp_path, build.KUBESPRAY_FILES).check("kubelet_edits")) == "skip"
