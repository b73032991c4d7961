import json
import re

import pytest

from plugins.plugin_utils._jobs import artifacts, carrying
from plugins.plugin_utils._report import baseline as baselines

EARLIER, LATER = "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"


@pytest.fixture
def packed(tmp_path):
    def pack(created_at=LATER, **changes):
        baselines.save_baseline(tmp_path / "old.json", baselines.new_baseline(created_at) | changes)
        return carrying.pack(tmp_path / "old.json")

    return pack


@pytest.fixture
def path(tmp_path):
    return tmp_path / "next-job" / "baseline.json"


def test_a_baseline_travels_as_inert_text_and_arrives_whole_and_private(packed, path, tmp_path):
    carried = packed(identity={"name": "{{ 6 * 7 }}", "ids": {}, "workloads": {}, "nodes": {}, "hosts": {}})
    assert re.fullmatch(r"baseline:[\w=-]+", carried)
    assert carrying.restore(f" {carried}\n", path, "post") == []
    assert path.read_bytes() == (tmp_path / "old.json").read_bytes()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_missing_or_corrupt_baseline_is_not_packed(tmp_path):
    (tmp_path / "corrupt.json").write_text("{")
    assert [carrying.pack(tmp_path / name) for name in ("absent.json", "corrupt.json")] == [None, None]


@pytest.mark.parametrize("damage", [lambda text: text[:-12], lambda text: "ü", lambda text: {"a": 1}, lambda text: 7])
def test_a_damaged_artifact_is_an_error_and_writes_nothing(packed, path, damage):
    (finding,) = carrying.restore(damage(packed()), path, "pre")
    assert (finding["status"], "cut short or corrupt" in finding["message"], path.exists()) == ("error", True, False)


def test_only_a_post_check_needs_one_and_a_file_will_do(packed, path):
    assert carrying.restore(None, path, "pre") == []
    assert "No baseline was carried" in carrying.restore("", path, "post")[0]["message"]
    carrying.restore(packed(), path, "post")
    assert carrying.restore(None, path, "post") == []


def test_a_file_that_this_job_has_added_to_stays(packed, path):
    carrying.restore(packed(target="1.34"), path, "pre")
    assert carrying.restore(packed(), path, "post") + carrying.restore(packed(EARLIER), path, "post") == []
    assert json.loads(path.read_text())["target"] == "1.34"


def test_a_file_from_an_earlier_upgrade_is_archived(packed, path):
    carrying.restore(packed(EARLIER), path, "pre")
    assert carrying.restore(packed(), path, "post") == []
    kept = {file == path: json.loads(file.read_text())["created_at"] for file in path.parent.glob("*.json")}
    assert kept == {True: LATER, False: EARLIER}


def test_a_place_that_cannot_be_written_is_named(packed, path):
    path.parent.touch()
    (finding,) = carrying.restore(packed(), path, "post")
    assert str(path) in finding["message"]


def test_the_artifacts_hold_the_baseline_only_if_asked(packed, tmp_path):
    carried = packed()
    report = {"verdict": "fail", "phase": "pre", "blocked": True, "baseline": {"path": str(tmp_path / "old.json")}}
    report["checks"] = [{"status": status} for status in ("pass", "fail", "pass")]
    outcome = {"phase": "pre", "blocked": True, "counts": {"fail": 1, "pass": 2}}
    plain = {"upgrade_guard_verdict": "fail", "upgrade_guard_outcome": outcome}
    assert artifacts.report_artifacts(report, carry=False) == plain
    assert artifacts.report_artifacts(report, carry=True) == plain | {"upgrade_guard_carried_baseline": carried}
    assert artifacts.report_artifacts(report | {"baseline": None}, carry=True) == plain
