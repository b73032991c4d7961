import json

import pytest

from plugins.plugin_utils._report import baseline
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
    assert (new["format_version"], new["failed_at"], new["identity"]) == (2, None, old["identity"])
    for name, check in old["cluster"]["checks"].items():
        assert new["cluster"]["checks"][name]["findings"] == check["findings"]


def test_the_first_pre_check_says_that_msgspec_is_missing(gate, monkeypatch):
    monkeypatch.setattr(baseline, "HAS_MSGSPEC", False)
    report = gate.run("pre")
    assert ("baseline", "error") in codes(report)
    assert "msgspec" in report["findings"][0]["message"]
