import json
import shutil

import pytest

from plugins.plugin_utils._report import baseline
from tests.fixtures.small_cluster import kubeadm_master, save_capture
from tests.lab import ROOT
from tests.unit.harness import codes

FORMAT_1 = ROOT / "tests/fixtures/formats/baseline-1.json"


@pytest.mark.parametrize("migrated", [False, True])
def test_keys_of_a_later_release_are_kept(tmp_path, migrated):
    content = baseline.load_baseline(FORMAT_1) if migrated else json.loads(FORMAT_1.read_text())
    content["later"] = content["cluster"]["later"] = content["cluster"]["checks"]["alerts"]["later"] = 1
    loaded = baseline.parse_baseline(json.dumps(content).encode(), tmp_path)
    assert loaded["later"] == loaded["cluster"]["later"] == loaded["cluster"]["checks"]["alerts"]["later"] == 1


def test_format_1_keeps_its_findings():
    old, new = json.loads(FORMAT_1.read_text()), baseline.load_baseline(FORMAT_1)
    assert (new["format_version"], new["unfinished_at"]) == (2, None)
    assert old["identity"].items() <= new["identity"].items()
    for name, check in old["cluster"]["checks"].items():
        for finding, migrated in zip(check["findings"], new["cluster"]["checks"][name]["findings"], strict=True):
            assert finding.items() <= migrated.items()


@pytest.mark.parametrize("held", [{"frozen": True}, {"failed_at": "2026-03-02T00:00:00Z"}])
def test_a_baseline_that_format_1_held_is_still_held(tmp_path, held):
    old = json.loads(FORMAT_1.read_text())
    (old["cluster"] if "frozen" in held else old).update(held)
    assert baseline.parse_baseline(json.dumps(old).encode(), tmp_path)["unfinished_at"]


def test_the_first_pre_check_says_that_msgspec_is_missing(gate, monkeypatch):
    monkeypatch.setattr(baseline, "HAS_MSGSPEC", False)
    report = gate.run("pre")
    assert ("baseline", "error") in codes(report)
    assert "msgspec" in report["findings"][0]["message"]


def test_a_baseline_of_format_2_opens_whole(gate, tmp_path):
    shutil.copy(ROOT / "tests/fixtures/formats/baseline-2.json", gate.path)
    new, left = "1.34.1", ["kube-system/coredns", "shop/cart"]
    source = save_capture(tmp_path / "capture", new, {"m1": new}, {"m1": new, "w1": new}, left, down=["w1"])
    report = gate.run("post", params={"source": source})
    changes = {(finding["code"], finding["change"]) for finding in report["findings"]}
    assert changes >= {("not_ready", "existing"), ("workload_gone", "new")}
    assert report["target"] == {"version": "1.34", "origin": "baseline"}
    master = kubeadm_master(tmp_path / "m1", new, audited=False)
    report = gate.report(gate.host("post", master, checks=["static_manifests"]))
    assert any("audit-log-path" in finding["message"] for finding in report["findings"])
