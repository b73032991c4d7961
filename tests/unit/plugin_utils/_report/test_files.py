import errno
import fcntl
import json
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from plugins.module_utils._model.errors import BadInput
from plugins.plugin_utils._report.files import write_whole
from plugins.plugin_utils._report.output import refuse_baseline_among_reports, write_report
from tests.fixtures.small_cluster import old_master
from tests.unit.harness import codes

NAMES = ["baseline.json", *(f"pre_upgrade.{extension}" for extension in ("html", "json", "md", "xml"))]


def contents(folder):
    return {name: (folder / name).read_text() for name in NAMES}


def on_call(number, original, fault):
    calls = []

    def replacement(*args):
        calls.append(args)
        return fault() if len(calls) == number else original(*args)

    return replacement


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("number", range(1, len(NAMES) + 1))
def test_a_run_that_is_killed_as_it_writes_leaves_old_files_or_new_ones(gate, step, number):
    def run(**state):
        result = gate.cluster("pre", **state)
        # The saved file's own time would differ between the two runs that are compared.
        result["cluster"]["read_at"] = "2026-03-01T00:00:00Z"
        write_report(gate.report(result), gate.folder)

    def killed():
        setattr(os, step, on_call(number, getattr(os, step), lambda: os.kill(os.getpid(), signal.SIGKILL)))
        run(down=["m1"])

    run()
    old = contents(gate.folder)
    process = multiprocessing.get_context("fork").Process(target=killed)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    left = contents(gate.folder)
    (gate.folder / "baseline.json").write_text(old["baseline.json"])
    run(down=["m1"])
    new = contents(gate.folder)
    assert all(old[name] != new[name] and left[name] in (old[name], new[name]) for name in NAMES)


@pytest.mark.parametrize("name", ["pre_upgrade", "post_upgrade", "mine"])
def test_the_baseline_cannot_be_where_a_report_is_written(tmp_path, name):
    refuse, options = refuse_baseline_among_reports, {"name": "mine", "report_dir": tmp_path}
    refuse(options | {"baseline": tmp_path / "before.json"})
    with pytest.raises(BadInput, match="that is a report"):
        refuse(options | {"baseline": f"{tmp_path}/./{name}.json"})


def test_a_full_disk_is_named_and_leaves_the_earlier_set(gate, monkeypatch):
    def no_space():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_report(gate.run("pre"), gate.folder)
    old = contents(gate.folder)
    monkeypatch.setattr(os, "fsync", on_call(1, on_call(3, os.fsync, no_space), no_space))
    report, files = write_report(gate.run("pre", down=["m1"], options={"fail_on": []}), gate.folder)
    assert {("baseline", "error"), ("report_not_written", "error")} <= set(codes(report))
    assert "No space left" in report["findings"][0]["message"]
    assert (report["blocked"], files, contents(gate.folder)) == (True, [], old)
    assert not list(gate.folder.glob(".*.tmp"))


def test_runs_side_by_side_lose_no_host(gate, tmp_path):
    names = [f"m{number}" for number in range(8)]
    results = [gate.host("pre", old_master(tmp_path / name)) for name in names]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda result: gate.report(result, inventory=names), results))
    assert sorted(gate.baseline["hosts"]) == names


def test_a_report_of_format_1_still_fits_the_schema_and_renders(tmp_path, request):
    root = request.config.rootpath
    report = json.loads((root / "tests/fixtures/formats/report-1.json").read_text())
    jsonschema.validate(report, json.loads((root / "docs/report.schema.json").read_text()))
    _report, files = write_report(report, tmp_path)
    assert json.loads((tmp_path / "post_upgrade.json").read_text()) == report
    assert len(files) == 4


def test_the_drafts_of_a_killed_run_are_removed_and_no_others(tmp_path):
    dead, live, foreign = (tmp_path / f".{name}.0123abcd.tmp" for name in ("diagnose.html", "hook.json", "notes.txt"))
    for path in (dead, live, foreign):
        path.write_text("half")
    with live.open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        write_whole({tmp_path / "pre_upgrade.json": "{}"})
    assert set(tmp_path.iterdir()) == {live, foreign, tmp_path / "pre_upgrade.json"}
